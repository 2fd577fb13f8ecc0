"""Writing sections as one self-contained HTML page."""

import base64
import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import jinja2
from matplotlib.backend_bases import get_registered_canvas_class
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine

from balance.core.formatting import printable
from balance.core.version import VERSION
from balance.document.blocks import Basis, Chart, Command, Finding, Section
from balance.document.html import table_html
from balance.document.style import SIZE, applied

_DPI = 144


@dataclass(frozen=True)
class Page:
    kicker: str
    title: str
    subtitle: str
    sections: Sequence[Section]
    labels: Mapping[Basis, tuple[str, str]] = field(default_factory=dict)

    def html(self) -> str:
        return render("page.html", page=self)


def render(template: str, **values: object) -> str:
    """Fill one of the templates, with every text escaped."""
    loader = jinja2.PackageLoader("balance.document")
    environment = jinja2.Environment(
        loader=loader,
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=_without_controls,
    )
    environment.filters |= {"chart_uri": _chart_uri, "table_html": table_html}
    environment.tests |= {
        kind.__name__.lower(): lambda block, kind=kind: isinstance(block, kind)
        for kind in (Chart, Command, Finding)
    }
    return environment.get_template(template).render(**values, generator=f"raid-balance {VERSION}")


def _without_controls(value: object) -> object:
    return printable(value) if isinstance(value, str) and not hasattr(value, "__html__") else value


def picture(
    draw: Callable[[Figure], object], file_format: str, size: tuple[float, float] = SIZE, panels: bool = True
) -> bytes:
    """Draw a figure and return the bytes of its file. A figure without `panels` gets a quicker layout."""
    with applied(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # in SVG the browser's fonts draw the text
        figure = Figure(size, layout="constrained" if panels else TightLayoutEngine(pad=0.4))
        get_registered_canvas_class(file_format)(figure)
        draw(figure)
        # Laid out here, as savefig would draw the whole figure once more to do it.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)
        buffer = io.BytesIO()
        figure.savefig(
            buffer, format=file_format, dpi=_DPI, metadata={"Date": None} if file_format == "svg" else None
        )
    return buffer.getvalue()


def _chart_uri(chart: Chart) -> str:
    svg = picture(
        lambda figure: chart.draw(figure if chart.whole_figure else figure.subplots()),
        "svg",
        chart.size,
        chart.whole_figure,
    )
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()
