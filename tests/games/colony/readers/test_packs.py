"""What a pack's manifests, datapacks, other mods and logs give."""

import json

import pytest

import balance
from balance import InputError
from balance.games.colony.readers.pack_changes import day_minutes
from tests.games.colony.readers.saves import colony, research, world, write, zipped

JAR = "minecolonies-1.20.1-1.1.644-beta.jar"
RESEARCH = "data/minecolonies/researches"
CALLED_OFF = (
    "[INFO]: Trying to spawn raid on colony with no loaded buildings, aborting! Colony:{} buildings:9\n"
)


def encoded(files):
    return {name: (one if isinstance(one, str) else json.dumps(one)).encode() for name, one in files.items()}


def folder(path, files):
    for name, data in encoded(files).items():
        write(path / name, data)
    return path


@pytest.mark.parametrize(
    ("files", "build"),
    [
        ({"manifest.json": {"minecraft": {"version": "1.19.2"}}}, "the last build for 1.19.2"),
        ({"manifest.json": {"minecraft": {"version": "1.20.1"}}}, "1.20.1-1.1.1195"),
        ({"modrinth.index.json": {"dependencies": {"minecraft": "1.21.1"}}}, "1.1.1300-1.21.1"),
        ({"modrinth.index.json": {"files": [{"path": f"mods/{JAR}"}]}}, "1.20.1-1.1.644"),
        ({"mods/minecolonies.pw.toml": f'filename = "{JAR}"'}, "1.20.1-1.1.644"),
        ({"pack.toml": '[versions]\nminecraft = "1.18.2"'}, "the last build for 1.18.2"),
        (
            {
                "mmc-pack.json": {
                    "components": [
                        {"uid": "a", "version": "3"},
                        {"uid": "net.minecraft", "version": "1.19.2"},
                    ]
                }
            },
            "the last build for 1.19.2",
        ),
        (
            {"minecraftinstance.json": {"installedAddons": [{"installedFile": {"fileName": JAR}}]}},
            "1.20.1-1.1.644",
        ),
    ],
)
def test_a_pack_gives_its_build_or_its_minecraft_version(tmp_path, files, build):
    packed = write(tmp_path / "pack.mrpack", zipped(encoded(files)))
    assert (
        balance.load(folder(tmp_path / "pack", files)).mod_build.name
        == balance.load(packed).mod_build.name
        == build
    )


def test_a_damaged_manifest_does_not_pass_for_the_default_version(tmp_path):
    files = {"manifest.json": "{,}", "overrides/defaultconfigs/minecolonies-server.toml": "[combat]"}
    with pytest.raises(InputError, match="not valid JSON"):
        balance.load(folder(tmp_path, files))


def test_a_pack_from_before_the_modelled_versions_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"from 1\.16\.5 on"):
        balance.load(folder(tmp_path, {"manifest.json": {"minecraft": {"version": "1.12.2"}}}))


@pytest.mark.parametrize("inner", [".minecraft", "minecraft", ""])
def test_an_instance_gives_its_world_with_its_jar(tmp_path, inner):
    world(folder(tmp_path / inner, {f"mods/{JAR}": ""}) / "saves/Home", colony(), version="1.20.1")
    assert (balance.load(tmp_path).name, balance.load(tmp_path).mod_build.name) == ("Home", "1.20.1-1.1.644")


@pytest.mark.parametrize(
    ("time", "minutes"),
    [
        ({}, 20),
        ({"daySpeed": 0.25, "nightSpeed": 2.0}, (52_000 + 5_500) / 1200),
        ({"daySpeed": 0.5, "dayStart": 24_000, "nightStart": 12_000}, 30),
        ({"speedMethod": "MINUTES", "daySpeedMinutes": 20, "nightSpeedMinutes": 10}, 37_000 / 1200),
        ({"speedMethod": "REALTIME"}, 1440),
        ({"nightSpeed": 0}, float("inf")),
        ({"speedMethod": "SEASON"}, None),
        ({"enableInterpolatedTime": True}, None),
        ({"daySpeed": "slow"}, None),
    ],
)
def test_the_length_of_a_day(time, minutes):
    assert day_minutes(time) == pytest.approx(minutes)


@pytest.mark.parametrize(("mod", "minutes"), [("hourglass-1.20.1.jar", 40), ("other.jar", 20)])
def test_a_day_length_file_counts_only_with_its_mod(tmp_path, mod, minutes):
    world(tmp_path / "world", colony(), rules={"doDaylightCycle": "false"})
    files = {"world/serverconfig/hourglass-server.toml": "[time]\ndaySpeed = 0.5\nnightSpeed = 0.5"}
    loaded = balance.load(folder(tmp_path, files | {f"mods/{JAR}": "", f"mods/{mod}": ""})).world
    assert (loaded.day_minutes, loaded.daylight_cycle) == (minutes, minutes == 40)


