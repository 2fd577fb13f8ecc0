"""The colony game as shared code sees it."""

from pathlib import Path

from balance.contract import SHARE, Game, Metric, Quantity
from balance.games.colony.engine.campaign import QUANTITIES
from balance.games.colony.forecast import forecast
from balance.games.colony.replay import replay
from balance.games.colony.rules.calendar import HIGHEST_STEP, LOWEST_STEP
from balance.games.colony.scenario.parameters import ColonyScenario
from balance.games.colony.simulation import most_raids, simulate

METRICS = (
    Metric("survival", "share", "Colonies never routed", bounds=SHARE, binary=True, stored_as="survived"),
    Metric("no_heavy_loss", "share", "Colonies never heavily hit", bounds=SHARE, binary=True),
    Metric("raids", "raids", "Raids a colony", "mixed"),
    Metric("mean_gap", "nights", "Nights between raids", "mixed"),
    Metric("mean_horde", "raiders", "Raiders announced a raid", "mixed"),
    Metric("cap_share", "share", "Raids at the cap", "mixed", SHARE),
    Metric("final_step", "step", "Difficulty step at the end", bounds=(LOWEST_STEP, HIGHEST_STEP)),
    Metric("mean_loss_share", "share", "Weighted losses a raid, of capacity", bounds=SHARE),
    Metric("heavy_loss_share", "share", "Raids with heavy losses", bounds=SHARE),
    Metric("guards_lost", "guards", "Guards killed in all"),
    Metric("civilians_lost", "civilians", "Civilians killed in all"),
    Metric("tomes", "tomes", "Ancient tomes dropped in all"),
    Metric("weapons", "weapons", "Weapons dropped in all"),
    Metric("false_alarms", "nights", "Tome warnings with no raid", "mixed"),
)
_QUANTITIES = {
    "survival": ("Never routed", True),
    "no_heavy_loss": ("No heavy loss yet", True),
    "raid_level": ("Raid level", False),
    "step": ("Difficulty step", False),
    "citizens": ("Citizens", False),
    "guards": ("Guards", False),
    "horde": ("Latest horde", False),
    "at_cap": ("Latest horde at the cap", True),
}


def _batch_size(scenario: ColonyScenario) -> int:
    return max(1, min(2000, 3_000_000 // (most_raids(scenario) * (scenario.colony.citizens + 20))))


GAME = Game(
    name="colony",
    title="MineColonies",
    ruleset=1,
    run_noun=("colony", "colonies"),
    time_unit="nights",
    scenario=ColonyScenario,
    presets=Path(__file__).parent / "presets",
    metrics=METRICS,
    quantities=tuple(Quantity(name, *_QUANTITIES[name]) for name in QUANTITIES),
    curves=("survival", "horde", "step"),
    default_runs=10_000,
    basis_labels={
        "rules": ("game rules", "Follows from the mod's rules alone."),
        "mixed": ("rules + model", "The mod's rules, fed with the losses and growth of our model."),
        "model": ("battle model", "Rests on our model of the fight and its assumed values."),
    },
    batch_size=_batch_size,
    raids_per_run=most_raids,
    simulate=simulate,
    forecast=forecast,
    replay=replay,
)
