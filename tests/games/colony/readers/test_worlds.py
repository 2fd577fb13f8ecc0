"""Finding colonies and settings in a save, and refusing what is none."""

import pytest
from hypothesis import given

import balance
from balance import InputError
from tests.fuzzing import damaged, seeded
from tests.games.colony.readers import saves
from tests.games.colony.readers.saves import OWNER, colony, encoded, live, world, write, zipped

SETTINGS = "minecolonies-server.toml"


def cap(path, raiders):
    return write(path / SETTINGS, f"[combat]\nmaxRaiders = {raiders}\n".encode())


@pytest.fixture
def three(tmp_path):
    return world(tmp_path / "three", *(colony(number, difficulty=number) for number in (1, 2, 5)))


def test_several_colonies_are_listed_without_their_names(three):
    with pytest.raises(
        InputError, match=r"3 colonies: 1 \(10 citizens, 4 huts, day 120\).*--colony ID"
    ) as error:
        balance.load(three)
    assert OWNER not in str(error.value)
    with pytest.raises(InputError, match="has no colony 3"):
        balance.load(three, colony=3)


def test_a_colony_is_chosen_by_keyword_override_or_file(three, tmp_path):
    file = write(tmp_path / "mine.toml", b'extends = "three"\ncolony_id = 2\nnights = 50\n')
    assert balance.load(three, colony=5)["colony.step"] == 5
    assert balance.load(three, {"colony_id": 5})["colony.step"] == 5
    assert balance.load(file)["colony.step"] == 2
    for other in (balance.load(file, colony=5), balance.load(file, {"colony_id": 5})):
        assert (other["colony.step"], other["nights"]) == (5, 50)


def test_choosing_a_colony_where_there_is_no_save_is_never_silent():
    assert "not a save" in balance.load("colony/town", colony=2).notes[0]
    with pytest.raises(InputError, match="colony_id chooses within a save"):
        balance.load("colony/town", {"colony_id": 2})


@pytest.mark.parametrize("version", ["1.18.2", "1.20.1", "1.21.1"])
def test_the_live_file_wins_over_the_backup(tmp_path, version):
    world(tmp_path, colony(difficulty=11), version=version)
    write(tmp_path / saves.BACKUP, encoded(colony(difficulty=3)))
    assert balance.load(tmp_path)["colony.step"] == 11


def test_an_upgraded_world_is_read_from_its_new_file(tmp_path):
    write(world(tmp_path, colony(difficulty=11)) / saves.OLD_LIVE, live(colony(difficulty=3)))
    assert balance.load(tmp_path)["colony.step"] == 11


def test_without_live_colonies_the_backup_is_read_with_a_warning(tmp_path):
    write(world(tmp_path) / saves.BACKUP, encoded(colony(difficulty=3)))
    write(tmp_path / "minecolonies/minecraft/overworld/colony2.dat.deleted", encoded(colony(2)))
    scenario = balance.load(tmp_path)
    assert scenario["colony.step"] == 3
    assert any("may be stale" in note for note in scenario.notes)


def test_the_newest_backup_zip_is_the_last_resort(tmp_path):
    for day, step in (("09", 3), ("10", 4)):
        entries = {
            "colonies.dat": encoded({}),
            "minecraft\\overworld\\colony1.dat": encoded(colony(difficulty=step)),
        }
        write(tmp_path / f"minecolonies/colonies-2025-01-{day}_12.00.00.zip", zipped(entries))
    assert balance.load(world(tmp_path))["colony.step"] == 4
    assert balance.load(tmp_path / "minecolonies/colonies-2025-01-09_12.00.00.zip")["colony.step"] == 3


def test_a_colony_file_takes_the_world_around_it_if_there_is_one(tmp_path):
    cap(world(tmp_path / "world", difficulty=3) / "serverconfig", 33)
    inside = balance.load(write(tmp_path / "world" / saves.BACKUP, encoded(colony())))
    alone = balance.load(write(tmp_path / "colony1.dat", encoded(colony())))
    assert (inside["world.difficulty"], inside["server.max_raiders"]) == ("hard", 33)
    assert (alone["world.difficulty"], alone["server.max_raiders"]) == ("normal", 80)
    assert any("normal is assumed" in note for note in alone.notes)


