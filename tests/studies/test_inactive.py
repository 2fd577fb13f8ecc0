"""Every study names a varied parameter that changed no run, in any game."""

from pathlib import Path

import pytest

import balance
from tests.games.colony.readers.saves import colony, world


class Lamp(balance.Scenario):
    """`colour` is never used, and `watts` only while the lamp is on."""

    on: bool = balance.chosen(False, "Whether it is on.")
    watts: float = balance.chosen(40.0, "Its power.", "", (1, 100))
    colour: float = balance.chosen(3.0, "Its colour.", "", (1, 9))


@balance.simulator(Lamp)
def lamp(scenario, batch):
    return {"light": batch.uniform("flicker") + scenario.on * scenario.watts}


def inactive(study):
    return [note for note in study.notes if "changed none" in note]


def test_a_sweep_compares_the_cells_that_differ_on_one_axis():
    study = balance.sweep(lamp, {"on": [False, True], "watts": [10, 20], "colour": [1, 2, 3]}, runs=5)
    # Four settings of the other keys, each with two cells to compare with the first, of five runs each.
    assert inactive(study) == ["Varying colour changed none of the 40 runs compared."]


def test_a_sample_shows_a_parameter_inactive_only_if_all_its_cells_agree():
    sample = {"points": 4, "ranges": {"watts": [1, 100], "colour": [1, 9]}}
    off, on = (balance.sweep(lamp, sample=sample, overrides={"on": on}, runs=5) for on in (False, True))
    assert inactive(off) == ["Varying watts and colour changed none of the 15 runs compared."]
    assert inactive(on) == []


def test_a_comparison_names_its_differences_only_if_no_run_changed():
    base = balance.load(lamp)
    same, other = (
        balance.compare(base, base.changed({"watts": 9, "on": on}), runs=7) for on in (False, True)
    )
    assert inactive(same) == ["Varying watts changed none of the 7 runs compared."]
    assert inactive(other) == inactive(balance.compare(base, base, runs=7)) == []


def test_a_sensitivity_study_compares_both_ends_with_the_scenario():
    base = balance.load(lamp, {"on": True})
    study = balance.sensitivity(base, metric="light", vary=["watts", "colour"], runs=6, samples=0)
    assert inactive(study) == ["Varying colour changed none of the 12 runs compared."]


def test_a_tuning_probes_each_variable_with_the_others_switched_on():
    vary = {"on": [False, True], "watts": [1, 100], "colour": [1, 9]}
    study = balance.tune(
        {"scenarios": {"lamp": lamp}, "vary": vary, "targets": [{"metric": "light", "min": 30}], "runs": 30}
    )
    # Both ends from today's setting, and the far end from each of the two corners: four pairs of ten runs.
    assert inactive(study) == ["Varying colour changed none of the 40 runs compared."]


@pytest.mark.parametrize(
    "study", ["compare world --change guards.skill=90", "sweep world --grid guards.skill=10,90"]
)
def test_the_terminal_and_the_page_name_the_parameter_and_the_games_own_reason(cli, study):
    world(Path("world"), colony())
    ran = cli(f"{study} --colony 1 --set nights=30 --runs 5 --jobs 1 --out out")
    for output in (ran.stderr, page := Path("out/report.html").read_text("utf-8")):
        assert "Varying guards.skill changed none of the 5 runs" in output
        assert "guards.skill has no effect, because the save describes every guard" in output
    assert "Set guards.refit.skill" in page


def test_a_guard_value_is_warned_of_only_where_something_overrides_it(tmp_path):
    def warned(source, values):
        notes = balance.load(source, {"guards.skill": 77, **values}).notes
        return any("guards.skill has no effect" in note for note in notes)

    save = world(tmp_path / "world", colony())
    assert warned(save, {})
    assert warned("colony/town", {"guards.refit.skill": 50})
    assert not warned(save, {"colony.knights": 6})
    assert not warned("colony/town", {})
