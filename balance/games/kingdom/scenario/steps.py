"""The short sentences in which build orders and a level's lists are written."""

import re
from dataclasses import dataclass
from typing import Literal, get_args

from balance.core.errors import brief, suggest
from balance.scenario.validation import Conflict

Spot = tuple[float, float]
Trigger = Literal["minute", "gold", "heroes", "heroes_lost", "buildings_lost", "lairs_razed", "seen"]
TRIGGERS: tuple[str, ...] = get_args(Trigger)

_NUMBER = r"\d{1,7}(?:\.\d+)?"
_STEP = re.compile(
    r"(?:(?P<verb>upgrade|research) +)?(?P<name>\w+)"
    r"(?: +level +(?P<level>\d{1,3}))?"
    rf"(?: +at +(?P<spot>[-+]?{_NUMBER} *, *[-+]?{_NUMBER}))?"
    rf"(?: +for +(?P<gold>{_NUMBER}))?"
    r"(?P<known> +known)?"
    r"(?: +when +(?P<trigger>\w+) +(?P<value>[\w.]{1,40}))?"
)
_BUILDING = "`NAME`, `NAME at X,Y`, `upgrade NAME`, `research NAME`"
# For each list: the parts that an item may have, and how to write one.
_FORMS = {
    "build": (
        {"verb", "spot", "gold", "trigger", "value"},
        f"{_BUILDING}, `road`, `bounty for GOLD`, or `explore`, `warn` or `scout` with `at X,Y`, "
        "and then perhaps `when CONDITION VALUE`",
    ),
    "town": ({"verb", "spot"}, f"{_BUILDING} or `road`"),
    "monsters": ({"spot"}, "`NAME at X,Y`"),
    "lairs": ({"spot", "known"}, "`NAME at X,Y`, and then `known` if it is on the player's map"),
    "heroes": ({"spot", "level"}, "`CLASS`, and then perhaps `level N` and `at X,Y`"),
    "chests": ({"spot", "gold"}, "`chest at X,Y`, and then perhaps `for GOLD`"),
}


@dataclass(frozen=True)
class Step:
    """One item of a list. It waits until `trigger` reaches `value`, which for `seen` is a lair's id or `any`."""

    name: str
    verb: str | None = None
    level: int = 1
    spot: Spot | None = None
    gold: float | None = None
    known: bool = False
    trigger: str | None = None
    value: str = ""


def read_step(text: str, key: str) -> Step:
    """Read one item of the list at `key`."""
    allowed, advice = _FORMS[key.rpartition(".")[2]]
    match = _STEP.fullmatch(text.strip().lower())
    parts = {name: part for name, part in match.groupdict().items() if part} if match else {}
    if not parts or parts.keys() - allowed - {"name"} or {"verb", "spot"} <= parts.keys():
        raise Conflict(f"{key}: cannot read {brief(text)}. Write {advice}.", key)
    trigger, value = parts.get("trigger"), parts.get("value", "")
    if trigger and trigger not in TRIGGERS:
        raise Conflict(f"{key}: unknown condition {brief(trigger)}. {suggest(trigger, TRIGGERS)}", key)
    if trigger not in (None, "seen") and not re.fullmatch(_NUMBER, value):
        raise Conflict(f"{key}: `when {trigger}` needs a number, not {brief(value)}.", key)
    east, _, north = parts.get("spot", "").partition(",")
    return Step(
        name=parts["name"],
        verb=parts.get("verb"),
        level=int(parts.get("level", 1)),
        spot=(float(east), float(north)) if east else None,
        gold=float(parts["gold"]) if "gold" in parts else None,
        known="known" in parts,
        trigger=trigger,
        value=value,
    )
