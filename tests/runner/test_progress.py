import itertools
import re
from pathlib import Path

import balance
from balance.runner import progress

OUTPOST = Path(__file__).parents[1] / "own_game/outpost.py"


def test_a_long_run_shows_its_estimate_and_narrows_it(monkeypatch, capsys):
    class Clock:  # each batch takes a second
        monotonic = itertools.count().__next__

    monkeypatch.setattr(progress, "time", Clock)
    balance.simulate(OUTPOST, runs=2000, batch_size=50, jobs=1, progress=True)
    lines = re.findall(
        r"(\d+) of 2,000. So far, survival: \S+ % \((\S+) to (\S+) %\)", capsys.readouterr().err
    )
    assert [int(done) for done, _, _ in lines[:4]] == [50, 100, 200, 400]
    widths = [float(high) - float(low) for _, low, high in lines]
    assert widths == sorted(widths, reverse=True)
