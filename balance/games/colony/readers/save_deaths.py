"""A saved colony's deaths, joined from its live file and its backups, and its players' kills."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from balance.core.formatting import counted, percent
from balance.games.colony.calibration.death_rate import USUAL_DEATH_RATE, death_rate
from balance.games.colony.calibration.raid_dates import RaidToDate, raids_of_deaths
from balance.games.colony.calibration.record import DAY_TICKS
from balance.games.colony.readers.death_causes import Cause, classify
from balance.games.colony.readers.packs import read_json
from balance.games.colony.readers.save_history import landed_raids
from balance.games.colony.readers.save_tags import KILLED, MOD, Records, SavedColony
from balance.games.colony.readers.world import Save
from balance.games.colony.rules.horde import foot_ranks
from balance.games.colony.scenario.colony import BY_SHIP, MAX_DAY, MAX_DEATHS, PastDeath
from balance.scenario.origins import Note

_RATE = "colony.death_rate"
_LANDING_TRIBES = {"norsemen_ship": "norsemen", "drowned_pirate": "drowned"}


def death_values(save: Save, colony: SavedColony) -> tuple[dict[str, Any], list[Note]]:
    """Give a colony's deaths on record and its rate of deaths outside raids, with warnings on what is missing."""
    live, notes = colony.records, list[Note]()
    deaths, days = list[PastDeath](), 0
    if live and (live.stats or live.deaths):
        today = min(MAX_DAY, max([0, colony.day or 0, *_death_days(live)]))
        copies, failures = ([], 0) if live.stats and not (live.deaths or _death_days(live)) else save.backups
        backups = [copy for copy in copies if copy.is_copy_of(live)]
        deaths = _in_raids(_joined(live, backups), colony, live, backups, today)
        days = max(
            0, today - max(0, min((one.day for stat in live.stats for one in stat.days), default=today))
        )
        if failures:
            notes.append(
                Note(f"{counted(failures, 'backup')} could not be read, so causes of death may be missing.")
            )
    rate = death_rate(deaths, days, len(colony.citizens))
    if rate is None:
        text = f"the save's record of deaths is short or damaged, so the usual rate outside raids is used. Set {_RATE}"
        notes.append(Note(f"{text} if yours differs from {USUAL_DEATH_RATE} a citizen a day.", (_RATE,)))
    return {
        "colony.deaths": [death.model_dump() for death in deaths],
        "colony.days_on_record": days,
        _RATE: USUAL_DEATH_RATE if rate is None else rate.estimate,
    }, notes


def _death_days(copy: Records) -> list[int]:
    """List the day of every death that a copy's statistics count, oldest first."""
    counts = sorted((one.day, one.quantity) for stat in copy.stats if stat.id == "death" for one in stat.days)
    days = (min(MAX_DAY, max(0, day)) for day, quantity in counts for _ in range(quantity))
    return list(islice(days, 100 * MAX_DEATHS))


def _joined(live: Records, backups: Sequence[Records]) -> list[tuple[int | None, Cause]]:
    """List each death once, with its day.

    The statistics count every death, and a log keeps only the latest. So a copy that counts D deaths and logs k
    gives the causes of deaths D - k + 1 to D. Deaths from before the statistics are told apart by their entries.
    """
    days, causes, seen = _death_days(live), dict[int, Cause](), set[int]()
    older: dict[int, tuple[int | None, Cause]] = {}
    for copy in (live, *backups):
        own, logged = _death_days(copy), copy.deaths
        # After a rollback, a backup's later deaths never happened.
        shared = next(
            (nth for nth, pair in enumerate(zip(own, days, strict=False)) if pair[0] != pair[1]), len(days)
        )
        for number, event in enumerate(logged, len(own) - len(logged)):
            if 0 <= number < shared:
                causes.setdefault(number, event.cause)
                seen.add(event.identity)
    for copy in (*backups, live):
        for event in copy.deaths[: max(0, len(copy.deaths) - len(_death_days(copy)))]:
            if event.identity not in seen:
                older[event.identity] = (
                    None if event.day is None else min(MAX_DAY, max(0, event.day)),
                    event.cause,
                )
    return [*older.values(), *((day, causes.get(number, Cause())) for number, day in enumerate(days))][
        -MAX_DEATHS:
    ]


