"""A real PostgreSQL server on a free loopback port."""

import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from support.programs import program

USER = "tester"
PASSWORD = "not-a-real-password"
_DEADLINE_SECONDS = 120


class PostgresServer:
    """`with PostgresServer() as pg: pg.url`. It asks for a password, which `url` holds."""

    def __enter__(self):
        installed = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda p: float(p.parent.name), reverse=True)
        self._bin = Path(program("initdb", *installed)).resolve().parent
        self._process = None
        self._numbers = itertools.count(1)
        # Not under pytest's own folder, which only its owner may enter.
        self._folder = Path(tempfile.mkdtemp(prefix="inferledger-postgres-"))
        try:
            self._create()
            with socket.socket() as probe:
                probe.bind(("127.0.0.1", 0))
                self.port = probe.getsockname()[1]
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    @property
    def url(self):
        return self.url_of("postgres")

    def url_of(self, database):
        return f"postgresql://{USER}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def create_database(self, name=None):
        """The URL of a new, empty database."""
        name = name or f"test_{next(self._numbers)}"
        self.psql(f'CREATE DATABASE "{name}"')
        return self.url_of(name)

    def psql(self, script, url=None, cwd=None):
        """What `psql` prints for the script: a line for each row, with `|` between values."""
        command = [self._bin / "psql", "-XqAt", "-v", "ON_ERROR_STOP=1", url or self.url]
        done = subprocess.run(command, input=script, capture_output=True, text=True, timeout=_DEADLINE_SECONDS, cwd=cwd)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def start(self):
        """Start it, or start it again on the same port with the same data."""
        log = self._folder / "log"
        settings = ["listen_addresses=127.0.0.1", f"port={self.port}", "unix_socket_directories=", "fsync=off"]
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                [self._bin / "postgres", "-D", self._folder / "data", *(f"--{setting}" for setting in settings)],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=self._folder,
                **_account(),
            )
        deadline = time.monotonic() + _DEADLINE_SECONDS
        while subprocess.run([self._bin / "pg_isready", "-q", "-d", self.url]).returncode:
            assert self._process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)

    def stop(self):
        """Stop at once, as a crash would: connections break, and the next start recovers."""
        if self._process is None:
            return
        process, self._process = self._process, None
        process.send_signal(signal.SIGQUIT)
        try:
            process.wait(_DEADLINE_SECONDS)
        except subprocess.TimeoutExpired:
            for child in psutil.Process(process.pid).children():
                child.kill()
            process.kill()
            process.wait()

    def restart(self):
        self.stop()
        self.start()

    def _create(self):
        account = _account()
        if account:
            os.chown(self._folder, account["user"], account["group"])
        password_file = self._folder / "password"
        password_file.write_text(PASSWORD)
        password_file.chmod(0o644)
        options = ["--no-sync", "--no-locale", "--encoding=UTF8", "--auth=scram-sha-256", f"--username={USER}"]
        done = subprocess.run(
            [self._bin / "initdb", *options, f"--pwfile={password_file}", self._folder / "data"],
            capture_output=True,
            text=True,
            cwd=self._folder,
            **account,
        )
        assert done.returncode == 0, done.stdout + done.stderr


def _account():
    """PostgreSQL won't run as root, so root starts it as `nobody`."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
