"""Drawing a figure for a page or a file. Importing this module imports Matplotlib."""

import base64
import io
import warnings
from collections.abc import Callable
from functools import partial

from matplotlib.backend_bases import get_registered_canvas_class
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine

from balance.document.blocks import CHART_WIDTH, Chart
from balance.document.style import SIZE, applied

_DPI = 144


def picture(
    draw: Callable[[Figure], object], file_format: str, size: tuple[float, float] = SIZE, panels: bool = True
) -> bytes:
    """Draw a figure and return the bytes of its file. A figure without `panels` gets a quicker layout."""
    with applied(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # in SVG the browser's fonts draw the text
        figure = Figure(size, layout="constrained" if panels else TightLayoutEngine(pad=0.5))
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


def chart_figure(chart: Chart) -> Figure:
    with applied():
        _fill(chart, figure := Figure((CHART_WIDTH, chart.height), layout="tight"))
    return figure


def chart_uri(chart: Chart) -> str:
    """Draw a chart as SVG, in the form that an image's `src` takes."""
    svg = picture(partial(_fill, chart), "svg", (CHART_WIDTH, chart.height), panels=False)
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def _fill(chart: Chart, figure: Figure) -> None:
    chart.draw(ax := figure.add_subplot())
    ax.set_title("")  # the caption says it, in text that can wrap
