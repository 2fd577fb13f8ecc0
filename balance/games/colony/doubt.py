"""How sure a result is: its range across plausible colonies, and what a save's history and players change."""

import math
from functools import lru_cache

import pandas as pd

from balance.core.formatting import counted, figures, percent
from balance.document.blocks import Block, Finding, Section, Table
from balance.games.colony.analysis import scenario_of
from balance.games.colony.past.battles import exposure_weights
from balance.games.colony.past.report import NO_DATA_ON, placing
from balance.games.colony.scenario.model import ColonyScenario
from balance.runner.result import Result, estimate_of, estimate_text, metric_named
from balance.runner.workers import Workers
from balance.scenario.origins import DEFAULT, Origin
from balance.studies.space import evaluate

LEAST_RUNS, OTHER_RUNS = 100, 1000
_METRICS = {
    "survival": "Never routed",
    "no_heavy_loss": "No heavy loss",
    "mean_loss_share": "Losses per raid",
}
_IDLE, _BEFORE = "With the players idle", "Before its history narrows it"


@lru_cache(maxsize=1)
def _by_exposure(result: Result) -> pd.DataFrame:
    runs = next(result.chunks("runs"))
    return runs.sort_values("exposure_rank") if "exposure_rank" in runs else runs.head(0)


def across_colonies(result: Result, name: str) -> tuple[float, float] | None:
    """Find a metric's mean in the safest tenth of the colonies played, and in the most exposed tenth."""
    battle, runs = scenario_of(result).battle, _by_exposure(result)
    varies = battle.fixed_losses is None and battle.exposure_rank is None and battle.colony_spread > 0
    if not varies or len(runs) < LEAST_RUNS:
        return None
    values = runs[metric_named(result.game, name).column].astype(float)
    safest, exposed = values.head(len(runs) // 10).mean(), values.tail(len(runs) // 10).mean()
    return (safest, exposed) if math.isfinite(safest + exposed) else None


def headline(result: Result, name: str) -> tuple[str, str]:
    """Word a metric, to the digits that its range across colonies supports, and then that range as a sentence."""
    ends, metric = across_colonies(result, name), metric_named(result.game, name)
    if ends is None:
        return estimate_text(result, name), ""
    estimate, low, high = estimate_of(result, metric)
    width = max(max(high, *ends) - min(low, *ends), 0.4 * estimate)  # the last keeps it to two digits
    middle, safest, exposed = (figures(value, 0, width, metric.unit, 2)[0] for value in (estimate, *ends))
    sampled = figures(estimate, low, high, metric.unit, 2)[1]
    spread = f"That is {safest} for the safest tenth of plausible colonies and {exposed} for the most exposed tenth"
    if safest == exposed:
        spread = "That holds from the safest tenth of plausible colonies to the most exposed tenth"
    return f"about {middle}", f" {spread}; the sampling error spans {sampled}."


@lru_cache(maxsize=1)
def _other_cases(result: Result) -> dict[str, Result]:
    """Play a save without its history, and with its players idle, on the result's first runs."""
    scenario, changes = scenario_of(result), {}
    if result.ruleset != result.game.ruleset or scenario.battle.fixed_losses is not None:
        return {}
    if _is_narrowed(scenario):
        changes[_BEFORE] = {"battle.use_history": False}
    if scenario.players.fight and scenario.origins.get("players.fight", DEFAULT).kind == "saved":
        changes[_IDLE] = {"players.fight": False}
    if not changes:
        return {}
    cases = [scenario.changed(values, Origin("report", "saved")) for values in changes.values()]
    with Workers(1, progress=False) as workers:
        played = evaluate(cases, min(result.count, OTHER_RUNS), result.seed, workers, "", quiet=True)
    return dict(zip(changes, played, strict=True))


def _is_narrowed(scenario: ColonyScenario) -> bool:
    return (
        bool(scenario.colony.history)
        and scenario.battle.use_history
        and scenario.battle.exposure_rank is None
    )


def doubt_findings(result: Result) -> list[Finding]:
    scenario = scenario_of(result)
    if scenario.battle.fixed_losses is not None or result.ruleset != result.game.ruleset:
        return []
    texts = [
        f"{case}: {headline(other, 'survival')[0]} are never routed, and a raid costs "
        f"{headline(other, 'mean_loss_share')[0]} of capacity."
        for case, other in _other_cases(result).items()
    ]
    stretches = {
        "routs": result.summary().loc["survival", "estimate"] < 1,
        "idle players": not (scenario.players.fight and scenario.players.count)
        or _IDLE in _other_cases(result),
        "such hordes": scenario.server.max_raiders > 80
        and result.summary().loc["mean_horde", "estimate"] > 60,
    }
    beyond = " and ".join(what for what, holds in stretches.items() if holds)
    texts.append(
        NO_DATA_ON + f" What is said here of {beyond} rests on the model's mechanisms alone." * bool(beyond)
    )
    return [Finding(text, "model") for text in texts]


def doubt_sections(result: Result) -> list[Section]:
    scenario, others = scenario_of(result), _other_cases(result)
    if not others and across_colonies(result, "survival") is None:
        return []
    blocks: list[Block] = [
        "Colonies with the same guards differ in what no save records: terrain, walls, and how their players play. "
        "Each run is one such colony, with an exposure drawn from the spread that fits real raids. "
        "More runs shrink the sampling error, but not the range between colonies. That range leaves out the doubt "
        "in the fitted values themselves, which balance sensitivity and compare --robust show."
    ]
    played = "As played"
    if _BEFORE in others:
        blocks.append(placing(exposure_weights(scenario)))
        played = f"After its {counted(len(scenario.colony.history), 'raid')} on record"
    cases = {**{name: one for name, one in others.items() if name == _BEFORE}, played: result, **others}
    rows = [
        [
            case,
            label,
            estimate_text(one, name),
            *(
                percent(end, int(name == "mean_loss_share"))
                for end in across_colonies(one, name) or (math.nan,) * 2
            ),
        ]
        for name, label in _METRICS.items()
        for case, one in cases.items()
    ]
    blocks.append(
        Table(["Case", "Metric", "Mean (sampling error)", "Safest tenth", "Most exposed tenth"], rows)
    )
    return [Section("How sure this is", blocks, "model")]
