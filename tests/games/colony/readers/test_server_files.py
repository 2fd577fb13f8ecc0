import csv
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import balance
from balance import InputError
from balance.games.colony.game import GAME
from balance.games.colony.readers.server import is_server_file, read_server_file, rewritten
from balance.scenario.model import notes_of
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
        ("[combat]\nmaxraiders = 30", "max_raiders", 80, "takes it only as maxRaiders under [combat]"),
        ("maxBarbarianSize = 30", "max_raiders", 80, "under [combat]"),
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
        ("[combat]\nmobattackcitizens = false", "max_raiders", 80, "not modelled"),
        ("[extras]\nraidSpeed = 2\n[combat]", "max_raiders", 80, "no key of a build"),
        ("[claims]\nmaxColonySize = 20", "max_raiders", 80, "none of the raid settings"),
    ],
)
def test_a_key_in_use_is_never_dropped_in_silence(file, content, key, value, warning):
    scenario = balance.load(file(content))
    assert scenario[f"server.{key}"] == value
    assert warning in " ".join(scenario.notes)


def test_ignored_combat_keys_are_listed(file):
    content = "[combat]\npvp_mode = true\nmaxRaiders = 9\nmobattackcitizens = true\n[claims]\nx = 1"
    scenario = balance.load(file(content))
    assert (GAME.readers[-1].describe(scenario)[1]["server_file"]["ignored"], scenario.notes) == (
        ["pvp_mode", "mobattackcitizens"],
        (),
    )


@pytest.mark.parametrize(
    ("build", "difficulty", "cap", "warning"),
    [
        ("1.20.1-1.1.1301", 5, 60, "line 4: combat.barbarianhordedifficulty = 8 is dropped"),
        ("1.20.1-1.1.985", 8, 80, "line 5: combat.maxRaiders = 60 is dropped"),
        (None, 8, 60, "no build reads both"),
        ("1.20.1-1.1.1280", 8, 60, "no build reads both"),
        ("1.21.1", 8, 60, "no build reads both"),
    ],
)
def test_only_a_build_whose_spelling_is_known_drops_the_other(build, difficulty, cap, warning):
    scenario = balance.load(SAMPLES / "half-renamed.toml", {"rules.mod_version": build} if build else {})
    assert (scenario.server.raid_difficulty, scenario.server.max_raiders) == (difficulty, cap)
    assert warning in " ".join(scenario.notes)
    assert any(note.fails_gate for note in notes_of(scenario)) == ("dropped" in warning)


@pytest.mark.parametrize(("build", "cap"), [("1.20.1-1.1.985", 40), ("latest", 120)])
def test_both_spellings_are_fine_when_the_build_is_known(build, cap):
    scenario = balance.load(SAMPLES / "bad-both-spellings.toml", {"rules.mod_version": build})
    assert (scenario.server.max_raiders, scenario.notes) == (cap, ())


def test_spellings_that_disagree_fail_a_gate_and_name_the_line():
    check = {"scenario": "ours", "metric": "raids", "min": 0.5}
    ours = {"extends": "colony/town", "server_file": SAMPLES / "bad-both-spellings.toml", "nights": 20}
    gate = {"runs": 30, "scenarios": {"ours": ours}, "checks": [check]}
    failed = balance.check(gate, jobs=1)
    assert not failed.passed
    assert "line 3: combat.maxRaiders = 120 disagrees" in failed.trials[0].faults[0]
    assert balance.check(gate, overrides={"rules.mod_version": "latest"}, jobs=1).passed


@pytest.mark.parametrize(("build", "damage"), [("1.19.2", (2, 5)), ("1.20.1-1.1.985", (1, None))])
def test_old_builds_have_a_multiplier_for_each_job(file, build, damage):
    path = file("[combat]\nknightdamagemult = 2.0\nrangerdamagemult = 9.0")
    server = balance.load("colony", {"server_file": path, "rules.mod_version": build}).server
    assert (server.guard_damage, server.ranger_damage) == damage


def test_few_founders_and_long_days():
    scenario = balance.load(SAMPLES / "few-founders.toml", {"world.day_minutes": 30})
    gap = balance.forecast(scenario).gap_summary.loc["ordinary"]
    assert (scenario.server.initial_citizens, gap.shortest, gap.longest, round(gap.mean_hours, 2)) == (
        2,
        5,
        11,
        3.41,
    )


@pytest.mark.parametrize(
    ("build", "before", "after"),
    [
        ("latest", "maxBarbarianSize = 30", "maxBarbarianSize = 50\nmaxRaiders = 50"),
        ("1.20.1-1.1.985", "raidDifficulty = 5", "raidDifficulty = 5\nmaxBarbarianSize = 50"),
    ],
)
def test_tuned_settings_are_written_as_the_build_reads_them(file, build, before, after):
    scenario = balance.load(file(f"[combat]\n{before}\n"), {"rules.mod_version": build})
    assert list(GAME.readers[-1].rewrite(scenario, {"server.max_raiders": 50}).values()) == [
        f"[combat]\n{after}\n".encode()
    ]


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
        before = read_server_file(file(data)).layer().values
        changed = rewritten(file(data), {"server.max_raiders": 77})
    except InputError:
        return
    assert read_server_file(file(changed)).layer().values == before | {"server.max_raiders": 77}


@pytest.mark.parametrize(
    ("line", "key", "value", "warning"),
    [
        ("raidDifficulty = 7.5", "raid_difficulty", 7, "so the game takes 7."),
        ("raidDifficulty = 10.5", "raid_difficulty", 10, "so the game takes 10."),
        ('raidDifficulty = "7"', "raid_difficulty", 5, "so the game takes 5."),
        ("raidDifficulty = true", "raid_difficulty", 5, "so the game takes 5."),
        ('raidersbreakdoors = "False"', "break_doors", False, "will probably crash"),
        ("raidersbreakdoors = 0", "break_doors", True, "so the game takes true."),
    ],
)
def test_a_value_of_another_kind_is_taken_as_forge_takes_it(file, line, key, value, warning):
    scenario = balance.load("colony", {"server_file": file(f"[combat]\n{line}")})
    assert scenario[f"server.{key}"] == value
    assert [note.fails_gate for note in notes_of(scenario) if warning in str(note)] == [True]


def test_a_quoted_false_given_alone_is_refused(file):
    with pytest.raises(InputError, match="true or false without quotes"):
        balance.load(file('[combat]\nenablecolonyraids = "false"'))
