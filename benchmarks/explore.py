"""The seconds from a move on the live page until Chromium shows the first answer, and then its figures."""

import time

import balance
from benchmarks.timing import Spread

MOVES = {"colony/town": ("Raider cap", 20), "kingdom": ("Starting gold", 1000)}
"""A control of each scenario, and the first value to give it."""


def measure(repeats: int) -> dict[str, Spread]:
    """Each move interrupts the sharpening of the one before, as a user's would. Nothing is compiled meanwhile."""
    from tests.browser import chromium

    found = {}
    with chromium() as browser:
        for source, (label, first) in MOVES.items():
            live, tab = balance.explore(source), browser.new_page()
            tab.set_default_timeout(300_000)
            tab.goto(live.url)
            tab.locator(".charts").wait_for()
            answers, figures = [], []
            for value in range(first, first + repeats):
                tab.get_by_label(label, exact=True).fill(str(value))
                started = time.perf_counter()
                tab.keyboard.press("Enter")
                _until(tab.locator("pre.command", has_text=f"={value} "), 1)
                answers.append(time.perf_counter() - started)
                _until(tab.locator(".stale"), 0)
                figures.append(time.perf_counter() - started)
            live.stop()
            found |= {f"{source}, first answer": Spread.of(answers), f"{source}, figures": Spread.of(figures)}
    return found


def _until(locator, count: int) -> None:
    """Poll often, since Playwright's own waits back off to half a second."""
    deadline = time.monotonic() + 60
    while locator.count() != count:
        if time.monotonic() > deadline:
            raise TimeoutError("The page gave no answer.")
        time.sleep(0.02)
