"""The check of a replay's page on a phone, which both games share."""

from playwright.sync_api import expect


def require_a_phone_layout(page):
    """Require that a replay's answer is on the first screen, that no text is tiny, and that a tap keeps the drawing."""
    expect(page.locator(".answer")).to_be_in_viewport(ratio=1)
    expect(page.locator("#chapters")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    assert page.evaluate("document.documentElement.scrollHeight") < 2000
    page.evaluate(_NOTE_TEXT_SIZES)
    page.click("summary")
    page.locator("#log button").first.click()
    expect(page.locator("#canvas")).to_be_in_viewport(ratio=0.99)
    sizes = page.evaluate("sizes")
    assert min(sizes["page"]) >= 11 <= min(sizes["canvas"])


_NOTE_TEXT_SIZES = """() => {
    const size = (font) => parseFloat(font.match(/[\\d.]+px/)),
        pen = CanvasRenderingContext2D.prototype, { fillText } = pen;
    const page = [...document.querySelectorAll("body *")].map((one) => size(getComputedStyle(one).fontSize));
    window.sizes = { canvas: [], page };
    pen.fillText = function (text, x, y, squeezed) {
        sizes.canvas.push(squeezed ? 0 : size(this.font));
        fillText.call(this, text, x, y);
    };
}"""
