"""The scenarios of the table that shows risk by number of guards and by gear."""

import math
from typing import Any

from balance.core.formatting import counted
from balance.game import Choices
from balance.games.colony.engine.pack import shared_out
from balance.games.colony.forecast.exact import forecast
from balance.games.colony.scenario.colony import JOB_KEYS
from balance.games.colony.scenario.model import ColonyScenario
from balance.games.colony.studies.outlook import NEXT_RAIDS
from balance.scenario.model import provenance

_KITS = (("leather", "stone"), ("chain", "iron"), ("iron", "diamond"), ("diamond", "netherite"))
_MULTIPLES = (0.5, 1, 1.5, 2)
_LONGEST_GAP = 100


def guard_choices(scenario: ColonyScenario) -> Choices:
    """Offer half to twice the colony's guards, in each kit. With few guards, a fifth of its citizens is the base."""
    colony, nights = scenario.colony, _horizon(scenario)
    usual = max(colony.guards, math.ceil(colony.citizens / 5), 2)
    most = max(colony.adults, _room(scenario) - colony.children)
    counts = sorted({colony.guards, *(min(most, math.ceil(usual * multiple)) for multiple in _MULTIPLES)})
    kits = {"Today's gear": dict[str, Any]()} | {
        f"{armour.capitalize()}, {sword}": {"guards.refit": {"armour": armour, "sword": sword, "bows": True}}
        for armour, sword in _KITS
    }
    fixed = {"nights": nights, "growth.nights": 0, "growth.to_citizens": None}
    return Choices(
        "How many guards, and in what gear?",
        "Guards",
        {
            (f"{count}{' (now)' * (count == colony.guards)}", name): fixed | _garrison(scenario, count) | kit
            for count in counts
            for name, kit in kits.items()
        },
        "no_heavy_loss == 0",
        f"The risk of a heavy loss in the next {counted(nights, 'night')}",
        [
            "Each column names every guard's armour, and then their swords. Those four kits need huts of levels 1, 2, "
            "3 and 4, and replace any enchantments. Added guards are newcomers while there is room, in today's mix "
            "of jobs and with the colony's usual skill, and they raise the raid level.",
            "The risks come from our model of the fight, not from the mod's rules.",
        ],
        (f"{colony.guards} (now)", "Today's gear"),
    )


def _horizon(scenario: ColonyScenario) -> int:
    """Cover about the next three raids, unless the user has set a horizon."""
    if (origin := provenance(scenario).origins.get("nights")) and origin.is_users:
        return scenario.nights
    gaps = forecast(scenario).gap_summary["mean"].fillna(_LONGEST_GAP).clip(upper=_LONGEST_GAP)
    return math.ceil(float(gaps["next"] + (NEXT_RAIDS - 0.5) * gaps["ordinary"]))


def _room(scenario: ColonyScenario) -> int:
    return max(scenario.colony.citizens, min(scenario.colony.research_limit, scenario.server.max_citizens))


def _garrison(scenario: ColonyScenario, count: int) -> dict[str, Any]:
    """Change the number of guards. Each has a bed, and civilians fill the posts for which there is no newcomer."""
    colony, added = scenario.colony, count - scenario.colony.guards
    mix = colony.guards_by_job if colony.guards else [1, 1] + [0] * (len(JOB_KEYS) - 2)
    by_job = shared_out([share * count / sum(mix) for share in mix], count)
    return {f"colony.{key}": one for key, one in zip(JOB_KEYS, by_job, strict=True)} | {
        "colony.citizens": min(_room(scenario), colony.citizens + added),
        "colony.beds": colony.beds and max(0, colony.beds + added),
    }
