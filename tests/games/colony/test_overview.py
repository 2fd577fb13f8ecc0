"""A whole server on one page."""

import html
import json
import re
import tomllib

import pytest

import balance
from balance.games.colony.report.server import chat_message, server_page
from balance.games.colony.report.settings import suggestion
from balance.games.colony.studies.outlook import Outlook
from balance.games.colony.studies.settings import searches_for
from tests.games.colony.readers import saves
from tests.games.colony.readers.saves import OWNER, citizen, colony, raid, world, write
from tests.games.colony.readers.test_saved_gear import item


@pytest.fixture
def server(tmp_path):
    """An overdue colony, a tiny one, and in the Nether a second colony 1 that was routed last night."""
    folder = world(
        tmp_path / "world", colony(1, nightsRaid=96), colony(2, citizens=[citizen(1)]), mod="1.1.806-1.21.1"
    )
    routed = colony(1, dimension="minecraft:the_nether", nightsRaid=0, raidhistory=[raid(3, 1.0, losses=8)])
    write(folder / "DIM-1" / saves.NEW_LIVE, saves.live(routed, new=True))
    return folder


def words(page):
    return html.unescape(re.sub(r"<[^>]*>", " ", page))


def test_a_run_covers_every_colony_and_is_stored_as_a_sweep(server, cli, tmp_path):
    lines = cli(
        "run world --runs 40 --set nights=60 --set battle.fixed_losses=0 --out here"
    ).stdout.splitlines()
    rows = {line.split("  ")[0]: line for line in lines}
    assert [
        "overdue" in rows["Colony 1"],
        "too small" in rows["Colony 2"],
        "just routed" in rows["Colony 1001"],
    ] == [True] * 3
    assert "%" not in rows["Colony 2"], "too small to be raided is not safe"
    assert balance.read("here").cells["colony_id"].tolist() == [1, 2, 1001]

    page, chat = ((tmp_path / "here" / name).read_text("utf-8") for name in ("report.html", "summary.md"))
    assert "96 quiet nights have passed, where 18 is the most" in page
    assert OWNER not in page + chat
    for_players = words(
        re.sub(
            r"<pre>.*?</pre>",
            "",
            page[page.index("<h1>") : page.index("<details")]
            + page[page.index("<h2>Colony 1:") : page.index("The server&#39;s settings")],
        )
    )
    assert not re.search(r"cell|pts|\w_\w|[a-z]\.[a-z]", for_players)


def test_an_unarmed_colony_leads_with_a_move_that_arms_it_and_commands_that_work(cli, tmp_path):
    def garrison(*carried):
        knights = [citizen(one, "knight") | {"inventory": list(carried)} for one in range(1, 5)]
        huts = [saves.hut("guardtower", 3, [one]) for one in range(1, 5)] + [saves.hut("residence", 5)] * 4
        return {"citizens": [*knights, *(citizen(one, "builder") for one in range(5, 21))], "huts": huts}

    world(
        tmp_path / "my world",
        colony(1, **garrison(item("iron_sword"))),
        colony(2, **garrison(item("shield"))),
    )
    lines = cli("run 'my world' --runs 50 --set nights=60 --out 'our results'").stdout.splitlines()
    assert lines[1].startswith("Colony 2 has no armed guard")
    stored = balance.read("our results").page()
    assert stored.answer[1] == lines[2]
    assert re.match(
        r"Its best next move is to give 4 guards the best swords.* by \d+ % \(\d+ to \d+ %\)", lines[2]
    )
    advise, replay = (line.strip().removeprefix("balance ") for line in lines if line.startswith("  balance"))
    assert '"our results" --colony 2' in advise
    assert "colony 2" in cli(f"{advise} --runs 30 --steps 1").stdout.splitlines()[0]
    assert "colony 2" in cli(replay).stdout.lower()


def test_a_terminal_names_a_folder_elsewhere_by_its_path_and_a_page_does_not(server, cli, tmp_path_factory):
    out = tmp_path_factory.mktemp("private") / "results"
    lines = cli(f"run world --colony 1 --runs 20 --set nights=80 --out '{out}'").stdout.splitlines()
    cli(next(line for line in lines if line.startswith("  balance replay")).removeprefix("  balance "))
    page = (out / "report.html").read_text("utf-8")
    assert "balance replay results worst" in page
    assert out.parent.name not in page


def test_a_forecast_leads_with_a_missing_garrison_and_keeps_its_tables_for_full(cli, tmp_path):
    world(tmp_path / "world", colony(1, citizens=[citizen(one, "builder") for one in range(1, 21)]))
    short, full = (cli(f"forecast world {flag}") for flag in ("", "--full"))
    assert short.stdout.splitlines()[1].startswith("It has no guards")
    assert "Who comes" in full.stdout
    assert "Who comes" not in short.stdout
    assert f"{full.stderr.count('Warning: ')} warnings, which --full gives in full" in short.stderr


