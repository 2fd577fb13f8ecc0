"""Nothing that a command writes says where its input lay, and what it stored still resumes and replays."""

import json
import shutil
from pathlib import Path

import platformdirs
import pytest

import balance
from balance.core.privacy import masked, without_folders
from tests.games.colony.readers.saves import colony, raid, world
from tests.games.kingdom.readers.plugins import OLD_MARSH

USER = "jo.private"
SERVER = "[combat]\nbarbarianhordedifficulty = 7\nmaxBarbarianSise = 90\n"
GAME = """
from pathlib import Path
import balance
class Coin(balance.Scenario):
    data: str = str(Path(__file__).resolve().with_name("odds.txt"))
    bonus: float = 0.1
@balance.simulator(Coin)
def coin(scenario, batch):
    return {"heads": batch.uniform("toss") < float(Path(scenario.data).read_text()) + scenario.bonus}
"""
TOWN = 'extends = "colony/town"\nnights = 60\nserver_file = "minecolonies-server.toml"\n'
FILES = {
    "minecolonies-server.toml": SERVER,
    "other/minecolonies-server.toml": SERVER.replace("7", "8"),
    "pack/defaultconfigs/minecolonies-server.toml": SERVER,
    "pack/config/minecolonies-server.toml": SERVER,
    "server/defaultconfigs/minecolonies-server.toml": SERVER,
    "server/world/serverconfig/minecolonies-server.toml": SERVER,
    "town.toml": TOWN,
    "gate.toml": f'runs = 30\n[scenarios.a]\n{TOWN}[[checks]]\nscenario = "a"\nmetric = "mean_gap"\nmax = 2\n',
    "sweep.toml": 'scenario = "town.toml"\n[set]\nnights = 9\n[grid]\n"server.max_raiders" = [10, 20]\n',
    "raids.csv": "size,loss_points,weather\n31,2,rain\n30,7,sun\nTotal,9,\n",
    "monsters.csv": "monster,hp,colour\ntroll,700,green\n",
    "coin.py": GAME,
    "odds.txt": "0.5",
    "coins.toml": 'runs = 30\nbaseline = "../../project/base.json"\n[scenarios.a]\nextends = "coin.py"\n'
    '[[checks]]\nscenario = "a"\nmetric = "heads"\nmin = 0.01\n',
}


@pytest.fixture
def home(cli, tmp_path, monkeypatch):
    """The user's files, with the working folder elsewhere."""
    home = tmp_path / USER / "my games"
    world(home / "server/world", colony(1), colony(2, raidhistory=[raid(2, 1.0)]))
    for name, text in FILES.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    shutil.copytree(OLD_MARSH, home / "marsh", copy_function=shutil.copyfile)
    monkeypatch.setenv("XDG_CACHE_HOME", str(platformdirs.user_cache_path()))  # keeps the compiled engines
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home.parent))
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return home


def leaking(tmp_path):
    files = [path for path in Path().rglob("*") if path.is_file()]
    assert files
    return [
        path for path in files if any(word.encode() in path.read_bytes() for word in (USER, tmp_path.name))
    ]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("run 'H/minecolonies-server.toml' --runs 2 --set nights=9 --csv --out 'W/here'", 0),
        (f"run '../{USER}/my games/town.toml' --runs 2", 0),
        ("run '~/my games/server/world' --runs 2 --set nights=9", 0),
        ("run 'H/monsters.csv' --runs 1 --set minutes=1", 0),
        ("run kingdom --set 'plugins=[H/marsh]' --runs 1 --set minutes=1", 0),
        ("advise 'H/coin.py' --maximize --runs 30 --steps 1", 0),
        ("forecast 'H/pack' --out here", 0),
        ("sweep 'H/sweep.toml' --runs 2", 0),
        ("compare 'H/town.toml' --change 'server_file=H/other/minecolonies-server.toml' --runs 2", 0),
        ("check 'H/gate.toml' --set 'server_file=H/other/minecolonies-server.toml'", 1),
        ("check 'H/coins.toml' --update", 0),
        ("validate 'H/raids.csv' --scenario 'H/town.toml' --runs 2", 0),
        ("validate 'H/server/world' --runs 2", 0),
        ("run 'H/coin.py' --runs 2", 0),
        ("show 'H/town.toml' --out town.json", 0),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_no_file_names_the_users_folders(cli, home, tmp_path, line, code):
    cli(line.replace("H/", f"{home.as_posix()}/").replace("W/", f"{Path.cwd().as_posix()}/"), code)
    assert leaking(tmp_path) == []


def test_a_sweep_tells_files_of_one_name_apart(home, tmp_path):
    files = [home / "minecolonies-server.toml", home / "other/minecolonies-server.toml"]
    study = balance.sweep(home / "town.toml", {"server_file": files}, runs=2, out=True)
    balance.report(study, csv=True)
    assert [label.partition("/")[0] for label in study.cells["server_file"]] == ["my games", "other"]
    assert leaking(tmp_path) == []


def test_stored_results_still_resume_and_replay(home, tmp_path):
    for source in ("coin.py", "town.toml"):
        first, more = (balance.simulate(home / source, runs=runs, out=True, resume=True) for runs in (2, 4))
        assert first.folder == more.folder
    shutil.rmtree(home)
    assert balance.replay(more.folder, 3, out=True).events.equals(more.replay(3).events)
    assert leaking(tmp_path) == []


def test_a_game_with_a_path_for_a_default_keeps_the_contract_and_exports_without_it(home):
    balance.testing.check_game(home / "coin.py")
    balance.export(home / "coin.py", out=home / "copy.toml")
    assert USER not in (home / "copy.toml").read_text()
    assert balance.load(home / "copy.toml") == balance.load(home / "coin.py")


def test_a_file_written_outside_the_home_finds_its_game_without_naming_the_user(home):
    assert 'extends = "~/my games/coin.py"' in balance.export(home / "coin.py", out="copy.toml")
    assert balance.load("copy.toml").game == "coin"


def test_a_new_report_of_an_old_folder_drops_its_paths(home):
    folder = balance.simulate(home / "town.toml", runs=2, out="here").folder
    old = json.dumps(rf"C:\Users\{USER}\minecolonies-server.toml")[1:-1]
    path = folder / "manifest.json"
    path.write_text(path.read_text().replace("minecolonies-server.toml", old))
    assert USER in path.read_text()
    assert USER not in balance.report(balance.read(folder)).read_text(encoding="utf-8")


def test_paths_near_the_working_folder_stay_usable(home):
    inside = Path.cwd() / "packs/gate.toml"
    assert (
        without_folders(f"{inside}: run /minecolonies x", inside)
        == f"{Path('packs/gate.toml')}: run /minecolonies x"
    )
    assert without_folders("../packs/gate.toml", "../packs/gate.toml") == "../packs/gate.toml"
    assert masked({"a": ["/give @p sword", "a/b"]}) == {"a": ["/give @p sword", "a/b"]}
    assert masked("/a/x.csv") != masked("/b/x.csv") == masked(masked("/b/x.csv"))
