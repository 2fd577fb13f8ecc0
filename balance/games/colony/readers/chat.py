"""Reading what `/minecolonies colony raidhistory` prints, copied from the chat or left in a log."""

import gzip
import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from balance.core.errors import InputError
from balance.core.formatting import listed
from balance.core.reading import GZIP, decoded, opened
from balance.games.colony.calibration.record import DAY_TICKS
from balance.games.colony.readers.raid_table import MAX_ROWS, landing_named
from balance.games.colony.scenario.colony import PastRaid

MAX_LOG_BYTES = 50_000_000
START = "Raid on:"
_LONGEST_MESSAGE = 4000
_MAX_HISTORIES = 200
_FIELDS = {
    "horde": ("Raiders spawned", r"\d{1,9}"),
    "losses": ("Citizens lost", r"\d{1,9}"),
    "modifier": ("Difficulty", r"\d{1,9}(?:[.,]\d+)?"),
}
_LINE_END = re.compile(r"\\n|\\r|\r\n?|\n")  # a client's log spells out the line ends within a message
_LOG_PREFIX = re.compile(r"\s*(?:\[[^\]]*\]:? ?)*")
_LABEL = re.compile(r"(?:Raiders \w+|Citizens lost|Difficulty|Spawns|Type):|$")
_PLAYERS_REMARK = re.compile(r"<[^<>]+> ")
_CLOCK = re.compile(r"(\d\d):(\d\d):(\d\d)")
_PRINTING_SECONDS = 2  # the messages of one command are logged within this of each other

History = dict[tuple[int, int], dict[str, Any]]
"""The fields of a colony's raids, by day and number of raiders."""


def read_log(path: Path) -> str:
    """Read a text, or a log that the game has packed as `.log.gz`."""
    with opened(path) as file:
        try:
            if file.peek(len(GZIP)).startswith(GZIP):
                data = gzip.GzipFile(fileobj=file).read(MAX_LOG_BYTES + 1)
            else:
                data = file.read(MAX_LOG_BYTES + 1)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise InputError(f"{path} is damaged or cut short.") from None
    if len(data) > MAX_LOG_BYTES:
        raise InputError(
            f"{path} is over the limit of {MAX_LOG_BYTES // 10**6} MB. Copy out the command's lines."
        )
    return decoded(data, path)[0]


def read_history(text: str, path: Path, saved: Sequence[PastRaid] = ()) -> list[PastRaid]:
    """List the raids that landed, oldest first. A raid that the text prints twice counts once, as last printed.

    The command does not name its colony. Of several colonies' histories, the one that shares a raid with
    `saved` is read.
    """
    histories: list[History] = []
    for listing in _listings(re.sub(r"§.", "", text), path):
        if len(histories) > _MAX_HISTORIES:
            raise InputError(
                f"{path} is over the limit of {_MAX_HISTORIES} histories. Copy out the lines of one."
            )
        same = [one for one in histories if not listing.keys().isdisjoint(one)]
        histories = [one for one in histories if listing.keys().isdisjoint(one)]
        histories.append({key: fields for one in (*same, listing) for key, fields in one.items()})
    known = {(raid.tick // DAY_TICKS, raid.horde) for raid in saved}
    histories = [one for one in histories if not known.isdisjoint(one)] or histories
    if len(histories) > 1:
        spans = [f"days {min(one)[0]} to {max(one)[0]}" for one in histories[:5]]
        raise InputError(
            f"{path} holds {len(histories)} histories that share no raid ({listed(spans)}), so they may be of "
            "different colonies. Copy out the lines of one, or name its save with --scenario and --colony."
        )
    entries = histories[0] if histories else {}
    raids, empty = [], 0
    for (day_number, _), entry in sorted(entries.items(), key=lambda one: one[0][0]):
        if entry["landings"] == []:
            empty += 1
            continue
        facts = {"tick": day_number * DAY_TICKS, "landings": entry["landings"] or (), "empty_before": empty}
        try:
            raids.append(PastRaid.model_validate(entry | facts))
        except ValidationError:
            raise InputError(
                f"{path}: the raid on day {day_number} has a figure that the mod cannot print."
            ) from None
        empty = 0
    return raids


def _listings(text: str, path: Path) -> Iterator[History]:
    """Split a log into the outputs of single commands, each of which lists a history at once and in order."""
    listing: History = {}
    days: list[int] = []
    logged = None
    for before, message in pairwise(text.split(START)):
        line_start = before[-_LONGEST_MESSAGE:].rpartition("\n")[2]
        day = re.match(r" *(\d{1,9})\b", message)
        if _PLAYERS_REMARK.search(line_start) or not (day or "ago:" in line_start):
            continue
        if not (day and (fields := _fields(message))):
            raise InputError(
                f"{path}: raid {len(listing) + 1} is cut short: it lacks its day, its raiders or its losses."
            )
        key, now = (int(day[1]), int(fields["horde"])), _seconds(line_start)
        turns_back = bool(days) and (key[0] - days[-1]) * (days[-1] - days[0]) < 0
        is_later = now is not None and logged is not None and (now - logged) % 86_400 > _PRINTING_SECONDS
        if listing and (key in listing or turns_back or is_later or "raidhistory" in before):
            yield listing
            listing, days = {}, []
        listing[key], logged = fields, now
        days.append(key[0])
        if len(listing) > MAX_ROWS:
            raise InputError(f"{path} is over the limit of {MAX_ROWS:,} raids.")
    if listing:
        yield listing


def _fields(message: str) -> dict[str, Any]:
    """Read one raid's figures from the labelled lines after its day. Give none if any that is needed is missing."""
    first, *rest = _LINE_END.split(message[:_LONGEST_MESSAGE])
    own = " ".join([first, *takewhile(_LABEL.match, (_LOG_PREFIX.sub("", line, 1) for line in rest))])
    found = {key: re.search(rf"{label}:\s*({number})", own) for key, (label, number) in _FIELDS.items()}
    if not (found["horde"] and found["losses"]):
        return {}
    kinds = [landing_named(kind) for kind in re.findall(r"Type:\s*([\w:]+)", own)]
    figures = {key: match[1].replace(",", ".") for key, match in found.items() if match}
    return figures | {"landings": kinds if kinds or "Spawns:" in own else None}


def _seconds(line: str) -> int | None:
    """Give the time of day at which a line was logged."""
    clock = _CLOCK.search(line)
    return 3600 * int(clock[1]) + 60 * int(clock[2]) + int(clock[3]) if clock else None
