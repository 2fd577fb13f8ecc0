"""Numbers and lists as a reader wants them."""

import math
from collections.abc import Sequence

NO_DATA = "–"


def number(value: float, digits: int = 3) -> str:
    """About `digits` significant digits, with no exponent and no loss of whole digits."""
    if not math.isfinite(value):
        return NO_DATA
    if value == int(value):
        return f"{int(value):,}"
    return f"{value:,.{min(6, max(0, digits - 1 - math.floor(math.log10(abs(value)))))}f}"


def percent(share: float, decimals: int = 1) -> str:
    """A share as a percentage that reads 0 or 100 only if it is."""
    if not math.isfinite(share):
        return NO_DATA
    while decimals < 4 and share not in (0, 1) and round(100 * share, decimals) in (0, 100):
        decimals += 1
    return f"{100 * share:.{0 if share in (0, 1) else decimals}f} %"


def figures(
    estimate: float, low: float, high: float, unit: str = "", most_decimals: int = 4
) -> tuple[str, str]:
    """An estimate and its interval, to the decimals that the interval supports. Shares become percentages."""
    if not math.isfinite(estimate):
        return NO_DATA, NO_DATA
    scale, suffix = (100, " %") if unit == "share" else (1, "")
    width = (high - low) * scale
    if not math.isfinite(width) or width < 1e-9:
        text = number(round(estimate * scale, 9), 4) + suffix
        return text, f"{text.removesuffix(suffix)} to {text}" if math.isfinite(width) else NO_DATA
    decimals = min(most_decimals, max(0, -math.floor(math.log10(width / 4))))
    middle, start, end = (f"{value * scale:z,.{decimals}f}" for value in (estimate, low, high))
    return middle + suffix, f"{start} to {end}{suffix}"


def with_interval(estimate: float, low: float, high: float, unit: str = "") -> str:
    """Such as `82.4 % (81.6 to 83.1 %)`."""
    middle, interval = figures(estimate, low, high, unit, 2)
    return middle if interval == NO_DATA else f"{middle} ({interval})"


def span(low: float, high: float) -> str:
    return f"{low:,.10g}" if low == high else f"{low:,.10g} to {high:,.10g}"


def band_text(least: float, most: float, unit: str = "") -> str:
    """Limits, of which one may be infinite, such as `at least 95 %`."""
    scale, suffix = (100, " %") if unit == "share" else (1, "")
    if math.isfinite(most - least):
        return span(least * scale, most * scale) + suffix
    word, limit = ("at least", least) if math.isfinite(least) else ("at most", most)
    return f"{word} {limit * scale:,.10g}{suffix}"


def duration(seconds: float) -> str:
    size, unit = (1, "s") if seconds < 120 else (60, "min") if seconds < 7200 else (3600, "h")
    return f"{number(seconds / size, 2)} {unit}"


def counted(count: float, singular: str, plural: str = "") -> str:
    return f"{number(count)} {singular if count == 1 else plural or singular + 's'}"


def listed(items: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)
