"""A page: what was simulated, the answer, its picture, and the sections that follow."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from balance.core.formatting import counted, printable
from balance.core.version import VERSION
from balance.document.blocks import Basis, Block, Chart, Command, Finding, Section
from balance.document.html import table_html, typeset

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAX_OPEN, _MAX_FOLDED = 7, 20
_POSTPONED: ContextVar[list[Callable[[], object]] | None] = ContextVar("postponed", default=None)


@dataclass(frozen=True)
class Page:
    """What a study shows its reader. Any study's `page()` gives one. Nothing is drawn until it is asked for.

    Attributes:
        title: What was simulated.
        answer: The answer, in one or two plain sentences.
        picture: The chart that carries the answer, if there is one. Like any of `charts()`, it has a `caption`.
        brief: The few rows that a terminal or a notebook shows after the answer.
        sections: A function that makes the rest of the HTML page.
        kicker, subtitle: The kind of study, and its size and seed.
        rules: Sentences that name the version of the game's rules.
        notes: Warnings.
        basis: The source of the answer, and `labels` a name and an explanation for each source.
        files: The text of other files for the study's folder, by name.
    """

    title: str
    answer: Sequence[str] = ()
    picture: Chart | None = None
    brief: Sequence[Block] = ()
    sections: Callable[[], Sequence[Section]] = list
    kicker: str = ""
    subtitle: str = ""
    rules: Sequence[str] = ()
    notes: Sequence[str] = ()
    basis: Basis = "model"
    labels: Mapping[Basis, tuple[str, str]] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)

    def charts(self) -> list[Chart]:
        """List every chart of the page, starting with its `picture`."""
        blocks = [self.picture, *(block for section in self._rest() for block in section.blocks)]
        return [block for block in blocks if isinstance(block, Chart)]

    def figure(self, chart: Chart | None = None) -> "Figure | None":
        """Draw one of `charts()`, by default the `picture`, on a new Matplotlib figure."""
        from balance.document.drawing import chart_figure

        return chart_figure(chosen) if (chosen := chart or self.picture) else None

    def _rest(self) -> list[Section]:
        """Make the sections that have content, without any repeat of the picture."""

        def is_new(block: Block) -> bool:
            return not (self.picture and isinstance(block, Chart) and block.caption == self.picture.caption)

        return [
            replace(one, blocks=kept) for one in self.sections() if (kept := [*filter(is_new, one.blocks)])
        ]

    def html(self) -> str:
        """Draw the charts, and write the page as one self-contained file."""
        sections = self._rest()
        shown = [section for section in sections if not section.folded]
        folded = [replace(section, folded=True) for section in shown[_MAX_OPEN:]]
        folded += [section for section in sections if section.folded]
        notes = list(dict.fromkeys(self.notes))
        warned = counted(len(notes), "warning")
        nested = folded[:-_MAX_OPEN] if len(folded) > _MAX_FOLDED else []  # as the cases of a large save are
        parts = {"shown": shown[:_MAX_OPEN], "nested": nested, "folded": folded[len(nested) :]}
        return render("page.html", page=self, notes=notes, warned=warned, **parts)

    def summary(self) -> list[Section]:
        source = self.labels[self.basis][1] if self.basis in self.labels else ""
        footer = filter(None, [f"{self.subtitle} {source}".strip(), *self.rules])
        return [Section(self.title, [*self.answer, *self.brief, *footer])]

    def text(self) -> str:
        return " ".join([*self.answer, *(block.text for block in self.brief if isinstance(block, Finding))])


def render(template: str, **values: object) -> str:
    """Fill one of the templates, with every text escaped."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("balance.document"),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=_without_controls,
    )
    environment.filters |= {"table_html": table_html, "typeset": typeset, "uri": _uri}
    environment.tests |= {
        kind.__name__.lower(): lambda block, kind=kind: isinstance(block, kind)
        for kind in (Chart, Command, Finding)
    }
    return environment.get_template(template).render(**values, generator=f"raid-balance {VERSION}")


def _uri(chart: Chart) -> str:
    from balance.document.drawing import chart_uri

    return chart_uri(chart)


def _without_controls(value: object) -> object:
    return printable(value) if isinstance(value, str) and not hasattr(value, "__html__") else value


@contextmanager
def postponing() -> Iterator[None]:
    """Hold back the pages that studies would write during the block, until `write_postponed` is called."""
    token = _POSTPONED.set([])
    try:
        yield
    finally:
        _POSTPONED.reset(token)


def write_soon(write: Callable[[], object]) -> None:
    """Call a function that writes a page: now, or within `postponing` once the answer has been printed."""
    if (waiting := _POSTPONED.get()) is None:
        write()
    else:
        waiting.append(write)


def write_postponed() -> None:
    while waiting := _POSTPONED.get():
        waiting.pop(0)()
