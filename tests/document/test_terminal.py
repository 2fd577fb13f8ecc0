import re

import pytest

from balance.document.blocks import Section, Table
from balance.document.terminal import print_sections

FIGURES = ["82.4 % (81.6 to 83.1 %)", "5.8 % (5.1 to 6.4 %)", "1,250 (1,210 to 1,290)", "11 (10 to 12)"]
TABLE = Table(
    ["Cell", "server.raid_difficulty", "survival", "mean_loss_share", "raid_level", "horde", "Meaning"],
    [["0", "7", *FIGURES, "Some words [bold]that[/] run on for rather more than one short line"]],
)


@pytest.mark.parametrize("screen", [40, 60, 80, 120, 200])
def test_a_wide_table_fits_the_screen_and_loses_nothing(screen, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(screen))
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    print_sections([Section("", [TABLE])])
    text = re.sub(r"\x1b\[[\d;]*m", "", capsys.readouterr().out)
    assert max(map(len, text.splitlines())) <= screen
    assert all(word in text for cell in TABLE.rows[0] for word in cell.split())
    assert "(81.6 to 83.1 %)" in text
