import re

import pytest

from balance.core.formatting import with_interval
from balance.document.blocks import Section, Table
from balance.document.terminal import print_sections

FIGURES = [
    with_interval(0.824, 0.816, 0.831, "share"),
    with_interval(0.058, 0.051, 0.064, "share"),
    with_interval(1250, 1210, 1290),
    with_interval(11, 10, 12),
]
TABLE = Table(
    ["Cell", "server.raid_difficulty", "survival", "mean_loss_share", "raid_level", "horde", "Meaning"],
    [[0, 7, *FIGURES, "Some words [bold]that[/] run on for rather more than one short line"]],
)


@pytest.mark.parametrize("screen", [40, 60, 80, 120, 200])
def test_a_wide_table_fits_the_screen_and_loses_nothing(screen, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(screen))
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    print_sections([Section("", [TABLE])])
    text = re.sub(r"\x1b\[[\d;]*m", "", capsys.readouterr().out)
    assert max(map(len, text.splitlines())) <= screen
    assert all(word in text for cell in TABLE.texts()[0] for word in cell.split())
    assert "(81.6 to 83.1 %)" in text
