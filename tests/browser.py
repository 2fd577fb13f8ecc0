"""Chromium, for the tests of pages that run a script."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def chromium():
    """Start the browser that is on PATH. Without one a test is skipped, but fails in CI."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox refuses to run as root
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=QUIET, chromium_sandbox=not is_root)


@contextmanager
def opened(browser, path, width=1280, height=800):
    """Open a replay's page offline, and require that it asks for nothing and logs no error."""
    context = browser.new_context(viewport={"width": width, "height": height}, offline=True)
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
    try:
        page.goto(path.as_uri())
        page.wait_for_selector("#player, #trouble >> visible=true")
        yield page
    finally:
        context.close()
        assert faults == []


def slide(page, time):
    page.locator("#slider").evaluate(
        "(one, time) => { one.value = time; one.dispatchEvent(new Event('input')) }", time
    )


def position(page):
    return float(page.input_value("#slider"))


def figures(page):
    return dict(zip(page.locator("dt").all_inner_texts(), page.locator("dd").all_inner_texts(), strict=True))


def drawing(page):
    return page.locator("#canvas").evaluate("(canvas) => canvas.toDataURL()")
