"""Playtests that are made up from known values, so that verdicts and intervals can be checked against the truth."""

import json

import numpy as np
import openpyxl
import pytest
from pandas.testing import assert_frame_equal

import balance
from balance.stats.prediction import prediction_interval
from balance.studies.playtests.fit import Fit
from balance.studies.tune.variables import Variable


class Hunt(balance.Scenario):
    prey: str = "hare"
    speed: dict[str, float] = balance.chosen({"hare": 10.0, "deer": 20.0}, "Each prey's speed.")
    colour: float = 1.0


@balance.simulator(Hunt)
def hunt(scenario, batch):
    minutes = -scenario.speed[scenario.prey] * np.log(1 - batch.uniform("chase"))
    return {"caught": minutes < 15, "minutes": minutes}


def games(deer):
    rng = np.random.default_rng(3)
    chases = [
        (prey, round(one, 2))
        for prey, mean in (("hare", 10), ("deer", deer))
        for one in rng.exponential(mean, 60)
    ]
    return [
        {"prey": prey, "caught": bool(minutes < 15), "minutes": float(minutes)} for prey, minutes in chases
    ]


def written(path, rows):
    path.write_text(
        "prey,caught,minutes\n"
        + "".join(f"{one['prey']},{one['caught']:d},{one['minutes']}\n" for one in rows)
    )
    return path


def checked(path, **options):
    return balance.validate(path, scenario=hunt, jobs=1, **options)


def test_the_group_that_differs_is_named_and_the_fit_finds_its_value_but_not_an_idle_one(tmp_path):
    fit = {"speed.deer": (5, 100), "colour": (0, 2)}
    found = checked(written(tmp_path / "games.csv", games(deer=45)), fit=fit, out=tmp_path / "out")
    assert set(found.groups.query("not agrees")["prey"]) == {"deer"}
    assert found.groups["simulated"].tolist() == pytest.approx(
        [1 - np.exp(-1.5), 10, 1 - np.exp(-0.75), 20], rel=0.08
    )
    deer, colour = found.fitted.loc["speed.deer"], found.fitted.loc["colour"]
    assert 25 < deer["low"] < 45 < deer["high"] < 75
    assert (deer["determined"], colour["determined"]) == (True, False)
    assert found.fitted_groups["agrees"].all()
    assert "cannot tell colour" in (tmp_path / "out/report.html").read_text("utf-8")


def test_each_kind_of_file_gives_the_same_table(tmp_path):
    rows = games(deer=20)
    clean = checked(written(tmp_path / "clean.csv", rows))
    assert clean.agrees
    lines = [
        f"{one['prey'].title()};{str(one['caught']).upper()};{one['minutes']};Ann".replace(".", ",")
        for one in rows
    ]
    (tmp_path / "excel.csv").write_text(
        "\r\n".join(["Week 3;;;", "Prey;Caught;Minutes;Tester", *lines]), "utf-16"
    )
    (tmp_path / "log.jsonl").write_text("\n".join(json.dumps(one | {"events": []}) for one in rows))
    (tmp_path / "array.json").write_text(
        json.dumps([one | {"unmeasured": float("nan")} for one in rows], indent=1)
    )
    book = openpyxl.Workbook()
    for row in [rows[0].keys(), *map(dict.values, rows)]:
        book.active.append(list(row))
    book.save(tmp_path / "book.xlsx")
    for name in ("excel.csv", "log.jsonl", "array.json", "book.xlsx"):
        assert_frame_equal(checked(tmp_path / name).groups, clean.groups)
    (tmp_path / "one.csv").write_text("caught\nyes\nno\nyes\nyes\n")
    assert checked(tmp_path / "one.csv").groups[["games", "observed"]].to_numpy().tolist() == [[4, 0.75]]


@pytest.mark.parametrize(
    ("text", "fit", "cause"),
    [
        ("prey,caught\ndear,1\n", None, "row 2: prey is never 'dear'. Did you mean 'deer'"),
        ("prey,caught\ndeer,maybe\n", None, "neither true nor false"),
        ("prey,caught\ndeer,1\n,0\n", None, "row 3 has no prey"),
        ("prey,score\ndeer,1\n", None, "no header that names an output"),
        ("prey,caught\n", None, "no game"),
        ("colour,caught\n1,1\n", {"colour": (0, 2)}, "cannot be fitted"),
        ("prey,caught\ndeer,1\n", {"prey": ["hare", "deer"]}, "two numbers"),
    ],
)
def test_a_wrong_file_names_its_cause(tmp_path, text, fit, cause):
    (tmp_path / "games.csv").write_text(text)
    with pytest.raises(balance.InputError, match=cause):
        checked(tmp_path / "games.csv", fit=fit)


@pytest.mark.parametrize(("binary", "count"), [(True, 30), (False, 3), (False, 30)])
def test_a_right_model_is_seldom_outside_the_expected_range(binary, count):
    rng = np.random.default_rng(count)
    draw = (
        (lambda size: 1.0 * (rng.random(size) < 0.2)) if binary else (lambda size: rng.exponential(1, size))
    )
    ranges = [prediction_interval(draw(2000), count, binary, 0.95) for _ in range(20)]
    inside = [(low <= (means := draw((200, count)).mean(axis=1))) & (means <= high) for low, high in ranges]
    assert 0.94 < np.mean(inside) < 0.995


def chases(rng, count, speed, stamina):
    """Three groups, of which the last depends on neither value. A win and its time are correlated."""
    times = [mean * rng.gamma(3, 1 / 3, count) for mean in (speed, speed + stamina, 20)]
    return [np.c_[one < 25, one] for one in times]


def covered(seed, keys):
    """Fit made-up playtests, and tell whether each key's interval holds its true value."""
    rng = np.random.default_rng(seed)
    truth = {"speed": rng.uniform(18, 40), "stamina": rng.uniform(10, 25)}
    levels = np.linspace(2, 62, 301).tolist()
    variables = [Variable(key, levels, [abs(one - 20) / 60 for one in levels], levels, [20]) for key in keys]

    def simulate(values):
        return chases(np.random.default_rng([seed, 1]), 600, **truth | values)

    _, found = Fit(variables, chases(rng, 30, **truth), [True, False], simulate, seed).solve()
    assert found["high"]["speed"] - found["low"]["speed"] < 0.7 * truth["speed"]
    return [found["low"][key] <= truth[key] <= found["high"][key] for key in keys]


def test_a_fit_s_intervals_cover_the_true_values():
    """At a true rate of 95 %, more than 3 misses in 20 have a chance of 2 %."""
    found = [covered(seed, ["speed"]) for seed in range(14)] + [
        covered(seed, ["speed", "stamina"]) for seed in range(3)
    ]
    assert np.concatenate(found).sum() >= 17


def test_an_empty_text_is_no_data_on_both_sides_and_a_file_s_own_words_are_not_misspellings(tmp_path):
    def race(rng, level="first"):
        return {"winner": ("north", "south", None, None)[rng.integers(4)], "laps": 3}

    lines = [
        f"{level},{winner},3" for level in ("level1", "level2") for winner in ("north", "south", "", "") * 40
    ]
    (tmp_path / "races.csv").write_text("\n".join(["level,winner,laps", *lines]))
    groups = balance.validate(tmp_path / "races.csv", scenario=race, runs=600, jobs=1).groups
    assert groups["agrees"].all()
    assert groups["simulated"].min() == pytest.approx(0.5, abs=0.08)
