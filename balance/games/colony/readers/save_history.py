"""A saved colony's raids, and what they tell of the land round it."""

from collections import Counter
from typing import Any, get_args

from balance.core.formatting import counted
from balance.games.colony.readers.save_tags import MOD, Raid
from balance.games.colony.scenario.builds import Build
from balance.games.colony.scenario.colony import BY_SHIP, Landing
from balance.scenario.origins import Note

_HOME_BIOMES = {"egyptian": "desert", "amazon": "jungle", "norsemen": "taiga"}
_HOME_SHARE = 0.75  # of landings; at home a tribe makes 98 % or more, and elsewhere a third at most


def landed_raids(entries: list[Raid]) -> list[dict[str, Any]]:
    """List the raids as entries of `colony.history`. The mod also records those for which nobody came."""
    raids, empty = [], 0
    for entry in entries:
        if entry.landings == []:
            empty += 1
            continue
        kinds = [landing.kind.removeprefix(MOD).removesuffix("_raid") for landing in entry.landings or ()]
        landings = [kind if kind in get_args(Landing) else "other" for kind in kinds]
        facts = {"modifier": round(entry.modifier, 2), "landings": landings, "empty_before": empty}
        raids.append(entry.model_dump() | facts)
        empty = 0
    return raids


def land_values(raids: list[dict[str, Any]], build: Build) -> tuple[dict[str, Any], Note]:
    """Estimate the coast and the biome from the landings on record, and say how."""
    kinds = Counter(kind for raid in raids for kind in raid["landings"])
    total, by_ship = kinds.total(), sum(kinds[kind] for kind in BY_SHIP)
    if not total:
        text = "no landing is on record, so the colony is taken as inland, in an ordinary biome."
        return {}, Note(
            f"{text} Set world.coast or world.biome if it is not.", ("world.coast", "world.biome")
        )

    values: dict[str, Any] = {"world.coast": round(by_ship / total, 3), "world.biome": _biome(kinds, build)}
    if kinds["drowned_pirate"]:
        # Of the drowned, those whom the rule for open water does not explain came from under it.
        lock = build.rules["surface_lock"]
        values["world.submerged"] = round(max(0, (kinds["drowned_pirate"] / by_ship - lock) / (1 - lock)), 3)
    biome = values["world.biome"].replace("other", "ordinary")
    return values, Note(
        f"{by_ship} of the {counted(total, 'landing')} on record came from the sea, which is taken as the coast's "
        f"share, and the tribes suggest that the biome is {biome}. Set world.coast or world.biome if you know better.",
        ("world.coast",),
    )


def _biome(kinds: Counter[str], build: Build) -> str:
    on_foot = kinds["barbarian"] + sum(kinds[tribe] for tribe in _HOME_BIOMES)
    if kinds["norsemen_ship"] > kinds["pirate"] and not kinds["barbarian"]:
        return "taiga"
    for tribe, biome in _HOME_BIOMES.items():
        least = 3 if tribe == "norsemen" and build.rules["norse_share"] else 1
        if kinds[tribe] >= max(least, _HOME_SHARE * on_foot):
            return biome
    return "other"