def test_each_reason_for_having_no_raid_is_counted_apart():
    grid = {"world.difficulty": ["peaceful", "easy"], "server.raids_enabled": [True, False]}
    answer = balance.sweep(balance.load("colony/town", {"nights": 5}), grid, runs=2).page().answer
    assert answer[0] == "In 1 of the 4 settings, no raid came in 5 nights, because the world is on peaceful."


def test_colonies_are_ranked_by_their_risk_over_all_the_nights(server):
    def outlook(label, losses):
        scenario = balance.load(server, {"battle.fixed_losses": losses, "nights": 60}, colony=1)
        return Outlook(label, scenario, balance.simulate(scenario, runs=20), label)

    page = server_page([outlook("Safe", 0.0), outlook("Doomed", 0.2)])
    assert [row[0] for row in page.brief[0].rows] == ["Doomed", "Safe"]
    assert page.answer[0].startswith("Doomed is most at risk, with a 100 % (83 to 100 %) chance")


def test_a_forecast_covers_every_colony_and_writes_its_page(server, cli, tmp_path):
    assert list(json.loads(cli("forecast world --json --out here").stdout)) == ["1", "2", "1001"]
    assert "too small" in (tmp_path / "here/report.html").read_text("utf-8")
    assert balance.forecast(server)["1"].raid_level == 78


@pytest.mark.parametrize(
    ("losses", "risk", "flag"), [(0.2, "over 99 %", "suffering"), (0.0, "under 1 %", "bored")]
)
def test_the_risk_is_that_of_a_heavy_loss(server, losses, risk, flag):
    scenario = balance.load(server, {"battle.fixed_losses": losses, "nights": 60}, colony=1)
    assert f"(overdue and {flag})" in (
        text := chat_message([Outlook("One", scenario, balance.simulate(scenario, runs=300))])
    )
    assert risk in text


def test_a_chat_message_fits_however_many_colonies_there_are(server):
    quiet, overdue = (Outlook(f"Colony {one}", balance.load(server, colony=one)) for one in (2, 1))
    text = chat_message([quiet] * 99 + [overdue])
    assert 1800 < len(text) <= 2000
    assert "overdue" in text
    assert int(re.search(r"And (\d+) more", text)[1]) + text.count("**Colony") == 100


@pytest.mark.parametrize(
    ("build", "key"), [("1.20.1-1.1.1195", "barbarianhordedifficulty"), ("1.20.1-1.1.1301", "raidDifficulty")]
)
def test_the_suggested_lines_work_when_pasted(build, key, tmp_path):
    values = {"server.raid_difficulty": 10, "world.difficulty": "hard", "colony.step": 14, "nights": 48}
    town = balance.load(
        "colony/town",
        values | {"rules.mod_version": build, "server.guard_health": 3, "server.guard_damage": 0.3},
    )
    outlooks = [Outlook("Town", town, balance.simulate(town, runs=100))]
    lines = suggestion(outlooks, searches_for(outlooks))[-1].text
    assert tomllib.loads(lines)["combat"][key] < 10
    pasted = balance.load(town, {"server_file": write(tmp_path / "minecolonies-server.toml", lines.encode())})
    assert balance.simulate(pasted, runs=400, seed=9).runs["no_heavy_loss"].mean() > 0.75


def test_a_gate_and_a_tuning_take_a_world_as_all_its_colonies(server):
    scenarios = {"ours": {"extends": server, "nights": 60, "battle.fixed_losses": 0.1}}
    gate = {
        "runs": 50,
        "scenarios": scenarios,
        "checks": [{"scenario": "ours", "metric": "mean_horde", "max": 9}],
    }
    checked = balance.check(gate)
    assert checked.summary()["scenario"].tolist() == ["ours, colony 1", "ours, colony 1001"]
    assert any(note.startswith("ours, colony 2 is left out") for note in checked.notes)
    assert not balance.check(gate, overrides={"server.raids_enabled": False}).passed
    targets = [{"metric": "mean_gap", "min": 20}]
    tuned = balance.tune(
        {
            "runs": 30,
            "scenarios": scenarios,
            "vary": {"server.minimum_nights": [10, 12, 25]},
            "targets": targets,
        }
    )
    assert (tuned.values, len(tuned.scenarios)) == ({"server.minimum_nights": 25}, 2)


def test_a_server_file_alone_gives_one_table_and_marks_each_key(cli, tmp_path):
    write(
        tmp_path / "minecolonies-server.toml",
        b"[combat]\nmaxRaiders = 60\nMinimumNumberOfNightsBetweenRaids = 3",
    )
    lines = cli("forecast minecolonies-server.toml").stdout.splitlines()
    assert len(lines) < 40
    assert ["Raid", "level", "80", "345", "1,065", "3,430"] in [line.split() for line in lines]
    status = {line.split()[1]: line.split()[-1] for line in lines if " server." in line}
    assert [status[f"server.{key}"] for key in ("max_raiders", "minimum_nights", "average_nights")] == [
        "read",
        "dropped",
        "defaulted",
    ]
