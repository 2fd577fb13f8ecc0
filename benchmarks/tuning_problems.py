"""Tuning problems whose true responses are known exactly."""

import numpy as np
from scipy.special import expit

import balance


class Arena(balance.Scenario):
    waves: float = balance.chosen(1.0, "Multiplies the waves.", "", (0, 10))
    health: float = balance.chosen(1.0, "Multiplies the guards' health.", "", (0, 10))
    guards: int = balance.chosen(4, "The guards.", "", (0, 100))
    nights: int = balance.chosen(14, "The mean gap between raids.", "", (1, 100))
    tax: float = balance.chosen(0.1, "The tax rate.", "", (0, 1))


def truth(scenario):
    """Give the exact mean of each column."""
    strength = np.log((1 + scenario.guards) / 5 * scenario.health * (scenario.nights / 14) ** 0.5)
    return {
        "victory": expit(4 + 3 * strength - 5 * np.log(scenario.waves)),
        "gap": scenario.nights,
        "gold": 4000 * scenario.tax * (1 - scenario.tax) - 20 * scenario.guards,
    }


@balance.simulator(Arena)
def arena(scenario, batch):
    means = truth(scenario)
    return {
        "victory": batch.uniform("battle") < means["victory"],
        "gap": means["gap"] * (0.6 + 0.8 * batch.uniform("gap")),
        "gold": means["gold"] + 600 * (batch.uniform("trade") - 0.5),
    }


def problem(today, vary, *targets, **more):
    scenarios = {"arena": balance.load(arena, today)}
    return {"runs": 400, "scenarios": scenarios, "vary": vary, "targets": list(targets), **more}


PROBLEMS = {
    "One key, 65 to 75 % victories": problem(
        {}, {"waves": [0.5, 6]}, {"metric": "victory", "min": 0.65, "max": 0.75}
    ),
    "Two keys, 70 ± 3 % victories": problem(
        {}, {"waves": [0.5, 6], "health": [0.2, 3]}, {"metric": "victory", "target": 0.7, "tolerance": 0.03}
    ),
    "Four keys, two bands": problem(
        {"waves": 3},
        {"waves": [1, 6], "health": [0.5, 2], "guards": [0, 20], "nights": [3, 30]},
        {"metric": "victory", "min": 0.85, "max": 0.95},
        {"metric": "gap", "min": 9, "max": 11},
    ),
    "Five keys, three targets": problem(
        {"waves": 3},
        {"waves": [1, 6], "health": [0.5, 2], "guards": [0, 20], "nights": [3, 30], "tax": [0, 1]},
        {"metric": "victory", "min": 0.6, "max": 0.8},
        {"metric": "gap", "min": 9, "max": 11},
        {"metric": "gold", "min": 800},
    ),
}