def knight(tmp_path, files):
    studied = research("civilian/firstaid", "civilian/firstaid2", "combat/quickdraw", "civilian/outpost")
    world(tmp_path / "world", colony(studied=studied))
    scenario = balance.load(folder(tmp_path, files))
    return scenario, balance.forecast(scenario).guards.loc["knight"]


@pytest.mark.parametrize(
    ("files", "gain"),
    [
        ({"world/datapacks/a/{}/effects/healthaddition.json": {"effect": True, "levels": [5, 11]}}, 11),
        ({"kubejs/{}/effects/healthaddition.json": {"effect": True, "levels": [9, 3]}}, 9),
        ({"datapacks/a/{}/effects/healthaddition.json": {"effect": True}}, 1),
        ({"datapacks/a/{}/effects/healthaddition.json": {"levels": [50, 50]}}, 4),
        (
            {"kubejs/{}/civilian/firstaid2.json": {"effects": [{"minecolonies:effects/healthaddition": 6}]}},
            20,
        ),
        (
            {
                "kubejs/{}/civilian/firstaid2.json": {
                    "effects": [{"id": "minecolonies:effects/healthaddition", "level": 7}]
                }
            },
            2,
        ),
    ],
)
def test_a_datapack_changes_what_research_gives(tmp_path, files, gain):
    # 20, 6 for the tower's level, 20 for the tower, 15 for the job and 10 for stamina.
    assert (
        knight(tmp_path, {name.format(RESEARCH): one for name, one in files.items()})[1].health == 71 + gain
    )


def test_a_datapack_changes_the_citizen_cap(tmp_path):
    files = {f"kubejs/{RESEARCH}/effects/citizencapaddition.json": {"effect": True, "levels": [40]}}
    assert knight(tmp_path, files)[0].colony.research_limit == 65


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (f"kubejs/{RESEARCH}/civilian/firstaid.json", {"remove": True}),
        (f"kubejs/{RESEARCH}/effects/healthaddition.json", "{ not json"),
        (
            f"kubejs/{RESEARCH}/combat/mine.json",
            {"effects": [{"minecolonies:effects/meleedamageaddition": 5}]},
        ),
        ("kubejs/server_scripts/mobs/buff.js", "spawned('minecolonies:chiefbarbarian', buff)"),
        ("world/datapacks/broken.zip", "PK"),
        ("mods/ScalingHealth-1.20.1.jar", ""),
    ],
)
def test_a_change_that_cannot_be_read_names_its_file(tmp_path, name, content):
    notes = knight(tmp_path, {name: content, "kubejs/server_scripts/tea.js": "recipe('minecolonies:mint')"})[
        0
    ].notes
    (note,) = [note for note in notes if "cannot read" in note]
    assert (name.rpartition("/")[2] in note, "tea.js" in note) == (True, False)


def test_logs_beside_a_world_explain_why_no_raid_comes(tmp_path):
    world(tmp_path / "world", colony(1), colony(2))
    folder(tmp_path, {"logs/latest.log": CALLED_OFF.format(2) * 3 + CALLED_OFF.format(21)})
    quiet, blocked = (repr(balance.forecast(one)) for one in balance.variants(tmp_path / "world").values())
    assert ("Nothing blocks" in quiet, "called off" in quiet) == (True, False)
    assert ("Nothing blocks" in blocked, "3 raids called off" in blocked) == (False, True)


def test_logs_in_a_folder_an_archive_or_a_pasted_text(tmp_path):
    files = {"logs/2025-01-01-1.log": CALLED_OFF.format(1), "pasted.txt": CALLED_OFF.format(1)}
    folder(tmp_path, files | {"logs/debug.log": CALLED_OFF.format(1)})
    for path in (
        tmp_path / "logs",
        tmp_path / "pasted.txt",
        write(tmp_path / "logs.zip", zipped(encoded(files))),
    ):
        assert balance.load(path).colony.called_off == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_log_alone(tmp_path, encoding):
    path = write(tmp_path / "latest.log", (CALLED_OFF.format(4) * 2).encode(encoding))
    assert "2 raids on colony 4" in balance.load(path).notes[0]
    with pytest.raises(InputError, match="no raid that was called off"):
        balance.load(write(path, b"Done (3.1s)!"))


def test_a_colony_in_the_nether_gets_a_caution(tmp_path):
    text = repr(balance.forecast(world(tmp_path, colony(dimension="minecraft:the_nether"))))
    assert ("in the Nether" in text, "Nothing blocks" in text) == (True, False)
