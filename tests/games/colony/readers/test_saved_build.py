"""A save's build, its record of raids, and the settings that its build takes."""

import pytest

import balance
from balance.games.colony.scenario.model import ColonyScenario
from balance.scenario.model import notes_of
from tests.games.colony.readers.saves import citizen, colony, encoded, raid, world, write

VERSION = "rules.mod_version"
JAR = "minecolonies-1.20.1-1.1.985-snapshot.jar"


def notes(scenario):
    return " ".join(scenario.notes)


def landed(*kinds, **tags):
    return raid(5, **tags) | {"spawnInfo": [{"raidtype": f"minecolonies:{kind}_raid"} for kind in kinds]}


def settings(folder, text):
    return write(folder / "minecolonies-server.toml", f"[combat]\n{text}\n".encode())


def test_level_dat_comes_before_the_jar_and_the_jar_before_the_tags(tmp_path):
    def rules(**level):
        return ColonyScenario._rules_in_use(
            balance.load(world(tmp_path / "world", colony(delay=0), version="1.20.1", **level))
        )

    assert "era E, from the saved tags" in rules()
    for jar in (JAR, "minecolonies-compatibility-1.20.1-2.9.jar"):
        write(tmp_path / "mods" / jar, b"")
    assert "1.1.985, era D, from the saved jar" in rules()
    assert "1.1.644, era B, from the saved level.dat" in rules(mod="1.20.1-1.1.644-beta")
    assert f"mods/ now has {JAR}" in notes(balance.load(tmp_path))


@pytest.mark.parametrize(
    ("tags", "era"),
    [
        ({"citizens": [citizen(1, "huscarl")], "delay": 0}, "F"),
        ({"raidhistory": [raid(3, 0.0)]}, "C"),
        ({"raidhistory": [{"raidTime": 1, "raiderAmount": 3}]}, "B"),
        ({"raidhistory": [], "difficulty": 5}, "B"),
        ({"raidhistory": [], "difficulty": 7}, "C"),
        ({"lostCitizens": 0}, "A"),
    ],
)
def test_the_tags_tell_the_era(tmp_path, tags, era):
    assert balance.load(write(tmp_path / "colony1.dat", encoded(colony(**tags)))).mod_build.era == era


def test_an_old_build_counts_heads_and_updating_changes_the_level(tmp_path):
    scenario = balance.load(world(tmp_path, colony(), version="1.20.1", mod="1.20.1-1.1.608-BETA"))
    levels = [balance.forecast(one).raid_level for one in (scenario, scenario.changed({VERSION: "latest"}))]
    assert levels == [10 * 10 + 2 * (5 + 1 + 3 + 2), 78]


def test_the_record_gives_the_coast_and_leaves_out_entries_with_no_landing(tmp_path):
    history = [landed("egyptian", "egyptian"), landed(), landed("drowned_pirate"), landed("pirate")]
    scenario = balance.load(
        world(tmp_path, colony(raidhistory=history), version="1.20.1", mod="1.20.1-1.1.608")
    )
    assert [(len(one.landings), one.empty_before) for one in scenario.colony.history] == [
        (2, 0),
        (1, 1),
        (1, 0),
    ]
    assert (scenario.world.coast, scenario.world.submerged, scenario.world.biome) == (0.5, 0.5, "desert")


def test_one_foreign_tribe_among_barbarians_makes_no_biome(tmp_path):
    history = [landed("barbarian"), landed("amazon")]
    assert balance.load(world(tmp_path, colony(raidhistory=history))).world.biome == "other"


@pytest.mark.parametrize(
    ("tags", "step"),
    [({"raidhistory": [landed("barbarian", losses=5), landed()]}, 10), ({"lostCitizens": 4}, 7)],
)
def test_last_night_s_raid_is_settled_though_it_is_not_in_the_history(tmp_path, tags, step):
    assert balance.forecast(balance.load(world(tmp_path, colony(nightsRaid=0, **tags)))).step == step


@pytest.mark.parametrize("raided", [False, True])
def test_raids_on_record_outweigh_a_stopped_clock(tmp_path, raided):
    saved = colony(raidhistory=[landed("barbarian")] * raided)
    scenario = balance.load(world(tmp_path, saved, rules={"doDaylightCycle": "false"}))
    assert (scenario.world.daylight_cycle, "another mod" in notes(scenario)) == (raided, raided)


