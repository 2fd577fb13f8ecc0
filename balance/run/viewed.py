"""The base class of results, which hold tables and leave their wording to a view."""

from pathlib import Path
from pkgutil import resolve_name
from typing import cast

from balance.document.blocks import Section
from balance.document.html import Shown
from balance.document.page import Page


class Viewed(Shown):
    """A result that its view in `balance.views` displays.

    Jupyter and `repr` ask an object to display itself. The view is looked up by name at that moment, as pandas
    looks up its plotting backend, so computing a result imports no view and no Matplotlib.
    """

    folder: Path | None
    """Where it is stored, if it is."""

    def page(self) -> Page:
        """Give the study's title, its answer in plain sentences, and its charts."""
        return cast(Page, resolve_name("balance.views.registry:page_of")(self))

    def sections(self) -> list[Section]:
        return self.page().summary()

    def __repr__(self) -> str:
        return self.page().text()
