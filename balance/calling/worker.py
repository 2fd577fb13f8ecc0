"""A worker process for Python games: both ends of its pipes.

A request is a pickle of `(code, task, arguments)`, where `code` is empty if the worker has it already. The reply is
a pickle of what the task returned or raised. The run in hand is kept in a mapped file, so it outlives a crash.
"""

import mmap
import os
import pickle
import queue
import signal
import struct
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from balance.calling.child import Child
from balance.calling.runs import IDLE
from balance.core.errors import InputError

_START = "from balance.calling.worker import serve; serve()"


class CannotTravel(Exception):
    """A game cannot be rebuilt in another process."""


def _mapped(path: str) -> Any:
    with Path(path).open("r+b") as file:
        return memoryview(mmap.mmap(file.fileno(), 0)).cast("q")


class Worker(Child):
    def __init__(self, import_path: Sequence[str]) -> None:
        with tempfile.NamedTemporaryFile(prefix="balance-", delete=False) as file:
            file.write(struct.pack("q", IDLE))
        self._file = Path(file.name)
        self._code = b""
        own = {"PYTHONPATH": os.pathsep.join(import_path), "PYTHONIOENCODING": "utf-8"}
        env = {"OPENBLAS_NUM_THREADS": "1", **os.environ, **own}
        super().__init__([sys.executable, "-P", "-u", "-c", _START, file.name], None, _mapped(file.name), env)

    def call(self, code: bytes, task: Callable[..., Any], arguments: bytes, timeout: float) -> Any:
        """Have the worker call `task(code, *arguments, beat)`, where `code` and `arguments` are pickles."""
        with self.asked(timeout):
            pickle.dump((b"" if code is self._code else code, task, arguments), self.requests)
            self.requests.flush()
            reply = pickle.load(self.replies)
        self._code = b"" if isinstance(reply, CannotTravel) else code
        if isinstance(reply, Exception):
            raise reply
        return reply

    def stop(self) -> None:
        super().stop()
        self.beat = [self.beat[0]]  # Windows cannot delete a file that is still mapped
        with suppress(OSError):
            self._file.unlink()


def _listen(requests: IO[bytes], asked: queue.SimpleQueue[Any]) -> None:
    """Pass requests on. When the parent has gone, end this process and its own, even if a run hangs."""
    try:
        while True:
            asked.put(pickle.load(requests))
    finally:
        if sys.platform != "win32":
            os.killpg(0, signal.SIGKILL)
        os._exit(0)


def serve() -> None:
    """Answer requests until the parent closes the pipe."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever the game reads or prints must not touch those pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    file, code = sys.argv.pop(), None
    beat = _mapped(file)
    with suppress(OSError):  # on POSIX, so that nothing is left if the parent is killed
        Path(file).unlink()
    asked = queue.SimpleQueue[Any]()
    threading.Thread(target=_listen, args=(requests, asked), daemon=True).start()
    while True:
        packed, task, arguments = asked.get()
        try:
            code = pickle.loads(packed) if packed else code
            reply = pickle.dumps(task(code, *pickle.loads(arguments), beat))
        except InputError as error:
            reply = pickle.dumps(error)
        except (Exception, SystemExit) as error:  # the tasks word the game's own errors
            reply = pickle.dumps(CannotTravel(f"{type(error).__name__}: {error}"))
        replies.write(reply)
        replies.flush()
