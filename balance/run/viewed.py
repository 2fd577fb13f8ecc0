"""The base class of results, which hold tables and leave their wording to a view."""

from pkgutil import resolve_name
from typing import Any

from balance.document.blocks import Section
from balance.document.html import Shown


class Viewed(Shown):
    """A result that its view in `balance.views` displays.

    Jupyter and `repr` ask an object to display itself. The view is looked up by name at that moment, as pandas
    looks up its plotting backend, so computing a result imports no view and no Matplotlib.
    """

    def _view(self) -> Any:
        return resolve_name("balance.views.registry:view_of")(self)

    def sections(self) -> list[Section]:
        return list(self._view().sections(self))

    def __repr__(self) -> str:
        return str(self._view().text(self))
