"""Why a key cannot matter in a kingdom: its monster or lair never appears, or its system is switched off."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from balance.games.kingdom.scenario.model import Kingdom

_FROM_THE_PARENT = ("hp", "atk", "def", "xp", "gold")  # a split monster's children have none of their own
_NO_SOURCES = ("monsters.", "lairs.", "level.roster")


def idle(scenario: Kingdom, key: str) -> str:
    """Say why no value of `key` would change the runs, or give nothing if one might."""
    table, name, stat = [*key.split(".", 2), "", ""][:3]
    if table in ("ranks", "heroes", "buildings") or stat in ("terrain", "faction", "limit"):
        return ""
    if table == "difficulties" and name != scenario.difficulty:
        return f"the difficulty is {scenario.difficulty}"
    if table == "monsters" and stat in ("danger", "name_ru"):
        return "no rule uses it"
    if table not in ("monsters", "lairs", "skills"):
        return ""

    values = scenario.values()
    lairs, whole, children = _cast(scenario, values)
    if table == "skills":
        casts = (scenario.monsters[one].casts for one in whole | children)
        return "" if any(one and name in one.all_skills for one in casts) else f"no monster here casts {name}"
    bases = {values.get(f"{table}.{row}.based_on") for row in lairs | whole | children}
    if name in bases:
        return ""
    if table == "lairs":
        return "" if name in lairs else f"no {name} can be on the map (map.lairs)"
    if name in whole or (name in children and stat not in _FROM_THE_PARENT):
        return ""
    if name in children:
        return f"{name} appears only when another monster splits, and then takes its stats from the parent's split"
    if not scenario.on_roster(name):
        return f"{name} is not on the roster (level.roster), and nothing else brings it"
    return f"no lair, wave or event brings {name}, and it does not roam here"


def _cast(scenario: Kingdom, values: Mapping[str, Any]) -> tuple[set[str], set[str], set[str]]:
    """List the lairs that may appear, the monsters that may, and those that a split may leave.

    It errs towards too many: whatever any other value names is counted.
    """
    unused = (*_NO_SOURCES, *(() if scenario.events.enabled else ("events.", "random_events.")))
    named = _words(value for key, value in values.items() if not key.startswith(unused))
    lairs = {*scenario.lair_pool(), *(named & scenario.lairs.keys())}
    if scenario.events.enabled:
        lairs |= {"rebel_guild", "dragon_nest"}

    roam = scenario.wilds.enabled or scenario.events.enabled or scenario.pressure.enabled
    whole = named & scenario.monsters.keys()
    whole |= {
        name for name, row in scenario.monsters.items() if roam and row.terrain and scenario.on_roster(name)
    }
    for name in lairs:
        row = scenario.lairs[name]
        whole |= {*scenario.raiders(name), *((row.garrison or row.troops) if scenario.guards.count else ())}
    children = set[str]()
    for _ in scenario.monsters:  # enough rounds for the longest chain of summoners
        rows = [scenario.monsters[name] for name in whole | children]
        whole |= {
            name for row in rows for call in (row.summon, row.last_summon) if call for name in call.monsters
        }
        children |= {row.split.into for row in rows if row.split}
    return lairs, whole, children


def _words(values: Iterable[Any]) -> set[str]:
    return {word for value in values for word in re.findall(r"\w+", str(value))}
