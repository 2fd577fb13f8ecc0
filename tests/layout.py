"""Measuring a page's layout in a real browser."""

import shutil
from contextlib import contextmanager

import pytest
from selenium import webdriver

from tests.browser import chromium

PHONE, DESKTOP = (390, 844), (1280, 800)
_QUIET_FIREFOX = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "app.update.enabled": False,
}
# A chart is an image, so its SVG is put in the image's place, at the image's size, to measure its text as drawn.
_MEASURE = """async () => {
  const box = (one) => one.getBoundingClientRect(), all = (query) => [...document.querySelectorAll(query)];
  while (all("#player[hidden]").length) await new Promise((done) => setTimeout(done, 20)); // a replay unpacks itself
  await Promise.all(all("img").map((image) => image.decode()));
  const found = {
    length: document.documentElement.scrollHeight,
    answer_end: box(document.querySelector(".answer")).bottom,
    picture_end: Math.max(0, ...all("header img, #chapters").map((image) => box(image).bottom)),
    cut: [], overlapping: [],
  };
  for (const fold of all("details")) fold.open = true;
  const sizes = all("body *")
    .filter((one) => [...one.childNodes].some((node) => node.nodeType == 3 && node.data.trim()))
    .map((one) => parseFloat(getComputedStyle(one).fontSize));
  sizes.push(...all(".cards td").map((one) => parseFloat(getComputedStyle(one, "::before").fontSize)));
  for (const one of [document.documentElement, ...all(".scroll, pre")])
    if (one.scrollWidth > one.clientWidth + 1) found.cut.push(one.textContent.slice(0, 80));
  for (const image of all("img")) {
    const bytes = Uint8Array.from(atob(image.src.split(",")[1]), (letter) => letter.charCodeAt(0));
    const svg = new DOMParser().parseFromString(new TextDecoder().decode(bytes), "image/svg+xml").documentElement;
    svg.style = `width: ${box(image).width}px; height: ${box(image).height}px`;
    image.replaceWith(svg);
    const texts = [...svg.querySelectorAll("text")].filter((text) => text.textContent.trim());
    for (const [place, text] of texts.entries()) {
      const scale = text.getScreenCTM(), own = box(text), frame = box(svg);
      sizes.push(parseFloat(getComputedStyle(text).fontSize) * Math.hypot(scale.a, scale.b));
      const beyond = [frame.left - own.left, own.right - frame.right, frame.top - own.top, own.bottom - frame.bottom];
      if (Math.max(...beyond) > 2) found.cut.push(text.textContent);
      for (const other of texts.slice(0, place)) {
        const across = Math.min(own.right, box(other).right) - Math.max(own.left, box(other).left);
        const down = Math.min(own.bottom, box(other).bottom) - Math.max(own.top, box(other).top);
        if (across > 4 && down > 5) found.overlapping.push([text.textContent, other.textContent]);
      }
    }
  }
  return {...found, smallest_text: Math.min(...sizes)};
}"""


@contextmanager
def in_chromium():
    """Yield a function that opens a page on a screen, and measures it in pixels as it opens and then unfolded."""

    def measure(path, screen):
        tab.set_viewport_size({"width": screen[0], "height": screen[1]})
        tab.goto(path.as_uri())
        return tab.evaluate(_MEASURE)

    with chromium() as browser:
        tab = browser.new_page(offline=True)
        yield measure


@contextmanager
def in_firefox():
    """Yield the same for the Firefox that is on PATH. Playwright drives only its own build, so this uses Selenium."""

    def measure(path, screen):
        size = {"width": screen[0], "height": screen[1]}
        driver.browsing_context.set_viewport(context=driver.current_window_handle, viewport=size)
        driver.get(path.as_uri())
        return driver.execute_script(f"return ({_MEASURE})()")

    options, gecko = webdriver.FirefoxOptions(), shutil.which("geckodriver")
    if not (gecko and (program := shutil.which("firefox") or shutil.which("firefox-esr"))):
        pytest.skip("Firefox and geckodriver are not both on PATH")
    options.binary_location, options.enable_bidi = program, True
    options.add_argument("--headless")
    for name, value in _QUIET_FIREFOX.items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(gecko)) as driver:
        yield measure
