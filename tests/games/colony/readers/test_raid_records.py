"""Tables of raids and chat logs, as people really keep them."""

import datetime as dt
import random
from pathlib import Path

import pytest

import balance
from balance import InputError
from balance.games.colony.calibration.record import DAY_TICKS
from balance.games.colony.readers.chat import read_history, read_log
from balance.games.colony.readers.raid_table import read_table
from balance.games.colony.scenario.colony import PastRaid
from tests.games.colony.readers.saves import write
from tests.games.kingdom.readers.test_sheets import workbook

RAIDS = [(1, 30, 0), (2, 29, 7), (3, 31, 2)]


@pytest.fixture
def read(tmp_path):
    def read(content):
        notes = []
        path = write(tmp_path / "raids.csv", content.encode() if isinstance(content, str) else content)
        return read_table(path, balance.load("colony/town"), notes.append), " ".join(notes)

    return read


def figures(raids):
    return [(one.number, one.raid.horde, one.raid.losses) for one in raids]


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("game_day,size,loss_points\n239,31,2\n226,29,7\n212,30,0", ""),
        ("Day,Raiders spawned,Citizens lost\n226,29,7\n239,31,2\n212,30,0", ""),
        ("day,size,loss_points\n239,31,2\n,29,7\n212,30,0", ""),
        ("raid,size,loss_points\n3,31,2\n1,30,0\n2,29,7", ""),
        ("date,size,loss_points\n2026-03-02 21:00,31,2\n2026-03-02 17:00,29,7\n2026-02-27 9:00,30,0", ""),
        ("date,size,loss_points\n3/2/2026,31,2\n3/1/2026,29,7\n2/27/2026,30,0", ""),
        ("date,size,loss_points\n3 Mar 2026,31,2\n23 Feb 2026,29,7\n1 Jan 2026,30,0", ""),
        ("date,size,loss_points\n46076,31,2\n46042,29,7\n46025,30,0", ""),
        ("raid,size,loss_points\n-,raiders,(points)\n1,30,0\n2,29,7\n3,31,2", "row 2 is ignored"),
        ("Spring\n\nraid;size;loss_points\n1;30;0\nraid;size;loss_points\n2;29;7\n3;31;2", "" ),
        ("Date,size,loss_points\nMon,30,0\nTue,29,7\nWed,31,2\nTotal:,90,9", "row 5 is ignored: 'Total:'"),
        ("raid,size,loss_points\n1,30,0\n2,29,7\n3,31,2\nGrand total,90,9\nAverage,30,3", "row 6 is ignored"),
        ("raid,size,loss_points\n1,30,0\n2,29,7\n3,31,2\n,90,9", "row 5 is ignored: it is the sum"),
        ("size,loss_points\n30,0\n29,7\n31,2\n90,9", "row 5 is ignored: it is the sum"),
        ("size,loss_points\n30,0\n29,7\n31,2", "taken to be listed oldest first"),
        ("raid,size,loss_points,modifer\n1,30,0,9\n2,29,7,\n3,31,2,", "Did you mean 'difficulty'"),
        ("raid,size,loss_points,tribe\n1,30,0,pirat\n2,29,7,\n3,31,2,", "'pirat' is unknown"),
    ],
)  # fmt: skip
def test_the_same_three_raids(read, content, warning):
    raids, notes = read(content)
    assert figures(raids) == RAIDS
    assert warning in notes if warning else not notes


def test_a_raid_that_happens_to_be_the_sum_of_the_others_is_kept(read):
    assert len(read("size,loss_points\n10,0\n10,0\n20,0")[0]) == 3
    assert len(read("day,size,loss_points\n1,5,0\n15,5,0\n30,5,0\n45,15,0")[0]) == 4


def test_the_order_of_dated_rows_makes_no_difference(read):
    draws = random.Random(1)
    rows = [
        f"{draws.choice('AB')},{15 * nth},{draws.randint(5, 40)},{draws.randint(0, 9)}" for nth in range(12)
    ]
    found = []
    for _ in range(5):
        raids, _ = read("\n".join(["colony,day,size,loss_points", *draws.sample(rows, len(rows))]))
        found.append(sorted((one.colony, one.number, one.raid.tick, one.raid.horde) for one in raids))
    assert found == found[:1] * 5


def test_numbers_and_names_as_people_write_them(read):
    (one,), _ = read("Day;Size;Loss points;Modifier;Tribe\n1.003;30;7;1,6;Drowned pirates, Barbarians")
    assert (one.raid.tick, one.raid.modifier) == (1003 * DAY_TICKS, 1.6)
    assert one.raid.landings == ("drowned_pirate", "barbarian")
    (one,), _ = read('size,loss_points,raid_level\n31,2,"1,090"')
    assert one.levels == (0, 1090)
    raids, _ = read("colony,day,size,loss_points\nNorth,1,5,0\nnorth.,15,6,0")
    assert [(one.colony, one.number) for one in raids] == [("North", 1), ("North", 2)]


