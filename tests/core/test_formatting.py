import math

import pytest

from balance.core.formatting import band_text, percent, with_interval
from balance.document.blocks import Section, Table
from balance.document.html import to_html


@pytest.mark.parametrize(
    ("figures", "text"),
    [
        ((0.82412, 0.8163, 0.8314, "share"), "82.4 % (81.6 to 83.1 %)"),
        ((1234.56, 1200.1, 1269.0, ""), "1,235 (1,200 to 1,269)"),
        ((3480.0, 3402.0, 3558.0, "s"), "58.0 min (56.7 to 59.3 min)"),
        ((81.0, 81.0, 81.0, ""), "81 (81 to 81)"),
        ((3.0, math.nan, math.nan, ""), "3"),
        ((math.nan, math.nan, math.nan, "share"), "–"),
    ],
)
def test_an_estimate_has_the_digits_that_its_interval_supports(figures, text):
    assert with_interval(*figures) == text


def test_only_all_or_none_read_as_100_or_0():
    assert [percent(share) for share in (0, 0.0002, 0.9999, 1)] == ["0 %", "0.02 %", "99.99 %", "100 %"]


def test_limits_in_words():
    assert band_text(0.85, 0.95, "share") == "85 to 95 %"
    assert band_text(-math.inf, 81) == "at most 81"
    assert band_text(1800, math.inf, "s") == "at least 30 min"


def test_text_stays_text_in_html():
    html = to_html([Section("<i>", ["<script>", Table(["<b>"], [["<img>"]], "<u>")])])
    assert not any(tag in html for tag in ("<i>", "<script>", "<b>", "<img>", "<u>"))
    assert "&lt;script&gt;" in html