@pytest.mark.parametrize(("time", "era"), [(240_001, "B"), (239_999, "E")])
def test_a_level_dat_from_another_world_is_noticed(tmp_path, time, era):
    saved = colony(raidhistory=[landed("barbarian")], delay=0)
    scenario = balance.load(world(tmp_path, saved, mod="1.1.700-1.21.1", time=time))
    assert (scenario.mod_build.era, "another world" in notes(scenario)) == (era, era == "E")


def test_a_port_s_world_is_read_from_its_new_files(tmp_path):
    world(tmp_path, colony(difficulty=3))
    level = {"Version": {"Name": "26.1"}, "difficulty_settings": {"difficulty": "hard"}}
    write(tmp_path / "level.dat", encoded({"Data": level}, packed=True))
    live = encoded({"data": {"colonies": [colony(difficulty=11)]}}, packed=True)
    write(tmp_path / "dimensions/minecraft/overworld/data/minecolonies/colony_manager.dat", live)
    settings(tmp_path / "syncedconfig", "maxRaiders = 44")
    scenario = balance.load(tmp_path)
    assert (scenario.colony.step, scenario.world.difficulty, scenario.server.max_raiders) == (11, "hard", 44)


def test_an_overdue_colony_is_pointed_out(tmp_path):
    warnings = [
        balance.forecast(balance.load(world(tmp_path, colony(nightsRaid=n)))).warnings for n in (17, 19)
    ]
    assert ["overdue" in " ".join(texts) for texts in warnings] == [False, True]


def test_a_world_is_played_as_the_game_takes_its_settings(tmp_path):
    text = "maxBarbarianSize = 1000\nBarbarianHordeDifficulty = 9\nguardhealthmult = 'x'\n"
    text += "[gameplay]\nmaxcitizenpercolony = 60"
    settings(world(tmp_path, colony(), version="1.20.1", mod="1.20.1-1.1.644") / "serverconfig", text)
    scenario = balance.load(tmp_path)
    server = scenario.server
    assert (server.max_raiders, server.raid_difficulty, server.guard_health, server.max_citizens) == (
        400,
        5,
        1,
        100,
    )
    assert sorted(str(note).split(": ")[1] for note in notes_of(scenario) if note.fails_gate) == [
        f"line {n}" for n in (2, 3, 4, 6)
    ]


def test_updating_drops_the_old_spellings(tmp_path):
    settings(
        world(tmp_path, colony(), version="1.20.1", mod="1.20.1-1.1.985") / "serverconfig",
        "maxBarbarianSize = 30",
    )
    before = balance.load(tmp_path)
    for after in (before.changed({VERSION: "latest"}), balance.load(before, {VERSION: "latest"})):
        assert (before.server.max_raiders, after.server.max_raiders) == (30, 80)
        assert "reads maxRaiders (second-hand)" in notes(after)


@pytest.mark.parametrize(("jar", "cap"), [(JAR, 33), ("minecolonies-1.1.900-1.21.1.jar", 22)])
@pytest.mark.parametrize("root", ["", "overrides"])
def test_a_modpack_says_which_copy_is_in_force(tmp_path, root, jar, cap):
    write(tmp_path / root / "mods" / jar, b"")
    settings(tmp_path / root / "config", "maxBarbarianSize = 22")
    settings(tmp_path / root / "defaultconfigs", "maxBarbarianSize = 33")
    scenario = balance.load(tmp_path)
    assert (scenario.server.max_raiders, scenario[VERSION]) == (cap, jar)
    assert f"differs in server.max_raiders ({55 - cap}, not {cap})" in notes(scenario)


def test_an_exported_pack_s_manifest_tells_its_loader(tmp_path):
    write(tmp_path / "manifest.json", b'{"minecraft": {"version": "1.20.1"}}')
    settings(tmp_path / "overrides/config", "maxBarbarianSize = 22")
    scenario = balance.load(tmp_path)
    assert scenario.server.max_raiders == 80
    assert "Forge takes it only from" in notes(scenario)
