"""Cast skills, a boss's phases, and a class's own passives and growth, with figures worked out by hand."""

import pytest

from balance.core.errors import InputError
from balance.games.kingdom.engine.heroes.progression import set_level
from balance.games.kingdom.engine.world.enums import LogKind, Stat
from tests.games.kingdom.stage import FIELD, Stage

HARMLESS = {"range": -99}
SKILLS = {
    "skills.burst": {"template": "attack", "every": 8, "radius": 2, "power": 14},
    "skills.jab": {"template": "attack", "every": 4, "power": 1},
    "skills.knit": {"template": "heal", "every": 12, "radius": 4, "power": 22},
}


def caster(*skills, values=None):
    """A stage with a goblin, who sees 20 tiles, and only casts."""
    stage = Stage(SKILLS | {"monsters.goblin.casts.skills": skills} | (values or {}))
    return stage, stage.monster("goblin", **HARMLESS)


def test_an_attack_hits_the_nearest_hero_and_those_within_its_radius_less_their_def():
    stage, _ = caster("burst")
    beside, beyond = stage.dummy(x=FIELD + 12, defence=4), stage.dummy(x=FIELD + 12.1)
    nearest = stage.dummy(x=FIELD + 10, dodge=1)
    stage.play(1)
    assert (nearest.hp, beside.hp, beyond.hp) == (986, 990, 1000)


def test_each_skill_has_its_own_cooldown():
    stage, _ = caster("burst", "jab")
    hero = stage.dummy(x=FIELD + 10)
    assert stage.watch(9, lambda: 1000 - hero.hp) == [15] * 4 + [16] * 4 + [31]


def test_an_attack_waits_for_a_hero_in_sight():
    stage, _ = caster("burst")
    hero = stage.dummy(x=FIELD + 20.5)
    stage.play(3)
    assert hero.hp == 1000
    stage.move(hero, FIELD + 20, 0)
    stage.play(1)
    assert hero.hp == 986


def test_the_other_readings_of_an_attack_can_be_tried():
    stage, _ = caster("burst", values={"skills.burst.centre": "caster", "skills.burst.pierces": True})
    near, far = stage.dummy(x=FIELD + 2, defence=9), stage.dummy(x=FIELD + 3)
    stage.play(1)
    assert (near.hp, far.hp) == (986, 1000)


def test_a_warned_attack_needs_its_range_and_lands_later_where_it_was_marked():
    stage, _ = caster("burst", values={"skills.burst.delay": 3, "skills.burst.range": 6})
    leaves, comes = stage.dummy(x=FIELD + 7), stage.dummy(x=FIELD + 15)
    stage.play(4)
    stage.move(leaves, FIELD + 6, 0)
    stage.play(2)
    stage.move(leaves, FIELD + 9, 0)
    stage.move(comes, FIELD + 7, 0)
    assert stage.watch(2, lambda: (leaves.hp, comes.hp)) == [(1000, 1000), (1000, 986)]


def test_a_warning_dies_with_its_caster():
    stage, goblin = caster("burst", values={"skills.burst.delay": 3})
    hero = stage.dummy(x=FIELD + 6)
    stage.play(1)
    stage.kill(goblin)
    stage.play(5)
    assert hero.hp == 1000


def test_a_warned_skill_and_a_strike_take_turns():
    stage = Stage(SKILLS | {"monsters.sapper.casts.skills": ["burst"], "skills.burst.delay": 1})
    stage.monster("sapper", **HARMLESS)
    hero = stage.dummy(x=FIELD + 2)
    stage.play(7)
    assert hero.hp == 1000 - 14 - 40


def test_a_heal_needs_no_hero_and_waits_for_a_wound():
    stage, goblin = caster("knit")
    near, beyond = stage.monster("troll", y=4), stage.monster("troll", y=4.1, hp=500)
    stage.play(4)
    goblin.hp, near.hp = 100, 500
    assert stage.watch(13, lambda: near.hp) == [522] * 12 + [544]
    assert (goblin.hp, beyond.hp) == (110, 500)


def test_a_phase_begins_at_its_share_of_health_and_is_never_undone():
    phases = {"monsters.goblin.casts.phases": [{"below": 0.4, "skills": ["jab", "knit"]}]}
    stage, goblin = caster("burst", values=phases)
    hero, goblin.hp = stage.dummy(x=FIELD + 10), 45
    stage.play(4)
    assert (hero.hp, goblin.hp) == (986, 45)
    goblin.hp = 44
    stage.play(13)
    assert (hero.hp, goblin.hp) == (986 - 4, 44 + 2 * 22)


def test_a_newcomer_in_a_casters_slot_starts_afresh():
    stage, goblin = caster("burst")
    hero = stage.dummy(x=FIELD + 10)
    stage.play(1)
    stage.kill(goblin)
    assert stage.monster("goblin", **HARMLESS).slot == 0
    stage.play(1)
    assert hero.hp == 1000 - 2 * 14


def test_a_class_learns_its_own_passives_at_their_levels():
    own = {"spear": {"level": 4, "atk_plus": 3}, "slippery": {"level": 9, "dodge": 0.12}}
    stage = Stage({"heroes.guard.passives": own, "growth.atk_per_point": 0})
    hero, seen = stage.hero("guard"), []
    for level in (3, 4, 8, 9):
        set_level(stage.world, hero, level)
        seen.append((hero.atk, hero.dodge))
    assert seen == [(10, 0), (13, 0), (13, 0), (13, 0.12)]


def test_a_class_grows_by_its_own_ranges():
    own = {"main": "int", "main_min": 2, "main_max": 4, "second": "lck", "second_min": 1, "second_max": 2}
    stage, gains = Stage({"heroes.warrior.level_up": own}), set()
    for _ in range(80):
        hero = stage.hero()
        set_level(stage.world, hero, 2)
        gains.add(tuple(hero.stats[stat] for stat in (Stat.STR, Stat.AGI, Stat.INT, Stat.LCK)))
    assert gains == {(0, 0, main, second) for main in (2, 3, 4) for second in (1, 2)}


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"monsters.goblin.casts.skills": ["brust"]}, "unknown skill 'brust'. Did you mean 'burst'"),
        (
            {"monsters.goblin.casts.phases": [{"below": 0.2}, {"below": 0.6}]},
            "less health than the one before",
        ),
        ({"heroes.mage.level_up.main_min": 2}, "give both main_min and main_max"),
    ],
)
def test_what_cannot_be_played_is_refused(values, cause):
    with pytest.raises(InputError, match=cause):
        Stage(SKILLS | values)


def test_the_log_tells_of_casts_marks_and_heals():
    stage, goblin = caster("burst", "knit", values={"skills.burst.delay": 1})
    stage.dummy(x=FIELD + 6)
    goblin.hp = 1
    stage.play(3)
    assert [stage.times(kind) for kind in (LogKind.CASTS, LogKind.MARKS, LogKind.HEALS, LogKind.STRUCK)] == [
        [0],
        [0],
        [0],
        [1],
    ]
