"""Where heroes go when their guild falls."""

import pytest

from balance.games.kingdom.engine.combat.damage import wound_building
from balance.games.kingdom.engine.world.enums import NEVER, LogKind
from tests.games.kingdom.stage import Stage


def orphans(town, heroes, castle=1):
    """A town whose first guild has just fallen, and which recruits nobody."""
    values = {"level.heroes": heroes, "level.castle_level": castle, "buildings.barracks.guild.refill": 3600}
    stage = Stage(values | {"heroes.warrior.roam": 0}, town=town)
    for hero in stage.heroes():
        hero.next_step = NEVER
    return stage


def test_a_hero_whose_guild_falls_moves_to_the_nearest_of_its_class_with_room():
    town = ["barracks at 30,0", "ranger_lodge at 30,15", "barracks at -60,0", "barracks at -30,0"]
    stage = orphans(town, ["warrior at 30,0"] * 2 + ["warrior at -30,0"] * 2)
    wound_building(stage.world, 1, 1e6, -1)
    stage.play(400)
    assert [hero.home for hero in stage.heroes() if hero.kind == 0] == [4, 3, 4, 4]


@pytest.mark.parametrize(("castle", "leave"), [(1, [100] * 3 + [300] * 3), (2, [300] * 6)])
def test_the_castle_keeps_three_guildless_a_level_for_300_seconds_and_the_rest_for_100(castle, leave):
    stage = orphans(["barracks"] * 2, ["warrior"] * 6, castle)
    for guild in (1, 2):
        wound_building(stage.world, guild, 1e6, -1)
    stage.play(310)
    assert (stage.times(LogKind.HERO_LEAVES), stage.heroes()) == (leave, [])
