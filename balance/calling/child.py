"""A child process that is asked for runs, and is stopped if one of them takes too long."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from pickle import UnpicklingError
from typing import IO, Any, cast

from balance.calling.runs import IDLE, Failure

_TAIL_LINES, _LINE_BYTES = 40, 1000
_POLL_SECONDS = 0.05
_START_SECONDS = 2
"""Added to the time allowed for a child's first run, which may include its start."""
_LIVE: set["Child"] = set()


class Lost(Exception):
    """The child ended, or was stopped, during a run."""

    def __init__(self, run: int, failure: Failure) -> None:
        self.run, self.failure = run, failure


class Child:
    """A process with its pipes. `beat[0]` holds the run that it is playing, and is set by whichever side knows."""

    def __init__(
        self, command: Sequence[str], folder: Path | None, beat: Any, env: Mapping[str, str]
    ) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, env=env, start_new_session=True
        )
        _LIVE.add(self)
        self.requests, self.replies = (
            cast(IO[bytes], one) for one in (self._process.stdin, self._process.stdout)
        )
        self.beat, self._tail = beat, deque[bytes](maxlen=_TAIL_LINES)
        self._calls, self._timeout, self._timed_out = 0, 0.0, False
        self._stopped = threading.Event()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def is_stopped(self) -> bool:
        return self._stopped.is_set()

    @contextmanager
    def asked(self, timeout: float) -> Iterator[None]:
        """Time each run while the caller uses the pipes. Raises `Lost` if they break, and passes on what it printed."""
        self._calls, self._timeout = self._calls + 1, timeout
        try:
            yield
        except (EOFError, OSError, UnpicklingError):
            run = self.beat[0]
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(1)  # for its own exit code
            self.stop()
            code, printed = self._process.returncode, self.printed()
            late = Failure(f"it gave no answer within the timeout of {timeout:g} s", printed, "timeout")
            ended = Failure(f"its process ended with exit code {code}", printed, "crash" if code else "exit")
            raise Lost(run, late if self._timed_out else ended) from None
        self.beat[0] = IDLE
        if text := self.printed():
            print(text, file=sys.stderr)

    def printed(self) -> str:
        """Take the last lines of stderr that have not been taken yet."""
        return (
            b"".join([self._tail.popleft() for _ in range(len(self._tail))]).decode(errors="replace").rstrip()
        )

    def _listen(self) -> None:
        with cast(IO[bytes], self._process.stderr) as stderr:
            self._tail.extend(iter(partial(stderr.readline, _LINE_BYTES), b""))

    def _watch(self) -> None:
        seen, since, grace = (0, IDLE), 0.0, _START_SECONDS
        while not self._stopped.wait(_POLL_SECONDS):
            now = (self._calls, self.beat[0])
            if now != seen or now[1] == IDLE:
                grace = grace if seen[1] == IDLE and now[0] <= 1 else 0
                seen, since = now, time.monotonic()
            elif time.monotonic() - since > self._timeout + grace:
                self._timed_out = True
                self.kill()

    def kill(self) -> None:
        """End the process, and every process that it has started."""
        if sys.platform == "win32":
            import psutil

            with suppress(psutil.Error):
                for descendant in psutil.Process(self._process.pid).children(recursive=True):
                    with suppress(psutil.Error):
                        descendant.kill()
            self._process.kill()
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def stop(self) -> None:
        """End the process, wait for it, and close its pipes."""
        if not self.is_stopped:
            self._stopped.set()
            self.kill()
            self._process.wait()
            self._listener.join(1)
            _LIVE.discard(self)
            for pipe in (self.requests, self.replies):
                with suppress(OSError):
                    pipe.close()


def kill_all() -> None:
    """End every child, when this process must leave at once."""
    for child in list(_LIVE):
        child.kill()
