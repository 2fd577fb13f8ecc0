"""A save's deaths: their causes, the join of its copies, and the raids that they fell in."""

import json
import random
from itertools import product

import pytest

import balance
from balance.games.colony.calibration.raid_dates import RaidToDate, raids_of_deaths
from balance.games.colony.readers.death_causes import classify
from tests.games.colony.readers.saves import OWNER, colony, encoded, raid, world, write, zipped


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Citizen was sliced and diced by a Barbarian!", "raider barbarian melee"),
        ("Citizen was macerated by a Great Chief", "raider barbarian chief"),
        ("Citizen was shot by Archer Norseman", "raider norsemen archer"),
        ("Citizen was pierced by an Amazon's spear", "raider amazon melee"),
        ("Citizen was shot by Amazon", "raider amazon archer"),
        ("Citizen was slain by a drowned Pirate Chief", "raider drowned chief"),
        ("Ann Pirate[GUARD_FLEE] fue apaleado por un Capitán Pirata", "raider pirate chief"),
        ("death.attack.entity.minecolonies.archermummy", "raider egyptian archer"),
        ("death.attack.entity.minecolonies.campchiefbarbarian", "mob other"),
        ("Ann Pirate[WORK] was slain by Zombie", "mob zombie"),
        ("Citizen was impaled by Drowned", "mob zombie"),
        ("Citizen was shot by Pillager", "mob illager"),
        ("Citizen was shot by Archer", "mob other"),
        (f"Citizen was slain by {OWNER} using [Pirate Cutlass]", "mob other"),
        ("Citizen был застрелен Скелет", "mob skeleton"),
        ("Citizen被僵尸杀死了", "mob zombie"),
        ("Citizen drowned", "drowning"),
        ("Citizen drowned whilst trying to escape Pirate", "drowning pirate"),
        ("Citizen was burnt to a crisp whilst fighting Zombie", "fire zombie"),
        ("Citizen hit the ground too hard", "fall"),
        ("Citizen withered away", "other"),
        ("death.attack.shuriken.item", "unknown"),
        ("Citizen ???", "unknown"),
    ],
)
def test_a_sentence_is_classified(sentence, expected):
    assert " ".join(classify(sentence, "Ann Pirate")).strip() == expected


DEATHS = [
    (3, "Citizen drowned"),
    (12, "Citizen was slain by Zombie"),
    (20, "Citizen was shot by Archer Barbarian"),
    (30, f"Citizen was slain by {OWNER}"),
    (41, "Citizen was slain by Zombie"),
    (50, "Citizen was slain by Husk"),
]
HISTORY = [
    raid(9, 1.0, 0, 200_000) | {"spawnInfo": []},
    raid(10, 1.0, 1, 480_000) | {"spawnInfo": [{"raidtype": "minecolonies:barbarian_raid"}]},
]


def copy(deaths, logged, day, **tags):
    """A copy of the colony whose statistics count `deaths`, and whose log, which has no days, keeps the last few."""
    events = [
        {"name": "citizen_died", "citizenName": f"Victim {day}", "deathCause": text}
        for day, text in deaths[-logged:]
    ]
    events.append({"name": "visitor_died", "citizenName": "Guest", "deathCause": "Citizen drowned"})
    counts = [{"time": day, "quantity": 1} for day, _ in deaths]
    records = {
        "event_desc_manager": {"event_descs_list": events},
        "stat_manager": [{"id": "death", "stat": counts}],
    }
    return colony(colonyday=day, center={"x": 1, "y": 64, "z": 1}, raidhistory=HISTORY, **records) | tags


def backup(folder, day, tags):
    write(
        folder / f"minecolonies/colonies-2025-01-{day}.zip",
        zipped({"minecraft/overworld/colony1.dat": encoded(tags)}),
    )


@pytest.fixture
def save(tmp_path):
    folder = world(tmp_path / "world", copy(DEATHS, 3, 53))
    backup(folder, "02", copy(DEATHS[:4], 3, 35))
    kills = {
        "minecolonies:barbarian": 3,
        "minecolonies:chiefbarbarian": 1,
        "minecolonies:campbarbarian": 9,
        "minecolonies:pirate": 5,
    }
    write(folder / f"stats/{OWNER}.json", json.dumps({"stats": {"minecraft:killed": kills}}).encode())
    return folder


