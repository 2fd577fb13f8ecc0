"""Parsing the short sentences in which build orders, conditions and a level's lists are written."""

import re
from dataclasses import dataclass
from typing import Literal, get_args

from balance.core.errors import brief, suggest
from balance.games.kingdom.rules.limits import MAX_CONDITIONS
from balance.scenario.validation import Conflict

Spot = tuple[float, float]
Quantity = Literal[
    "minute", "minutes_left", "gold", "taxes", "heroes", "hero_level", "buildings", "castle_level", "heroes_lost",
    "buildings_lost", "lairs_razed", "monsters_slain", "chests_opened", "caravan_trips", "caravans_lost",
    "bounties_posted", "bounties_paid", "spells_cast", "raids", "waves", "waves_cleared",
    "sites", "buildings_damaged", "built", "heroes_geared", "seen",
]  # fmt: skip
QUANTITIES: tuple[str, ...] = get_args(Quantity)

_NUMBER = r"\d{1,7}(?:\.\d+)?"
_STEP = re.compile(
    r"(?:(?P<verb>upgrade|research) +)?(?P<name>\w+)"
    r"(?: +level +(?P<level>\d{1,3}))?"
    rf"(?: +at +(?P<spot>[-+]?{_NUMBER} *, *[-+]?{_NUMBER})| +beside +(?P<beside>\w+))?"
    rf"(?: +for +(?P<gold>{_NUMBER}))?"
    r"(?P<known> +known)?"
    r"(?: +(?P<conditions>(?:when|unless) .*))?"
)
_BUILDING = "`NAME`, `NAME at X,Y`, `NAME beside NAME`, `upgrade NAME`, `research NAME`"
# For each list: the parts that an item may have, and how to write one.
_FORMS = {
    "build": (
        {"verb", "spot", "beside", "gold", "conditions"},
        f"{_BUILDING}, `road`, `bounty for GOLD`, or `explore`, `warn` or `scout` with `at X,Y`, "
        "and then perhaps `when CONDITION VALUE`",
    ),
    "town": ({"verb", "spot", "beside"}, f"{_BUILDING} or `road`"),
    "monsters": ({"spot"}, "`NAME at X,Y`"),
    "lairs": ({"spot", "known"}, "`NAME at X,Y`, and then `known` if it is on the player's map"),
    "heroes": ({"spot", "level"}, "`CLASS`, and then perhaps `level N` and `at X,Y`"),
    "chests": ({"spot", "gold"}, "`chest at X,Y`, and then perhaps `for GOLD`"),
}


@dataclass(frozen=True)
class Condition:
    """Holds while `quantity` is at least `least`, or while it is not if `negated`.

    `seen` and `built` count one kind of thing, whose id (or `any`) is the `subject`.
    """

    quantity: str
    least: float = 1
    subject: str = "any"
    negated: bool = False


@dataclass(frozen=True)
class Step:
    """One item of a build order or of a level's list. It waits until all its `conditions` hold."""

    name: str
    verb: str | None = None
    level: int = 1
    spot: Spot | None = None
    beside: str | None = None
    gold: float | None = None
    known: bool = False
    conditions: tuple[Condition, ...] = ()


def read_step(text: str, key: str) -> Step:
    """Parse one item of the list at `key`."""
    allowed, advice = _FORMS[key.rpartition(".")[2]]
    match = _STEP.fullmatch(text.strip().lower())
    parts = {name: part for name, part in match.groupdict().items() if part} if match else {}
    if (
        not parts
        or parts.keys() - allowed - {"name"}
        or ("verb" in parts and parts.keys() & {"spot", "beside"})
    ):
        raise Conflict(f"{key}: cannot read {brief(text)}. Write {advice}.", key)
    east, _, north = parts.get("spot", "").partition(",")
    return Step(
        name=parts["name"],
        verb=parts.get("verb"),
        level=int(parts.get("level", 1)),
        spot=(float(east), float(north)) if east else None,
        beside=parts.get("beside"),
        gold=float(parts["gold"]) if "gold" in parts else None,
        known="known" in parts,
        conditions=read_conditions(parts.get("conditions", ""), key),
    )


def read_conditions(text: str, key: str) -> tuple[Condition, ...]:
    """Parse conditions such as `when gold 500 and heroes 6 unless minute 10`. The first `when` is optional."""
    words = text.lower().split()
    if words and words[0] not in ("when", "unless"):
        words.insert(0, "when")
    if len(words) % 3 or not set(words[::3]) <= {"when", "and", "unless"}:
        advice = "Write `CONDITION VALUE`, such as `gold 500`, and join several with `and` or `unless`."
        raise Conflict(f"{key}: cannot read {brief(text)}. {advice}", key)
    if len(words) > 3 * MAX_CONDITIONS:
        raise Conflict(f"{key}: {brief(text)} has more than {MAX_CONDITIONS} conditions.", key)
    joins = words[::3]
    if "unless" in joins and "and" in joins[joins.index("unless") :]:
        raise Conflict(f"{key}: `and` after `unless` is ambiguous in {brief(text)}. Put `unless` last.", key)
    return tuple(_condition(key, *words[start : start + 3]) for start in range(0, len(words), 3))


def _condition(key: str, join: str, quantity: str, value: str) -> Condition:
    if quantity not in QUANTITIES:
        raise Conflict(f"{key}: unknown condition {brief(quantity)}. {suggest(quantity, QUANTITIES)}", key)
    if quantity in ("seen", "built"):
        return Condition(quantity, subject=value, negated=join == "unless")
    if not re.fullmatch(_NUMBER, value):
        raise Conflict(f"{key}: `{join} {quantity}` needs a number, not {brief(value)}.", key)
    return Condition(quantity, float(value), negated=join == "unless")
