"""The changes to a strategy that `advise` tries for a kingdom."""

from collections.abc import Iterator, Sequence
from typing import Any

from balance.core.formatting import number
from balance.game import Moves
from balance.games.kingdom.scenario.level import ADAPTIVE
from balance.games.kingdom.scenario.model import Kingdom
from balance.games.kingdom.scenario.setup import STRATEGY_FOR_GOAL
from balance.games.kingdom.scenario.town import Strategy

Move = tuple[str, dict[str, Any]]

ADVISED = "advised"
_FIXED = ("idle", "turtle", "balanced", "aggressive")
_OPENING = 12
"""Later steps come too late to decide most games, so they are only moved forward."""
_PLACES = (0, 4, 8)
_WORTH_ADDING = ("guild", "shop", "defence")
# For each goal, the metric that shows progress while wins are still rare.
_GUIDES = {"raze": "lairs_razed", "raze_kind": "lairs_razed", "gold": "final_gold"}
# For each standing order: the values to try, the description of the move, and its description for none.
_ORDERS: dict[str, tuple[Sequence[float | None], str, str]] = {
    "bounty_minute": ((0, 5, 10, 20, None), "Put bounties on lairs from minute {}", "Put no bounty on lairs"),
    "bounty_heroes": ((3, 6, 9, 12), "Wait for {} free heroes before a bounty", ""),
    "lair_bounties": ((1, 2, 3), "Keep up to {} bounties on lairs at once", ""),
    "bounty_gold": ((100, 300, 600), "Start bounties at {} gold", ""),
    "raise_to": ((0, 500, 1000), "Raise bounties to at most {} gold", ""),
    "defend_gold": ((200, None), "Offer {} gold to defend a building", "Post no defend bounty"),
    "explore_gold": ((100, None), "Offer {} gold to explore", "Post no explore bounty"),
    "kill_gold": ((200, None), "Offer {} gold for a ranked monster", "Post no kill bounty"),
}


def moves(scenario: Kingdom) -> Moves:
    """Offer each single change to the player's strategy."""
    strategy = scenario.strategy
    others = (
        (f"Start again from the {name} strategy", scenario.strategies[name].model_dump())
        for name in dict.fromkeys((*_FIXED, STRATEGY_FOR_GOAL[scenario.level.victory]))
        if scenario.strategies[name] != strategy
    )
    steps = (*others, *_orders(strategy), *_insertions(scenario), *_rearrangements(strategy.build))
    changes = {
        words: {"player.strategy": ADVISED, f"strategies.{ADVISED}": strategy.model_dump() | change}
        for words, change in steps
    }
    names = (name for name in (*_FIXED, ADAPTIVE) if name != scenario.player.strategy)
    return Moves(
        changes,
        metric="victory",
        guide=_GUIDES.get(scenario.level.victory or "", "lasted"),
        steps=5,
        alternatives={f"The {name} strategy": {"player.strategy": name} for name in names},
        caveats=[
            "The search changes one thing at a time, so a better strategy may exist. It may also have found a "
            "weakness of our model of heroes, and not of the level: try the strategy in the game."
        ],
        file_name="strategy.toml",
    )


def _orders(strategy: Strategy) -> Iterator[Move]:
    for key, (values, words, never) in _ORDERS.items():
        for value in (value for value in values if value != getattr(strategy, key)):
            yield never if value is None else words.format(number(value)), {key: value}


def _insertions(scenario: Kingdom) -> Iterator[Move]:
    build = scenario.strategy.build
    for name, building in scenario.buildings.items():
        if building.use in _WORTH_ADDING and scenario.allows(name):
            for place in sorted({min(place, len(build)) for place in _PLACES}):
                yield (
                    f"Insert `{name}` as step {place + 1}",
                    {"build": [*build[:place], name, *build[place:]]},
                )


def _rearrangements(build: Sequence[str]) -> Iterator[Move]:
    """Yield moves that drop, swap or move one step. Validation later discards the impossible orders."""
    for place, step in enumerate(build):
        named, rest = f"step {place + 1}, `{step}`", [*build[:place], *build[place + 1 :]]
        if place < _OPENING:
            yield f"Drop {named}", {"build": rest}
        if place < min(_OPENING, len(rest)) and rest[place] != step:
            swapped = [*rest[: place + 1], step, *rest[place + 1 :]]
            yield f"Swap {named}, with the next", {"build": swapped}
        to = _PLACES[0] if place < _OPENING else _PLACES[-1]
        if to + 1 < place < 2 * _OPENING:
            yield f"Move {named}, to step {to + 1}", {"build": [*rest[:to], step, *rest[to:]]}
