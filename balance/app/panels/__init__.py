"""The page in Panel. Users' text reaches its HTML only through `part`, which escapes it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2
import panel as pn

from balance import document
from balance.document.html import typeset

TEMPLATES = Path(__file__).parents[1] / "templates"
_JINJA = jinja2.Environment(loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True)
_JINJA.filters["typeset"] = typeset
_PARTS = _JINJA.get_template("parts.html")
_STYLES = [
    path.read_text(encoding="utf-8")
    for path in (Path(document.__file__).parent / "templates/page.css", TEMPLATES / "parts.css")
]


def part(name: str, *values: object) -> str:
    """Write some HTML with one of the macros in `parts.html`."""
    return str(getattr(_PARTS.module, name)(*values))


def made(kind: Any, *children: Any, classes: str = "", **options: Any) -> Any:
    """Make a component that fills its width, in the page's style."""
    usual = {"margin": 0, "sizing_mode": "stretch_width", "stylesheets": _STYLES[1:]}
    return kind(*children, css_classes=classes.split(), **usual | options)


def html(markup: str = "") -> Any:
    return made(pn.pane.HTML, markup, disable_math=True, stylesheets=_STYLES)


def button(label: str, clicked: Callable[[], object], **options: Any) -> Any:
    return made(pn.widgets.Button, label=label, on_click=lambda _: clicked(), **options)


def mark_stale(is_stale: bool, *components: Any) -> None:
    """Grey some components and disable their buttons, or undo that."""
    for one in components:
        one.css_classes = [name for name in one.css_classes if name != "stale"] + ["stale"] * is_stale
        for widget in one.select(pn.widgets.Widget):
            widget.disabled = is_stale
