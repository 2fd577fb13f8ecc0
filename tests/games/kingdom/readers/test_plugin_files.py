"""Where plugins are found, the order in which they load, and what is refused."""

import json
import os
import random
import shutil
import zipfile
from contextlib import suppress

import pytest

import balance
from balance.core.errors import InputError
from balance.games.kingdom.readers.plugins.order import read_plugins
from tests.games.kingdom.readers.plugins import (
    FENLAND,
    OLD_MARSH,
    legacy,
    load,
    said,
    slime,
    versioned,
    write,
    zipped,
)

MIB = 2**20


def needs(project, version="*", **more):
    return {"dependencies": [{"project_id": project, "version": version, **more}]}


def refusal(*plugins):
    with pytest.raises(InputError) as caught:
        load(*plugins)
    return str(caught.value)


@pytest.mark.parametrize("prefix", ["", "fenland/", "fenland\\"])
def test_a_zip_reads_as_its_folder(tmp_path, prefix):
    path = zipped(FENLAND, tmp_path / "fenland.zip", prefix)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("__MACOSX/fenland/._plugin.json", b"\0")
    assert balance.load(path) == balance.load(FENLAND) != balance.load("kingdom")
    assert balance.load(path).name == "fenland"


def test_a_plugin_goes_wherever_a_scenario_does(tmp_path):
    shutil.copytree(FENLAND, tmp_path / "fen")
    write(tmp_path, {"a.toml": 'extends = "fen"', "b.toml": 'plugins = ["fen"]', "c.toml": 'plugins = "fen"'})
    for source in ("a.toml", "b.toml", "c.toml", "fen/plugin.json", "fen/content-manifest.json"):
        assert balance.load(tmp_path / source) == balance.load(FENLAND)


def test_a_scenarios_own_values_lie_over_its_plugins():
    assert load(FENLAND, values={"monsters.slime.hp": 9})["monsters.slime.hp"] == 9


def test_a_misspelt_key_is_put_right():
    with pytest.raises(InputError, match="Did you mean 'plugins'"):
        balance.load("kingdom", {"plugin": [FENLAND]})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_and_names_them(tmp_path, encoding):
    write(
        tmp_path,
        {"plugin.json": {"content": {"enemies": ".\\Content\\Enemies.json"}}, "content/enemies.json": ""},
    )
    (tmp_path / "content/enemies.json").write_text(
        json.dumps(slime(hp=7), indent=1), encoding, newline="\r\n"
    )
    assert load(tmp_path)["monsters.slime.hp"] == 7


def test_legacy_plugins_load_by_name_and_before_versioned_ones(tmp_path):
    a, b = legacy(tmp_path / "a", enemies=slime(hp=1)), legacy(tmp_path / "B", enemies=slime(hp=2))
    assert load(b, a)["monsters.slime.hp"] == 2
    mixed = load(versioned(tmp_path / "_", enemies=slime(hp=3)), b, a)
    assert mixed["monsters.slime.hp"] == 3
    assert said(mixed, "Guessed", "legacy plugins load before")


def test_versioned_plugins_load_after_their_dependencies_and_otherwise_as_given(tmp_path):
    a, b = (versioned(tmp_path / name, enemies=slime(hp=hp)) for name, hp in (("a", 1), ("b", 2)))
    c = versioned(tmp_path / "c", needs("a", ">=1.0.0,<2.0.0"), enemies=slime(hp=3))
    hp = [load(*given)["monsters.slime.hp"] for given in ((a, b), (b, a), (c, a), (c, a, b), (a, a))]
    assert hp == [2, 1, 3, 2, 1]


def test_a_later_definition_replaces_an_earlier_one_whole_even_across_files(tmp_path):
    later = versioned(tmp_path / "later", needs("fen:content"), enemies=slime(attack=9))
    for scenario in (load(FENLAND, later), balance.load(FENLAND, {"plugins": [later]})):
        assert (scenario["monsters.slime.hp"], scenario["monsters.slime.atk"]) == (60, 9)
        assert said(scenario, "Dropped (SLIME)", "earlier definition in fenland")


def test_a_folder_of_plugins_leaves_out_the_disabled(tmp_path):
    legacy(tmp_path / "a", enemies=slime(hp=1))
    legacy(tmp_path / "b", enemies="broken")
    zipped(OLD_MARSH, write(tmp_path, {"disabled.json": ["b"]}) / "marsh.zip")
    scenario = balance.load(tmp_path)
    assert (scenario["monsters.slime.hp"], scenario["monsters.crag_hag.hp"]) == (1, 170)
    assert said(scenario, "Dropped (b)", "disabled.json")


@pytest.mark.parametrize(
    ("wanted", "met"),
    [
        ("*", True),
        ("1.2", True),
        ("==1.2.0", True),
        (">= 1.2.0, <1.10.0", True),
        (">1.2.0", False),
        ("<1.2", False),
    ],
)
def test_a_dependencys_version_must_be_in_range(tmp_path, wanted, met):
    own = versioned(tmp_path / "own", needs("fen:content", wanted, optional=True), enemies=slime(hp=1))
    assert load(own)["monsters.slime.hp"] == 1
    if met:
        assert load(own, FENLAND)["monsters.slime.hp"] == 1
    else:
        assert f"but {FENLAND} is version 1.2.0" in refusal(own, FENLAND)


