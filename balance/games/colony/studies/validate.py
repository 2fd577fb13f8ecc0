"""Comparing real raids with the simulator. They come from a save, the history command's output or a table."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from balance.core.compile import Records
from balance.core.errors import InputError
from balance.core.formatting import counted
from balance.core.reading import is_archive
from balance.games.colony.calibration.battles import given_kills, grid_draws, outcomes
from balance.games.colony.calibration.predictions import Fought
from balance.games.colony.calibration.record import DAY_TICKS, Recorded, history_of, recorded, snapshot
from balance.games.colony.calibration.rule_checks import judged
from balance.games.colony.readers import chat
from balance.games.colony.readers.logs import called_off
from balance.games.colony.readers.raid_table import read_table
from balance.games.colony.readers.world import is_save
from balance.games.colony.report.validation import ColonyValidation
from balance.games.colony.scenario.model import ColonyScenario
from balance.games.colony.scenario.posterior import POSTERIOR
from balance.loading.scenarios import ScenarioLike, drafted, load
from balance.scenario.model import Scenario

MAX_BATTLES = 5_000_000  # in each bin of exposure
_USUAL = "colony/town"
_TABLES, _TEXTS = (".csv", ".tsv", ".xlsx"), (".log", ".txt", ".gz")
_HEADER = re.compile(r"loss.?points|citizens.?lost", re.IGNORECASE)  # of a table that is saved as a text
Case = tuple[list[Recorded], ColonyScenario]
"""Some raids, and the scenario with whose values they are fought."""


def validate(
    source: ScenarioLike,
    scenario: ScenarioLike | None,
    overrides: Mapping[str, Any] | None,
    choice: int | None,
    runs: int,
    seed: int,
) -> ColonyValidation:
    notes: list[str] = []
    if path := _raid_file(source):
        name, cases, colonies = path.name, [_from_file(path, scenario, overrides, choice, notes)], {}
    elif scenario is not None:
        raise InputError("A save or a scenario describes its own colony, so it takes no other scenario.")
    else:
        name, scenarios = _from_scenarios(source, overrides, choice)
        cases = [(history_of(one, label), one) for label, one in scenarios.items()]
        colonies = {label: one.colony for label, one in scenarios.items()}
    count = sum(len(raids) for raids, _ in cases)
    if not count and not any(colony.deaths for colony in colonies.values()):
        raise InputError(
            f"{name} has no raid on record that landed. The mod has kept a history only since September 2023."
        )
    if count * runs > MAX_BATTLES:
        raise InputError(f"With {counted(count, 'raid')}, runs can be {MAX_BATTLES // count:,} at most.")
    judgements = [
        (judged(list(own)), model)
        for raids, model in cases
        for _, own in groupby(raids, lambda past: past.colony)
    ]
    fought = [one for found, model in judgements for one in fought_again(found.raids, model, runs, seed)]
    notes += [note for raids, model in cases if raids for note in model.notes]
    notes += [f"{model.name} has no raid on record." for raids, model in cases if not raids]
    return ColonyValidation(
        name, fought, [found for found, _ in judgements], runs, seed, notes, cases[0][1], colonies
    )


def fought_again(
    raids: Sequence[Recorded], model: ColonyScenario, runs: int, seed: int, posterior: Records = POSTERIOR
) -> list[Fought]:
    """Simulate each recorded raid, with its colony's exposure and effort conditioned on the earlier raids."""
    fought, draws = list[Fought](), grid_draws(model, runs, posterior)
    for _, group in groupby(raids, lambda past: past.colony):
        own = [(past, outcomes(past, model, draws, seed)) for past in group]
        kill_share = model.players.kill_share if model.battle.use_history else None
        prior = weights = given_kills([simulated for _, simulated in own], kill_share)
        for past, simulated in own:
            fought.append(Fought(past, simulated.losses, prior, weights))
            weights = fought[-1].weights_after if model.battle.use_history else weights
    return fought


def _raid_file(source: ScenarioLike) -> Path | None:
    """Return the path if `source` is a table or log of raids, and None if it is a save or a scenario."""
    if not isinstance(source, str | os.PathLike):
        return None
    path = Path(source)
    if is_archive(path):
        return None
    if path.suffix.lower() in (*_TABLES, *_TEXTS):
        return path
    return (
        path if path.is_file() and path.suffix.lower() not in (".toml", ".py") and not is_save(path) else None
    )


def _colony(scenario: Scenario) -> ColonyScenario:
    if not isinstance(scenario, ColonyScenario):
        raise InputError(
            f"{scenario.name} is of the {scenario.game} game, which has no real raids to validate."
        )
    return scenario


def _from_file(
    path: Path,
    scenario: ScenarioLike | None,
    overrides: Mapping[str, Any] | None,
    choice: int | None,
    notes: list[str],
) -> Case:
    model = _colony(load(_USUAL if scenario is None else scenario, overrides, colony=choice))
    text = "" if path.suffix.lower() in _TABLES else chat.read_log(path)
    if path.suffix.lower() in _TABLES or (chat.START not in text and _HEADER.search(text[:2000])):
        return read_table(path, model, notes.append), model
    if chat.START not in text:
        raise InputError(
            f"{path} holds no raid history: no line has '{chat.START}'. Run /minecolonies colony raidhistory ID "
            "in the game and give its log, or give the world's folder."
            + " It does show raids that were called off: balance forecast explains those."
            * bool(called_off(text))
        )
    if scenario is None:
        raise InputError(
            f"{path} lists raids, but not the colony that met them. Name its save, or a scenario such as "
            f"{_USUAL}, with --scenario (scenario= in Python)."
        )
    raids, own = chat.read_history(text, path, model.colony.history), model.colony.history
    # A log that ends before the save's own history says nothing of how small its last raid could be.
    older = bool(raids and own) and raids[-1].tick + DAY_TICKS <= own[-1].tick
    nights_since = sys.maxsize if older else model.colony.nights_since_raid
    return recorded(model.name, raids, snapshot(model), nights_since), model


def _from_scenarios(
    source: ScenarioLike, overrides: Mapping[str, Any] | None, choice: int | None
) -> tuple[str, dict[str, ColonyScenario]]:
    found = drafted(source, overrides, choice)
    each = {str(number): one for number, one in found.each_case().items()} or {found.name: found}
    return found.name, {label: _colony(one.build()) for label, one in each.items()}
