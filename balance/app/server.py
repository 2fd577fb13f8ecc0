"""Serving the page with Panel, to this machine alone, from a thread of its own."""

import asyncio
import atexit
import errno
import tempfile
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from panel.io import state
from panel.io.server import get_server
from tornado.routing import Matcher, Rule
from tornado.web import ErrorHandler, OutputTransform

from balance.app.panels.tab import Tab
from balance.core.errors import InputError
from balance.core.privacy import UPLOADS
from balance.loading.scenarios import ScenarioLike

_LOOPBACK = "127.0.0.1"


class _Foreign(Matcher):
    """Matches a request for another host name, as in DNS rebinding, or from another site's page."""

    def __init__(self, hosts: list[str]) -> None:
        self._hosts, self._origins = hosts, [None, *(f"http://{host}" for host in hosts)]

    def match(self, request: Any) -> dict[str, Any] | None:
        is_ours = request.host.lower() in self._hosts and request.headers.get("Origin") in self._origins
        return None if is_ours else {}


class _StayingLocal(OutputTransform):
    """Has the browser refuse any request of the page's to another server."""

    def transform_first_chunk(self, status_code: int, headers: Any, chunk: bytes, finishing: bool) -> Any:
        headers["Content-Security-Policy"] = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"
        return status_code, headers, chunk


class LivePage:
    """A page that is served at `url` until `stop` is called, or Python ends. A notebook shows it in a frame."""

    def __init__(self, source: ScenarioLike, port: int) -> None:
        self._source, self._tabs, self._stopping = source, set[Tab](), asyncio.Event()
        listening = Future[int]()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(port, listening)), daemon=True)
        self._thread.start()
        try:
            self.url = f"http://{_LOOPBACK}:{listening.result()}/"
        except OSError as error:
            cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used ({error.strerror})"
            raise InputError(f"Port {port} {cause}. Choose another, or give none for any free one.") from None
        atexit.register(self.stop)

    def stop(self) -> None:
        """Stop the page, its work and its processes, and remove what was uploaded."""
        atexit.unregister(self.stop)
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._stopping.set)
            self._thread.join()

    async def _serve(self, port: int, listening: Future[int]) -> None:
        self._loop = asyncio.get_running_loop()
        with tempfile.TemporaryDirectory(prefix=UPLOADS, ignore_cleanup_errors=True) as folder:
            try:
                server = get_server(
                    lambda: self._opened(Path(folder)),
                    port,
                    _LOOPBACK,
                    title="balance explore",
                    location=False,
                    transforms=[_StayingLocal],
                )
                hosts = [f"{name}:{server.port}" for name in (_LOOPBACK, "localhost")]
                hosts += [_LOOPBACK, "localhost"] * (server.port == 80)
                server._tornado.websocket_origins.update(hosts)
                server._tornado.add_handlers(
                    ".*", [Rule(_Foreign(hosts), ErrorHandler, {"status_code": 403})]
                )
                server.start()
            except Exception as error:
                listening.set_exception(error)
                return
            listening.set_result(server.port or port)
            await self._stopping.wait()
            for tab in list(self._tabs):
                tab.close()
            server.unlisten()
            for client in list(server._tornado._clients):
                client._socket.close()

    def _opened(self, folder: Path) -> Any:
        """Make a page of its own for each tab."""
        self._tabs.add(tab := Tab(self._source, folder))

        def closed(_: object) -> None:
            tab.close()
            self._tabs.discard(tab)

        state.on_session_destroyed(closed)
        return tab.template

    def _repr_html_(self) -> str:
        return f'<iframe src="{self.url}" title="balance explore" style="width:100%;height:820px;border:0"></iframe>'

    def __repr__(self) -> str:
        return f"<live page at {self.url}>"
