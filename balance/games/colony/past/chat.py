"""Reading what `/minecolonies colony raidhistory` prints, copied from the chat or left in a log."""

import gzip
import re
import zlib
from pathlib import Path

from pydantic import ValidationError

from balance.core.errors import InputError
from balance.core.reading import GZIP, decoded, opened
from balance.games.colony.past.table import DAY_TICKS, MAX_ROWS, landing_named
from balance.games.colony.scenario.colony import PastRaid

MAX_LOG_BYTES = 50_000_000
START = "Raid on:"
_LONGEST_MESSAGE = 4000
_FIELDS = {"horde": "Raiders spawned", "losses": "Citizens lost", "modifier": "Difficulty"}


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
    return str(decoded(data, path))


def read_history(text: str, path: Path) -> list[PastRaid]:
    """List the raids that landed, oldest first. A raid that the text prints twice counts once, as last printed."""
    entries: dict[tuple[int, str], dict[str, object]] = {}
    for message in re.sub(r"§.", "", text).split(START)[1:]:
        message = re.sub(r"\\n|\s", " ", message[:_LONGEST_MESSAGE])
        day = re.match(r" *(\d{1,9})\b", message)
        found = {key: re.search(rf"{label}: *(\d+(\.\d+)?)", message) for key, label in _FIELDS.items()}
        if not (day and found["horde"] and found["losses"]):
            raise InputError(
                f"{path}: raid {len(entries) + 1} is cut short: it lacks its day, its raiders or its losses."
            )
        kinds = [landing_named(kind) for kind in re.findall(r"Type: *([\w:]+)", message)]
        entries[int(day[1]), found["horde"][1]] = {key: match[1] for key, match in found.items() if match} | {
            "landings": kinds if kinds or "Spawns:" in message else None
        }
    if len(entries) > MAX_ROWS:
        raise InputError(f"{path} is over the limit of {MAX_ROWS:,} raids.")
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
