"""Long-running programs that a test starts, and waiting for what they do."""

import contextlib
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil

DEADLINE_SECONDS = 900


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Service:
    """`with Service(command, folder) as service`. It runs in the folder, and ends with all that it started."""

    def __init__(self, command, folder, environment=None):
        self.command, self.folder = [str(part) for part in command], Path(folder)
        self.environment = dict(os.environ if environment is None else environment)
        self.environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self.log = self.folder / f"{Path(self.command[0]).name}.log"

    def __enter__(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as output:
            self._process = subprocess.Popen(
                self.command,
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        return self

    def __exit__(self, *_):
        # Dagster's processes can outlive SIGTERM, and its runs leave the process group.
        if self._process.poll() is None:
            parent = psutil.Process(self._process.pid)
            parent.suspend()
            for process in (*parent.children(recursive=True), parent):
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
        self._process.wait()

    def output(self):
        return self.log.read_text(errors="replace")

    def wait_for(self, condition, what):
        """The condition's first true value. If the program ends or never gets there, the failure shows its log."""
        deadline = time.monotonic() + DEADLINE_SECONDS
        while not (value := condition()):
            assert self._process.poll() is None, f"It ended before {what}:\n{self.output()[-6000:]}"
            assert time.monotonic() < deadline, f"It never came to {what}:\n{self.output()[-6000:]}"
            time.sleep(0.5)
        return value
