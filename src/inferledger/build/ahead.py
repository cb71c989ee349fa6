"""Worker processes that parse and curate rounds while the main process is still loading Dagster.

They only fill the workspace. The assets then find their results there, or wait for them, or, if a
worker failed, do the work themselves and report why it fails.
"""

import gc
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE

import msgspec

from inferledger.build.builder import Builder
from inferledger.build.settings import Settings
from inferledger.build.snapshot import Snapshot

_MOST_WORKERS = 4


class _Order(msgspec.Struct):
    snapshot: Snapshot
    location: str
    cache: str
    work: str | None


class Workers:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._orders: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._processes: list[subprocess.Popen[bytes]] = []
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._most = min(cores if cores > 1 else 0, _MOST_WORKERS)

    def add(self, snapshot: Snapshot) -> None:
        settings = self._builder.settings
        order = _Order(snapshot, self._builder.location(snapshot.round), str(settings.cache), settings.work)
        self._orders.put(msgspec.json.encode(order) + b"\n")
        if len(self._processes) < self._most:
            # Orders go through a pipe, not the command line, because a location may hold a token.
            command = [sys.executable, "-P", "-m", __name__]
            with suppress(OSError):
                self._processes.append(subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL))
                threading.Thread(target=self._feed, args=(self._processes[-1],), daemon=True).start()

    def finish(self) -> None:
        """No more orders will come, so each worker ends once there is nothing left to take."""
        for _ in self._processes:
            self._orders.put(None)

    def stop(self) -> None:
        self.finish()
        for process in self._processes:
            process.kill()
            process.wait()

    def _feed(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        with suppress(OSError), process.stdin, process.stdout:
            while order := self._orders.get():
                process.stdin.write(order)
                process.stdin.flush()
                if not process.stdout.readline():
                    return


@contextmanager
def working_ahead(builder: Builder) -> Iterator[Workers]:
    workers = Workers(builder)
    try:
        yield workers
    finally:
        workers.stop()


def _serve() -> None:
    os.nice(5)  # The main process has the longest chain of work that can't be split.
    gc.disable()  # A round makes millions of small objects and no cycles worth finding until it is done.
    for line in sys.stdin.buffer:
        order = msgspec.json.decode(line, type=_Order)
        settings = Settings(repos={order.snapshot.round: order.location}, cache=Path(order.cache), work=order.work)
        with suppress(Exception):
            Builder(settings).tables(order.snapshot)
        gc.collect()
        print(flush=True)


if __name__ == "__main__":
    _serve()
