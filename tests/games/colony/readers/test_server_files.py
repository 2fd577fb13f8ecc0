import csv
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import balance
from balance import InputError
from balance.games.colony.readers.server import is_server_file, read_server_file, rewritten
from tests.fuzzing import damaged, seeded

SAMPLES = Path(__file__).parent / "data/server"
EXPECTED = list(csv.DictReader((SAMPLES / "expected.csv").read_text().splitlines()))
CLASSIC = SAMPLES / "classic-crlf.toml"


@pytest.fixture
def file(tmp_path):
    def file(content, name="settings.toml"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return file


@pytest.mark.parametrize("row", EXPECTED, ids=lambda row: row["file"])
def test_samples(row):
    scenario = balance.load(SAMPLES / row["file"])
    for setting in row.keys() - {"file"}:
        assert scenario[f"server.{setting}"] == tomllib.loads(f"value = {row[setting]}")["value"]
    assert scenario["growth.nights"] == balance.load("colony")["growth.nights"] > 0
    assert any("older version" in note for note in scenario.notes) == (row["file"] == CLASSIC.name)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("bad-1.12.cfg", "Minecraft 1.12"),
        ("bad-both-spellings.toml", "maxBarbarianSize = 40 and combat.maxRaiders = 120"),
        ("bad-out-of-range.toml", "maxBarbarianSize = 1000 .* from 6 to 400"),
    ],
)
def test_bad_samples(name, cause):
    with pytest.raises(InputError, match=cause):
        balance.load(SAMPLES / name)


@pytest.mark.parametrize(
    ("content", "key", "value", "warning"),
    [
        ("[combat]\nmaxraiders = 30", "max_raiders", 30, "takes it only as maxRaiders under [combat]"),
        ("maxBarbarianSize = 30", "max_raiders", 30, "under [combat]"),
        ("[combat]\nmaxRaider = 30", "max_raiders", 80, "Did you mean maxRaiders"),
        ("[combat]\nmax_raiders = 30", "max_raiders", 80, "is ignored"),
        (
            "[combat]\nknightdamagemult = 2.0\nrangerdamagemult = 3.0",
            "guard_damage",
            2,
            "knightdamagemult is used",
        ),
        (
            "[combat]\nguardDamageMultiplier = 4\nknightdamagemult = 2",
            "guard_damage",
            4,
            "guardDamageMultiplier is used",
        ),
        ("[combat]\nraidersbreakdoors = false\n[gameplay]\nskyraiders = true", "break_doors", False, "sky"),
        ("[claims]\nmaxColonySize = 20", "max_raiders", 80, "none of the raid settings"),
    ],
)
def test_a_key_in_use_is_never_dropped_in_silence(file, content, key, value, warning):
    scenario = balance.load(file(content))
    assert scenario[f"server.{key}"] == value
    assert warning in " ".join(scenario.notes)


def test_ignored_combat_keys_are_listed(file):
    content = "[combat]\npvp_mode = true\nmaxRaiders = 9\nmobattackcitizens = true\n[claims]\nx = 1"
    server = read_server_file(file(content))
    assert (server.ignored, server.warnings) == (["pvp_mode", "mobattackcitizens"], [])


def test_a_scenario_is_no_server_file_whatever_its_name(file):
    scenario = file("[server]\nmax_raiders = 9", "minecolonies-server-trial.toml")
    assert not is_server_file(scenario)
    with pytest.raises(InputError, match=r"not a minecolonies-server\.toml"):
        balance.load("colony", {"server_file": scenario})


def test_a_scenario_names_a_server_file_beside_it_and_its_own_keys_win(file):
    file("[combat]\nmaxRaiders = 30\nraidDifficulty = 2", "pack.toml")
    scenario = balance.load(
        file('extends = "colony/town"\nserver_file = "pack.toml"\nserver.raid_difficulty = 9')
    )
    assert (scenario["server.max_raiders"], scenario["server.raid_difficulty"]) == (30, 9)
    assert scenario.origins["server.max_raiders"].endswith("pack.toml")
    assert balance.load(scenario, {"server_file": CLASSIC})["server.max_raiders"] == 160


def test_rewriting_changes_only_the_value():
    changed = rewritten(
        CLASSIC, {"server.max_raiders": 99, "server.guard_damage": 2, "server.average_nights": 7}
    )
    assert changed == CLASSIC.read_bytes().replace(b"Size = 160", b"Size = 99").replace(b"= 1.5", b"= 2.0")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_rewriting_keeps_the_encoding_and_adds_keys_in_the_files_spelling(file, encoding):
    text = "# Зимний сезон\r\n[combat]\r\nmaxRaiders = 30 # мало\r\n"
    changed = rewritten(file(text.encode(encoding)), {"server.max_raiders": 40, "server.raid_difficulty": 3})
    assert changed == (text.replace("30", "40") + "raidDifficulty = 3\r\n").encode(encoding)


@pytest.mark.parametrize("changes", [{"server.max_raiders": 1}, {"nights": 5}])
def test_rewriting_refuses_what_the_mod_would(changes):
    with pytest.raises(InputError):
        rewritten(CLASSIC, changes)


@seeded(200)
@given(
    data=damaged(
        CLASSIC.read_bytes(), st.sampled_from([b"", b"\n", b"9", b".", b"[", b'"', b"-", b"\xff", b"="])
    )
)
def test_a_damaged_file_is_refused_or_survives_rewriting(file, data):
    try:
        before = read_server_file(file(data)).values
        changed = rewritten(file(data), {"server.max_raiders": 77})
    except InputError:
        return
    assert read_server_file(file(changed)).values == before | {"max_raiders": 77}
