"""The runs that a confirmed answer takes: `balance tune` beside Optuna's default sampler.

Optuna minimizes the distance to the targets, and need not find a small change. A trial that lies as far inside
them as one of our finalists goes to the same confirmation, always at the confidence of a first attempt.

Run it with: python -m benchmarks.tuner [SEEDS]
"""

import math
import sys

import numpy as np
import optuna

import balance
from balance.run.workers import Workers
from balance.studies.tune.evaluator import Evaluator
from balance.studies.tune.problem import open_problem
from benchmarks.tuning_problems import PROBLEMS, truth

TRIAL_RUNS = 400, 100


def is_right(problem, scenario):
    return all(
        goal.limits[0] <= truth(scenario)[goal.metric.name] <= goal.limits[1] for goal in problem.goals
    )


def ours(table, seed):
    study = balance.tune(table, seed=seed, jobs=1, progress=False)
    return study.runs, study.met and is_right(study.problem, study.scenarios["arena"])


def distance(goal, observation, index, runs):
    """Give how far an estimate lies outside its band, less a margin, as a share of the band."""
    (least, most), value = goal.limits, observation.estimates[index].estimate
    margin = min(2 * observation.errors[index] * math.sqrt(observation.runs / runs), 0.3 * (most - least))
    scale = most - least if math.isfinite(most - least) else min(abs(least), abs(most))
    return max(0, least + margin - value, value - most + margin) / scale


def optunas(table, seed, trial_runs):
    problem = open_problem(table, None, None, seed)
    evaluator = Evaluator(problem, Workers(1, progress=False))
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    for _ in range(problem.budget):
        trial = study.ask()
        setting = tuple(trial.suggest_int(one.key, 0, len(one.values) - 1) for one in problem.variables)
        observation = evaluator.measure(setting, trial_runs)
        miss = sum(
            distance(goal, observation, index, problem.runs) for index, goal in enumerate(problem.goals)
        )
        study.tell(trial, miss)
        if miss == 0 and set(evaluator.confirm(setting, 1).verdicts) == {"pass"}:
            return evaluator.runs, is_right(problem, problem.tuned(setting)["arena"])
    return evaluator.runs, False


def main(seeds):
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    print("| Problem | balance |", *(f"Optuna, {runs} runs per trial |" for runs in TRIAL_RUNS))
    for name, table in PROBLEMS.items():
        columns = [[ours(table, 1000 * seed) for seed in range(seeds)]]
        columns += [[optunas(table, 1000 * seed, runs) for seed in range(seeds)] for runs in TRIAL_RUNS]
        cells = (
            f"{np.mean(runs):,.0f} ± {np.std(runs, ddof=1) / math.sqrt(seeds):,.0f} ({sum(right)} right) |"
            for runs, right in (zip(*column, strict=True) for column in columns)
        )
        print(f"| {name} |", *cells, flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10)
