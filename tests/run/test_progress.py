import itertools
import re
from pathlib import Path

import balance
from balance.run import progress

OUTPOST = Path(__file__).parents[2] / "examples/outpost.py"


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


def test_a_comparison_shows_both_estimates_from_the_start(monkeypatch):
    seen = []
    monkeypatch.setattr(progress, "_log_lines", lambda _, __, glimpse: lambda _: seen.append(glimpse()))
    short = balance.load("colony/hamlet", {"nights": 5})
    balance.compare(short, short.changed({"nights": 6}), runs=40, batch_size=10, jobs=1, progress=True)
    assert " and " in seen[1]


def test_the_count_and_the_estimate_stay_whole_in_80_columns(monkeypatch, capsys):
    for name, value in {"TTY_COMPATIBLE": "1", "TERM": "xterm", "COLUMNS": "80"}.items():
        monkeypatch.setenv(name, value)
    estimate = "So far, survival: 99.5 % (99.2 to 99.7 %)"
    with progress.progress_bar("Simulating", 200_000, True, lambda: estimate) as advance:
        advance(2_500)
    shown = capsys.readouterr().err
    assert estimate in shown
    assert "2500/200000" in shown


def test_a_users_game_starts_with_small_batches_and_ends_with_the_same_runs(monkeypatch):
    counts = []
    monkeypatch.setattr(progress, "_log_lines", lambda *_: counts.append)
    watched = balance.simulate(OUTPOST, runs=4000, jobs=1, progress=True)
    assert counts[0] == 10
    assert watched.runs.equals(balance.simulate(OUTPOST, runs=4000, jobs=1, progress=False).runs)
