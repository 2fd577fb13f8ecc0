"""The shipped tables, and the raids that they give, against the manual's."""

import csv
from pathlib import Path

import pytest

from balance.game.playing import play as play_game
from balance.games.kingdom.engine.world.enums import LogKind
from balance.games.kingdom.game import GAME
from balance.games.kingdom.scenario.model import Kingdom
from tests.games.kingdom.stage import Stage

SHIPPED = Kingdom.build({})


def expected(table):
    with (Path(__file__).parent / "expected" / f"{table}.csv").open(encoding="utf-8") as file:
        return {row.pop(table[:-1]): row for row in csv.DictReader(file)}


def as_cell(value):
    return (
        ""
        if value is None
        else " ".join(value)
        if isinstance(value, tuple)
        else str(value).removesuffix(".0")
    )


@pytest.mark.parametrize(("table", "extra"), [("monsters", ["gnashfang"]), ("lairs", []), ("ranks", [])])
def test_shipped_tables_equal_the_manuals(table, extra):
    rows = getattr(SHIPPED, table)
    assert list(rows) == [*expected(table), *extra]
    for name, cells in expected(table).items():
        cells.pop("turns_per_step", None)
        assert {stat: as_cell(getattr(rows[name], stat)) for stat in cells} == {
            stat: as_cell(cell) for stat, cell in cells.items()
        }


def test_turns_per_step_follow_from_speed():
    for name, row in expected("monsters").items():
        assert SHIPPED.monsters[name].turns_per_step == pytest.approx(float(row["turns_per_step"]), abs=5e-5)


def listed_raids(row, extra):
    """(second, size, troops) for an hour, from a row of the manual's table."""
    raids, order = [], (row["raid_cycle"] or row["troops"]).split() * 100
    if row["first_raid_s"]:
        for earlier, second in enumerate(range(int(row["first_raid_s"]), 3600, int(row["raid_every_s"]))):
            size = max(1, min(int(row["first_size"]) + earlier, int(row["max_size"])) + extra)
            raids.append((second, size, order[:size]))
            order = order if row["raid_cycle"] else order[size:]
    return raids


@pytest.mark.parametrize(("difficulty", "extra"), [("easy", -1), ("normal", 0), ("hard", 2)])
@pytest.mark.parametrize("lair", expected("lairs"))
def test_every_lair_raids_at_its_listed_times_with_its_sizes_and_troops(lair, difficulty, extra):
    values = {"difficulty": difficulty, "map.lairs": [lair], "buildings.castle.hp": 1e9}
    stage = Stage(values | {"lairs.rebel_guild.limit": None})
    listed = listed_raids(expected("lairs")[lair], extra)
    stage.play(3600)
    monsters, names = stage.world.monsters[: stage.world.monster_slots], list(stage.scenario.monsters)
    raids = play_game(GAME, stage.scenario, 1, 0, 1).raids.to_pandas()
    troops = [
        [names[kind] for kind in monsters["kind"][monsters["raid"] == raid]] for raid in range(len(raids))
    ]
    assert list(zip(raids["second"], raids["size"], troops, strict=True)) == listed
    assert stage.times(LogKind.RAID_WARNING)[: len(listed)] == [second - 30 for second, _, _ in listed]
    forecast = GAME.forecast(stage.scenario).timetable
    assert [(raid.second, raid.size, list(raid.troops)) for raid in forecast.itertuples()] == listed


def test_difficulty_adjusts_a_raid_after_its_limit_and_never_empties_it():
    def sizes(lair, difficulty):
        stage = Stage({"difficulty": difficulty, "map.lairs": [lair], "buildings.castle.hp": 1e9})
        stage.play(30 * 60)
        return stage.world.raid_log["party"][: stage.world.raid_count].tolist()

    assert sizes("goblin_tent", "hard") == [5, 6, 7, 8, 8]
    assert sizes("troll_cave", "easy") == [1, 1]


@pytest.mark.parametrize(
    ("lair", "reinforcements"),
    [
        ("goblin_fortress", ["goblin_shaman"]),
        ("bandit_camp", ["bandit_saboteur"]),
        ("sand_tomb", ["venom_scorpion", "sand_guardian"]),
        ("undead_castle", ["enemy_necromancer", "wraith_hunter"]),
    ],
)
def test_tactical_reinforcements_come_within_two_raids(lair, reinforcements):
    stage = Stage({"map.lairs": [lair], "guards.count": 0, "buildings.castle.hp": 1e9})
    stage.play(18 * 60)
    assert all(stage.monsters(name) for name in reinforcements)


def test_heroes_and_their_guilds_equal_the_manuals():
    manual = {
        "warrior": ("barracks", 150, 900, 70, 150, 8, 22, 3, 12, 1, 8, 1, 10, "str", 3, 8),
        "mage": ("mage_tower", 200, 750, 25, 65, 1, 3, 1, 8, 12, 28, 3, 14, "int", 12, 12),
        "ranger": ("ranger_lodge", 150, 750, 45, 100, 4, 14, 8, 20, 3, 12, 3, 14, "agi", 11, 11),
        "guard": ("guard_post", 120, 1050, 50, 120, 3, 10, 2, 8, 1, 5, 1, 6, "str", 3, 8),
        "builder": ("builders_guild", 100, 600, 30, 70, 1, 6, 4, 14, 2, 8, 2, 10, None, 3, 8),
        "thief": ("thieves_guild", 140, 650, 35, 80, 4, 12, 12, 30, 3, 12, 6, 18, "agi", 3, 8),
    }
    stats = [f"{stat}_{end}" for stat in ("hp", "str", "agi", "int", "lck") for end in ("min", "max")]
    for name, (guild, *figures) in manual.items():
        hero, building = SHIPPED.heroes[name], SHIPPED.buildings[guild]
        assert building.guild.hero == name
        own = [getattr(hero, stat) for stat in (*stats, "atk_from", "range", "sight")]
        assert [building.gold, building.hp, *own] == figures


def test_buildings_equal_the_manuals():
    manual = {
        "castle": (0, 3000, (1200, 3000)),
        "market": (300, 600, (400, 600)),
        "blacksmith": (200, 900, (300, 500)),
        "inn": (120, 600, (200, 350)),
        "temple": (220, 750, (300, 450)),
        "trading_post": (320, 500, ()),
        "arrow_tower": (250, 150, (300, 500)),
        "frost_tower": (200, 600, ()),
        "cleansing_altar": (180, 450, ()),
        "fountain": (80, 300, ()),
        "garden": (60, 300, ()),
    }
    assert {
        name: (row.gold, row.hp, row.upgrades) for name, row in SHIPPED.buildings.items() if name in manual
    } == manual
