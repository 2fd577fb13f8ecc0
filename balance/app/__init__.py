"""The live page of `balance explore`. Only `server` and `panels` need Panel."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from balance.core.errors import InputError, whole_number
from balance.loading.scenarios import DEFAULT_PRESET, ScenarioLike, variants

if TYPE_CHECKING:
    from balance.app.server import LivePage


def explore(source: ScenarioLike = DEFAULT_PRESET, *, port: int = 0) -> "LivePage":
    """Serve a page on this machine, on which a scenario's answer moves with its controls. It needs the extra `explore`.

    A notebook shows the returned object as the page. It also has the page's `url`, and `stop()`.

    Args:
        source: The starting point: anything that `load` takes.
        port: The port to listen on; by default any free one.
    """
    if find_spec("panel") is None:
        raise InputError(
            'The live page needs the explore extra: in the checkout, uv tool install ".[explore]", '
            'or for your own environment, pip install ".[explore]".'
        )
    port = whole_number("port", port, 0, 65_535)
    variants(source)  # so that a bad source is refused here, and not on the page
    from balance.app.server import LivePage

    return LivePage(source, port)