def test_copies_are_joined_without_counting_a_death_twice_or_showing_a_name(save, tmp_path):
    study = balance.validate(save, runs=5, out=tmp_path / "out")
    assert study.deaths[["day", "cause", "attacker", "raid"]].fillna(0).to_numpy().tolist() == [
        [3, "unknown", "", 0],
        [12, "mob", "zombie", 0],
        [20, "raider", "barbarian", 2],
        [30, "mob", "other", 0],
        [41, "mob", "zombie", 0],
        [50, "mob", "zombie", 0],
    ]
    assert study.raids[["raid", "killers"]].to_numpy().tolist() == [[2, "barbarian archer (1)"]]
    written = "".join(path.read_text("utf-8") for path in study.folder.glob("[a-z]*.*")) + balance.export(
        save
    )
    assert "The trouble is zombies, not raids" in written
    assert not any(private in written for private in (OWNER, "Victim", "was slain"))


@pytest.mark.parametrize(
    "other",
    [
        copy(DEATHS[:1], 1, 5, center={"x": 900, "y": 64, "z": 1}),
        copy([(2, "Citizen drowned")], 1, 5),
        {"id": "?"} | {"buildingManager": {}},
    ],
    ids=["another colony with its id", "before a rollback", "damaged"],
)
def test_a_backup_that_is_not_of_this_colony_adds_nothing(save, other):
    before = balance.load(save).colony.deaths
    backup(save, "01", other)
    assert balance.load(save).colony.deaths == before


def test_deaths_older_than_the_statistics_count_once_and_need_no_raid(tmp_path):
    old = copy(DEATHS[:2], 2, 15, stat_manager=[], raidhistory=[])
    backup(world(tmp_path, old), "01", old)
    study = balance.validate(tmp_path, runs=5)
    assert (list(study.deaths["cause"]), len(study.raids)) == (["drowning", "mob"], 0)
    assert study.page().title.startswith("What kills the colonists")


def test_a_save_gives_its_rate_of_deaths_and_its_players_kills(save):
    write(save / f"stats/{OWNER}2.json", b"{")
    scenario = balance.load(save)
    assert [OWNER in note for note in scenario.notes if "1 file in stats/" in note] == [False]
    assert scenario.colony.death_rate == pytest.approx(5 / (10 * 50))
    assert scenario.players.kill_share == 4 / 10


def every_account(raids, deaths, kill_days, today):
    """Try every window for every raid, and give each death's raids in the best accounts."""
    options = []
    for one in raids:
        own = []
        for first, length, start, count in product(
            range(today + 1), range(4), range(len(deaths)), range(one.points + 1)
        ):
            dead = deaths[start : start + count]
            fits = len(dead) == count and one.points <= 2 * count and (count or not start)
            if fits and first + length <= today and all(first <= day <= first + length for day, _ in dead):
                score = sum(first <= day <= first + length for day in kill_days) + sum(
                    tribe == "a" for _, tribe in dead
                )
                own.append((first, first + length, range(start, start + count), score))
        options.append(own)
    accounts = [(one, two) for one, two in product(*options) if 5 <= two[0] - one[1] <= 2.3 * 4 + 2]
    best = max((one[3] + two[3] for one, two in accounts), default=None)
    return [(one[2], two[2]) for one, two in accounts if one[3] + two[3] == best]


def test_the_best_accounts_are_those_that_a_full_search_finds():
    rng, checked = random.Random(1), 0
    for _ in range(60):
        deaths = sorted((rng.randrange(20), rng.choice(["a", ""])) for _ in range(5))
        raids = [RaidToDate(day, rng.randrange(4), {"a"}, 0, 20) for day in (0, 4)]
        kill_days = set(rng.sample(range(20), 2))
        if accounts := every_account(raids, deaths, kill_days, 20):
            checked += 1
            for nth, (index, is_certain) in enumerate(raids_of_deaths(raids, deaths, {"a": kill_days}, 20)):
                places = {next((one for one in (0, 1) if nth in account[one]), None) for account in accounts}
                assert index in (places - {None} or {None})
                assert is_certain == (len(places) == 1 and None not in places)
    assert checked > 30
