import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import balance
from balance.cli.options import grid
from balance.scenario.parameters import Group, chosen
from balance.studies.space import dimensions


class Foe(Group):
    hp: int = chosen(10, "Health.", "", (1, 1000))
    reach: float | None = chosen(None, "Range.", "", (0, 100))


class Wave(Group):
    size: int = chosen(1, "Foes.", "", (1, 100))


class Field(balance.Scenario):
    foes: dict[str, Foe] = {"rat": Foe(hp=5), "ogre": Foe(hp=200, reach=2.0)}  # noqa: RUF012
    waves: tuple[Wave, ...] = chosen((Wave(size=2), Wave(size=10)), "Waves.")
    speed: float = chosen(3.0, "Speed.", "", (0, 1e6))
    label: str = chosen("", "A name.")


@balance.simulator(Field)
def field(scenario, batch):
    total = sum(foe.hp for foe in scenario.foes.values()) * sum(wave.size for wave in scenario.waves)
    return {"threat": [total * scenario.speed] * len(batch)}


BASE = balance.load(field, Field.build({}).values())


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"foes.*.hp": "+10%"}, {"foes.rat.hp": 6, "foes.ogre.hp": 220}),
        ({"foes.rat.hp": 7, "foes.*.hp": "x2"}, {"foes.rat.hp": 7, "foes.ogre.hp": 400}),
        ({"foes.*.reach": "-50 %"}, {"foes.ogre.reach": 1.0}),
        ({"foes.o*.hp": 9}, {"foes.ogre.hp": 9}),
        ({"speed": "+10%", "label": "+10%"}, {"speed": 3.3, "label": "+10%"}),
        ({"waves.1.size": 4, "waves.0.size": "+=1"}, {"waves": [{"size": 3}, {"size": 4}]}),
        ({"waves.*.size": "x1.5"}, {"waves": [{"size": 3}, {"size": 15}]}),
    ],
)
def test_edits_give_plain_values(edits, expected):
    assert balance.load(BASE, edits).values() == BASE.changed(edits).values() == BASE.values() | expected


@given(st.integers(-90, 500), st.integers(-90, 500))
def test_edits_in_two_layers_multiply(first, second):
    twice = balance.load(balance.load(BASE, {"speed": f"{first:+}%"}), {"speed": f"{second:+}%"})
    assert twice["speed"] == pytest.approx(3 * (1 + first / 100) * (1 + second / 100))


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ({"foes.*.hpp": "+1%"}, "No key matches 'foes.*.hpp'"),
        ({"waves.2.size": 1}, "waves has no item '2': its items go from 0 to 1"),
        ({"waves.1.sise": 1}, "Did you mean 'waves.1.size'"),
        ({"waves.1.size": 0}, "waves.1.size = 0 is not allowed"),
        ({"foes.*.hp": "x10"}, "foes.ogre.hp = 2000, x10 from 200, is not allowed"),
        ({"foes.rat.reach": "+5%"}, "no number"),
        ({"sped": "+5%"}, "Did you mean 'speed'"),
    ],
)
def test_a_bad_edit_is_refused(edits, cause):
    with pytest.raises(balance.InputError) as error:
        balance.load(BASE, edits)
    assert cause in str(error.value)


def test_a_sweep_takes_relative_axes_and_items():
    study = balance.sweep(BASE, grid(["foes.*.hp=-20%..+20%:20%", "waves.0.size=2,10"]), runs=2, jobs=1)
    assert study.cells["foes.*.hp"].unique().tolist() == ["-20%", "+0%", "+20%"]
    assert study.summary()["estimate"].tolist() == [
        3 * hp * foes for hp in (164, 205, 246) for foes in (12, 20)
    ]


def test_keys_with_no_range_give_stat_weights():
    keys = ["speed", "foes.ogre.hp", "waves.0.size", "foes.*.reach"]
    tornado = balance.sensitivity(BASE, metric="threat", vary=keys, samples=0, runs=2, jobs=1).tornado
    assert tornado.loc[keys, "at_max"].tolist() == pytest.approx([738, 20 * 12 * 3, 205 * 3, 0])
    assert dimensions(BASE, {"speed": "50%"})[0].at(1) == 4.5


def test_set_edits_every_monster_and_one_wave(cli):
    before = balance.load("kingdom/siege")
    after = balance.load("kingdom/siege", {"monsters.*.hp": "x2", "level.waves.1.size": 33})
    health = [
        key
        for key in before.values()
        if key.startswith("monsters.") and key.endswith(".hp") and key.count(".") == 2
    ]
    assert [after.values()[key] for key in health] == [2 * before.values()[key] for key in health] != []
    assert after["level.waves.1.size"] == after["level.waves"][1]["size"] == 33
    out = cli("compare colony/hamlet --set nights=50 --change nights=-10% --runs 2 --json").stdout
    assert json.loads(out)["parameters"] == {"nights": {"a": 50, "b": 45}}
