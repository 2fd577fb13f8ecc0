"""The kingdom game as shared code sees it."""

from pathlib import Path

from balance.contract import SHARE, Game, Metric, Quantity
from balance.games.kingdom.forecast import forecast
from balance.games.kingdom.replay import replay
from balance.games.kingdom.scenario.model import Kingdom
from balance.games.kingdom.simulation import QUANTITIES, simulate

METRICS = (
    Metric(
        "survival", "share", "Castles standing at the end", bounds=SHARE, binary=True, stored_as="survived"
    ),
    Metric("victory", "share", "Goal met (in free play, survival)", bounds=SHARE, binary=True),
    Metric("lasted", "s", "Seconds that the castle stood"),
    Metric("raids", "raids", "Raids and waves sent", "mixed"),
    Metric("mean_raid_size", "raiders", "Raiders a raid", "mixed"),
    Metric("repelled_share", "share", "Raids beaten with no loss", bounds=SHARE),
    Metric("heroes_lost", "heroes", "Heroes killed in all"),
    Metric("buildings_lost", "buildings", "Buildings destroyed in all"),
    Metric("castle_damage", "HP", "Damage to the castle in all"),
    Metric("monsters_slain", "monsters", "Monsters killed in all"),
    Metric("lairs_razed", "lairs", "Lairs razed"),
    Metric("final_guild", "members", "Guild size at the end"),
    Metric("final_gold", "gold", "Treasury at the end"),
)
_LABELS = {
    "survival": "Castle standing",
    "guild": "Guild size",
    "best_level": "Best hero's level",
    "gold": "Gold in the treasury",
    "buildings": "Buildings",
    "castle_health": "Castle health, %",
    "monsters": "Monsters alive",
    "attackers": "Monsters marching on the town",
    "ranked": "Ranked monsters",
    "lairs": "Lairs standing",
}


def _raids_per_run(scenario: Kingdom) -> float:
    """As if every lair, and two more from events, raided as often as the most eager."""
    periods = [scenario.lairs[name].raid_every_s for name in scenario.lair_pool()]
    shortest = min([300, *filter(None, periods)])
    return (scenario.lair_count + 2) * 60 * scenario.minutes / shortest + len(scenario.level.waves)


def _batch_size(scenario: Kingdom) -> int:
    return max(1, min(500, int(40_000 / (scenario.minutes * (8 + scenario.lair_count)))))


GAME = Game(
    name="kingdom",
    title="Wayward Crown",
    ruleset=2,
    run_noun=("kingdom", "kingdoms"),
    time_unit="seconds",
    scenario=Kingdom,
    presets=Path(__file__).parent / "presets",
    metrics=METRICS,
    quantities=tuple(Quantity(name, _LABELS[name], binary=name == "survival") for name in QUANTITIES),
    curves=("survival", "guild", "monsters"),
    default_runs=1000,
    basis_labels={
        "rules": ("game rules", "Follows from the game's manual alone."),
        "mixed": (
            "rules + model",
            "The manual's rules, fed with assumed values or with our model's outcomes.",
        ),
        "model": ("play model", "Rests on our model of heroes and the player, and on its assumed values."),
    },
    batch_size=_batch_size,
    raids_per_run=_raids_per_run,
    simulate=simulate,
    forecast=forecast,
    replay=replay,
)