def _in_raids(
    deaths: Sequence[tuple[int | None, Cause]],
    colony: SavedColony,
    live: Records,
    backups: Sequence[Records],
    today: int,
) -> list[PastDeath]:
    """Add to each death the raid that it fell in, as far as the records settle that."""
    found = [{"day": day, **cause._asdict()} for day, cause in deaths]
    dated = sorted((day, nth) for nth, (day, _) in enumerate(deaths) if day is not None and day <= today)
    if colony.history is not None and dated:
        numbers, raids = _raids_to_date(colony, _own_past(live, backups), today)
        killers = [(day, deaths[nth][1].attacker * (deaths[nth][1].cause == "raider")) for day, nth in dated]
        placed = raids_of_deaths(raids, killers, _kill_days(live), today)
        for (_, nth), (index, is_certain) in zip(dated, placed, strict=True):
            verdict = "no" if index is None else "yes" if is_certain else "maybe"
            found[nth] |= {"raid": None if index is None else numbers[index], "in_raid": verdict}
    return [PastDeath.model_validate(death) for death in found]


def _own_past(live: Records, backups: Sequence[Records]) -> list[Records]:
    """Keep the backups whose deaths are all among the live colony's, and so are from its own past."""
    days = _death_days(live)
    return [copy for copy in backups if (own := _death_days(copy)) == days[: len(own)]]


def _raids_to_date(
    colony: SavedColony, backups: Sequence[Records], today: int
) -> tuple[list[int], list[RaidToDate]]:
    """List the raids that landed, and their places in the history. Each lies between the backups around it."""
    history = colony.history or []
    ticks = [raid.tick for raid in history]
    known = [
        (len(copy.history), copy.day)
        for copy in backups
        if copy.history is not None and copy.day is not None and 0 <= copy.day <= today
        if [raid.tick for raid in copy.history] == ticks[: len(copy.history)]
    ]
    numbers, raids = [0], []
    for raid in landed_raids(history):
        numbers.append(numbers[-1] + raid["empty_before"] + 1)
        latest = min((day for count, day in known if count >= numbers[-1]), default=today)
        earliest = max((day for count, day in known if count < numbers[-1]), default=0)
        tribes = {_LANDING_TRIBES.get(kind, kind) for kind in raid["landings"]}
        raids.append(
            RaidToDate(raid["tick"] / DAY_TICKS, raid["losses"], tribes, min(earliest, latest), latest)
        )
    return numbers[1:], raids


def _tribe_of(mob: str) -> str:
    """Give the tribe of one of the mod's raiders, by its id, such as `archerpirate`. Other mobs have none."""
    found = classify(f"death.attack.{mob}") if re.fullmatch(r"[a-z]+", mob) else Cause()
    return found.attacker if found.cause == "raider" else ""


def _kill_days(copy: Records) -> dict[str, set[int]]:
    days = defaultdict[str, set[int]](set)
    for stat in (stat for hut in copy.huts for stat in hut.stats):
        if tribe := _tribe_of(stat.id.removeprefix(KILLED)):
            days[tribe].update(one.day for one in stat.days if one.quantity > 0)
    return days


def kill_values(save: Save) -> tuple[dict[str, Any], list[Note]]:
    """Work out the players' share of the raiders who came on foot, over all the world's colonies.

    A tribe that also came by ship is left out, since a ship's waves have no size on record.
    """
    came, sailed = Counter[str](), set[str]()
    for raid in (raid for colony in save.colonies for raid in landed_raids(colony.history or [])):
        for kind in raid["landings"]:
            if kind in (*BY_SHIP, "other"):
                sailed.add(_LANDING_TRIBES.get(kind, kind))
            else:
                came[kind] += sum(foot_ranks(-(-max(0, raid["horde"]) // len(raid["landings"]))))
    raiders = sum(count for tribe, count in came.items() if tribe not in sailed)
    paths = list(save.world.glob("stats/*.json")) if raiders and save.world else []
    players = [kills for kills in map(_player_kills, paths) if kills is not None]
    # The files are named for players' ids, so no message names one.
    text = (
        f"{counted(len(paths) - len(players), 'file')} in stats/ could not be read, so kills may be missing."
    )
    notes = [Note(text)] * (len(players) < len(paths))
    if not players:
        return {}, notes
    kills = sum(count for own in players for tribe, count in own.items() if tribe in came.keys() - sailed)
    share = min(1.0, kills / raiders)
    text = (
        f"by their statistics, players killed {kills:,} of the {raiders:,} raiders who came on foot "
        f"({percent(share, 0)}), from which players.effort is estimated. Set players.effort to fix it."
    )
    return {"players.kill_share": share}, [*notes, Note(text, ("players.effort", "players.kill_share"))]


def _player_kills(path: Path) -> Counter[str] | None:
    """Count one player's kills by tribe, or give None if the file is unusable."""
    kills = Counter[str]()
    try:
        for mob, count in read_json(path)["stats"].get("minecraft:killed", {}).items():
            if mob.startswith(MOD):
                kills[_tribe_of(mob.removeprefix(MOD))] += min(2**31, max(0, int(count)))
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
        return None
    return kills