def test_colonies_of_other_dimensions_are_found_but_not_named_after_them(tmp_path):
    world(tmp_path, colony(1))
    write(
        tmp_path / "DIM-1" / saves.NEW_LIVE,
        live(colony(1, dimension="minecraft:the_nether", difficulty=2), new=True),
    )
    write(
        tmp_path / f"dimensions/mod/{OWNER}" / saves.NEW_LIVE,
        live(colony(7, dimension=f"mod:{OWNER}"), new=True),
    )
    write(tmp_path / f"dimensions/mod/{OWNER}2" / saves.NEW_LIVE, b"\x0a")
    with pytest.raises(InputError, match=r"7 \(.*modded dimension.*1001 .*Nether") as error:
        balance.load(tmp_path)
    first = balance.load(tmp_path, colony=1)
    notes = " ".join(first.notes)
    assert first["colony.step"] == 9
    assert "several dimensions" in notes
    assert "is truncated" in notes
    assert OWNER not in notes + str(error.value)


def test_a_server_folder_leads_to_the_world_that_it_names(tmp_path):
    world(tmp_path / "world", colony(difficulty=3))
    world(tmp_path / "Мир", colony(difficulty=4))
    with pytest.raises(InputError, match="2 worlds"):
        balance.load(tmp_path)
    write(tmp_path / "server.properties", b"motd=hi\r\nlevel-name=\\u041c\\u0438\\u0440\r\n")
    assert balance.load(tmp_path)["colony.step"] == 4


@pytest.mark.parametrize(
    ("version", "copies", "in_force"),
    [
        ("1.21.1", {"world/serverconfig": 11, "config": 22, "defaultconfigs": 33}, 11),
        ("1.21.1", {"config": 22, "defaultconfigs": 33}, 22),
        ("1.20.1", {"world/serverconfig": 11, "defaultconfigs": 33}, 11),
        ("1.20.1", {"config": 22, "defaultconfigs": 33}, 33),
        ("1.18.2", {}, 80),
    ],
)
def test_the_settings_in_force_are_the_loaders(tmp_path, version, copies, in_force):
    world(tmp_path / "world", colony(), version=version)
    for folder, raiders in copies.items():
        cap(tmp_path / folder, raiders)
    assert balance.load(tmp_path)["server.max_raiders"] == in_force
    assert balance.load(tmp_path / "world")["server.max_raiders"] == in_force


def test_a_single_players_settings_lie_beside_the_saves(tmp_path, monkeypatch):
    cap(tmp_path / "config", 22)
    monkeypatch.chdir(world(tmp_path / "saves/New World", colony()))
    scenario = balance.load(".")
    assert (scenario.name, scenario["server.max_raiders"]) == ("New World", 22)
    assert str(tmp_path) not in scenario.origins["server.max_raiders"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("colonies.dat", encoded({"recipes": [1]}), "holds no MineColonies colony"),
        ("colony1.dat", encoded(colony())[:500], "truncated"),
        ("colony1.dat", encoded(colony(difficulty=OWNER)), "the tag difficulty holds something unexpected"),
        ("colony1.dat", encoded({"id": 1, "citizenManager": {"citizens": []}}), "buildings is missing"),
        ("colony1.dat", b"hello", "not a Minecraft data file"),
        ("backup.zip", zipped({"colony1.dat": encoded(colony())})[:-30], "truncated or damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause) as error:
        balance.load(write(tmp_path / name, content))
    assert OWNER not in str(error.value)


def test_a_damaged_live_file_points_to_the_backup(tmp_path):
    write(world(tmp_path) / saves.NEW_LIVE, live(colony(), new=True)[:200])
    write(tmp_path / saves.BACKUP, encoded(colony()))
    with pytest.raises(InputError, match=r"truncated.*colony1\.dat"):
        balance.load(tmp_path)


def test_a_folder_without_a_world_or_a_colony_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a Minecraft world"):
        balance.load(tmp_path)
    with pytest.raises(InputError, match="holds no MineColonies colony"):
        balance.load(world(tmp_path))


SMALL = encoded(
    colony(
        citizens=[saves.citizen(1, "knight", worn={0: "minecraft:iron_boots"})],
        huts=[saves.hut("guardtower", 2, [1])],
        raidhistory=[saves.raid(3)],
    )
)


@seeded(300)
@given(data=damaged(SMALL) | damaged(zipped({"colony1.dat": SMALL})))
def test_a_damaged_save_is_read_or_refused_and_names_nobody(tmp_path, data):
    try:
        scenario = balance.load(write(tmp_path / "colony1.dat", data))
    except InputError as error:
        said = str(error)
    else:
        said = f"{scenario.notes} {scenario.origins} {scenario.values()}"
    assert OWNER not in said


@pytest.mark.parametrize("place", ["world", "saves/New World"])
def test_a_trimmed_world_is_found_in_a_servers_or_games_folder(tmp_path, place):
    (world(tmp_path / place, colony()) / "level.dat").unlink()
    cap(tmp_path / "config", 33)
    scenario = balance.load(tmp_path)
    assert (scenario.server.max_raiders, scenario.origins["colony.citizens"][:5]) == (33, "saved")