def test_every_worksheet_of_raids_is_read(read):
    header, day = ["date", "size", "loss_points"], dt.date(2026, 2, 1)
    south = [header, [day, 20, 1], [day.replace(month=1, day=2), 21, 0]]
    raids, notes = read(workbook(North=[header, [day, 31, 2]], About=[["Our raids"]], South=south))
    assert [(one.colony, one.raid.horde) for one in raids] == [("North", 31), ("South", 21), ("South", 20)]
    assert "'About' is ignored" in notes


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("game_day;size;loss_points\n990;31;2\n1.003;30;7", r"row 3, column A .* could be 1003 or 1.003"),
        ("difficulty,size,loss_points\n1,5,31,2\n1,6,30,7", "row 2, .* may have slipped"),
        ("size,loss_points\n31,2\n\nsize,day,loss_points\n30,9,0", "row 4, .* may have slipped|not a number"),
        ("size,loss_points\n31,", "row 2 has no loss_points"),
        ("day,game_day,size,loss_points\n1,2,31,0", "game_day is 2 here, but 1"),
        ("colony,size,loss_points\nNorth,31,2\n,30,0", "row 3 names no colony"),
        ("raid,day,size,loss_points\n1,30,31,2\n2,15,30,0", "Number the raids oldest first"),
        ("date,size,loss_points\n01/02/2026,31,2\n02/01/2026,30,0", "day or month first"),
        ("size,loss_points,citizens,knights,swords\n31,2,20,4,iron", "no list of counts"),
        ("size,loss_points,capacity\n31,2,40", "gives capacity needs `citizens`"),
        ("size,loss_points,minecraft\n31,2,1.2", "has no known build"),
        ("size,loss_points," + "c," * 600 + "\n31,2", "500 columns"),
        ("size,loss_points\n" + "31,2\n" * 5001, "limit of 5,000 raids"),
        (workbook(Sheet=[["size", "loss_points"], [31, "=1+1"]]), "never calculated"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_table_that_is_ambiguous_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_the_calibration_data_reads_without_a_warning(read):
    raids, notes = read((Path(__file__).parents[4] / "calibration/raids.csv").read_bytes())
    assert (len(raids), notes) == (135, "")


def chat(text, clock="19:02:11"):
    return f"[{clock}] [Render thread/INFO]: [System] [CHAT] {text}\n"


def printed(*raids, clock="19:02:11"):
    return "".join(
        chat(
            f"9 hours ago:Raid on: {day}\\nRaiders spawned: {size}\\nRaiders killed: 3\\nCitizens lost: 2\\n"
            "Spawns:Type: minecolonies:barbarian_raid pos: 1, 2, 3",
            clock,
        )
        for day, size in raids
    )


@pytest.fixture
def history(tmp_path):
    def history(text, saved=()):
        path = write(tmp_path / "latest.log", text.encode())
        raids = read_history(read_log(path), path, saved)
        return [(raid.tick // DAY_TICKS, raid.horde, raid.modifier, raid.landings) for raid in raids]

    return history


@pytest.mark.parametrize(
    "other",
    [
        "<Alex> Raid on: friday, be ready",
        "<Alex> Raid on: 250",
        "[Admin] Alex: Raid on: friday",
        "<Alex> Difficulty: 3, Type: pirate",
        "<Alex> 1 hours ago:Raid on: 5 Raiders spawned: 900 Citizens lost: 0",
    ],
)
def test_what_players_say_is_no_part_of_a_history(history, other):
    assert history(chat(other) + printed((212, 31)) + chat(other)) == [(212, 31, 0, ("barbarian",))]


OURS, THEIRS = [(212, 31), (226, 30)], [(205, 8), (219, 9)]


@pytest.mark.parametrize(
    "text",
    [
        printed(*OURS) + printed(*THEIRS),
        printed(*OURS) + printed((300, 8), clock="19:02:19"),
        printed(*OURS) + chat("/minecolonies colony raidhistory 2") + printed((300, 8)),
    ],
    ids=["days turn back", "printed later", "another command"],
)
def test_two_colonies_in_one_log_are_told_apart(history, text):
    with pytest.raises(InputError, match=r"2 histories .*days 212 to 226"):
        history(text)
    saved = [PastRaid(tick=226 * DAY_TICKS + 14_000, horde=30)]
    assert [raid[:2] for raid in history(text, saved)] == OURS


def test_one_colony_printed_twice_or_newest_first_is_one_history(history):
    later = printed(*OURS[1:], (240, 33), clock="23:00:00")
    assert [raid[0] for raid in history(printed(*reversed(OURS)) + later)] == [212, 226, 240]