def test_dependencies_that_are_missing_circular_or_doubled_stop_the_load(tmp_path):
    a, b = versioned(tmp_path / "a", needs("b")), versioned(tmp_path / "b", needs("a"))
    assert f"{a / 'content-manifest.json'}: it depends on 'b', version *, which is missing" in refusal(a)
    assert "a → b → a" in refusal(a, b)
    assert "both the project 'fen:content'" in refusal(FENLAND, zipped(FENLAND, tmp_path / "copy.zip"))
    assert "not a range" in refusal(versioned(tmp_path / "c", needs("fen:content", "newest")), FENLAND)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[\n{"id": "A",}]', "not valid JSON: line 2"),
        ("", "it is empty"),
        ('[{"id": "A", "stats": {"hp": NaN}}]', "NaN is not a number"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        ('{"id": "A"}', "should be a list of definitions"),
        pytest.param(json.dumps([{}] * 1001), "at most 1,000 enemies", id="many"),
    ],
)
def test_a_broken_file_is_refused_with_its_name_and_the_cause(tmp_path, text, cause):
    message = refusal(legacy(tmp_path, enemies=text))
    assert str(tmp_path / "content/enemies.json") in message
    assert cause in message


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        ({"manifest_version": 2}, "manifest_version = 2: should be 1"),
        ({"kind": "Campaign"}, "only plugins are read"),
        ({"entry_points": ["main.json"]}, "lists 'main.json', but there is no such file"),
        ({"assets": ["../art.png"]}, "leaves the plugin's folder"),
        ({"dependencies": ["other"]}, "dependencies.0 = 'other': should be an object"),
    ],
)
def test_a_manifest_that_cannot_be_followed_is_refused(tmp_path, manifest, cause):
    assert cause in refusal(versioned(tmp_path / "own", manifest))


def test_what_is_no_plugin_is_refused(tmp_path):
    assert "neither plugin.json nor content-manifest.json" in refusal(tmp_path)
    assert "cannot be read as a zip" in refusal(write(tmp_path, {"cut.zip": "PK"}) / "cut.zip")
    with pytest.raises(InputError, match="only plugins are read"):
        balance.load(write(tmp_path, {"campaign.json": {}}))


@pytest.mark.parametrize(
    "path", ["../out.json", "content/../../out.json", "..\\out.json", "/out.json", "C:\\out.json"]
)
def test_a_listed_path_may_not_leave_the_folder(tmp_path, path):
    write(tmp_path, {"out.json": slime(hp=1), "own/plugin.json": {"content": {"enemies": path}}})
    assert f"plugin.json: the path {path!r} leaves the plugin's folder" in refusal(tmp_path / "own")


def test_nor_may_a_link_or_a_zips_member(tmp_path):
    own = legacy(write(tmp_path, {"out.json": []}) / "own")
    with zipfile.ZipFile(zipped(own, tmp_path / "own.zip"), "a") as archive:
        archive.writestr("../out.json", "[]")
    assert "'../out.json' leaves" in refusal(tmp_path / "own.zip")
    with suppress(OSError):
        (own / "link.json").symlink_to(tmp_path / "out.json")
    if not (own / "link.json").is_symlink():
        pytest.skip("Windows lets only some users make links")
    assert "link.json is a link that leaves" in refusal(own)


@pytest.mark.parametrize(
    ("sizes", "cause"),
    [
        ([16 * MIB], "0.png is over the game's limit of 16 MiB"),
        ([0, *[16 * MIB] * 3, 15 * MIB, MIB], "limit of 64 MiB in all"),
        ([0] * 2048, "limit of 2,048 files"),
    ],
)
def test_the_games_limits_hold_for_folders_and_zips(tmp_path, sizes, cause):
    own = legacy(tmp_path / "own")
    for index, size in enumerate(sizes):
        (own / f"{index}.png").touch()
        os.truncate(own / f"{index}.png", size + (index == 0))
    assert cause in refusal(own)
    assert cause in refusal(zipped(own, tmp_path / "own.zip"))
    (own / f"{len(sizes) - 1}.png").unlink()
    assert load(own) == balance.load("kingdom")


def test_a_preview_must_be_under_a_mebibyte(tmp_path):
    own = write(versioned(tmp_path / "own", {"preview": "p.png"}), {"p.png": "x" * MIB})
    assert "p.png is not under the game's limit of 1 MiB" in refusal(own)


def test_a_plugin_added_later_changes_the_boss_of_an_earlier_one_and_no_other_row(tmp_path):
    stalker = {"id": "fen:reed_stalker", "base": "TROLL"}
    later = versioned(tmp_path / "later", needs("fen:content"), enemies=[stalker])
    own = {"monsters.slime.hp": 9}
    scenario = balance.load(load(FENLAND, values=own), {"plugins": [later]})
    assert scenario["monsters.fen_mire_mother.speed"] == 0.7
    assert scenario == load(FENLAND, later, values=own)


def test_more_monsters_than_a_scenario_holds_are_refused(tmp_path):
    room = 100 - len(balance.load("kingdom").monsters)
    enemies = [{"id": f"IMP{number}", "base": "SLIME"} for number in range(room + 1)]
    assert len(load(legacy(tmp_path, enemies=enemies[:-1])).monsters) == 100
    assert "enemies.json: a scenario has room for 100 monsters" in refusal(legacy(tmp_path, enemies=enemies))


def test_a_damaged_zip_is_read_or_refused(tmp_path):
    rng, path = random.Random(17), zipped(FENLAND, tmp_path / "fenland.zip")
    whole, refused = path.read_bytes(), 0
    for _ in range(200):
        damaged = bytearray(whole)
        damaged[rng.randrange(len(whole))] = rng.randrange(256)
        path.write_bytes(damaged)
        try:
            read_plugins([path])
        except InputError as error:
            refused += str(path) in str(error)
    assert refused > 50
