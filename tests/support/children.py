"""Calls in a process of their own, to be killed at a chosen write. Each forks from one that has done the imports."""

import itertools
import multiprocessing
import os
import re
import resource
import signal
import sys

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["inferledger_pipelines.in_process", "inferledger_expectations.run", "pytest"])
_CHANGES = ("os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.symlink", "shutil.rmtree")
PATIENCE = 300


class Child:
    """Runs `function(*arguments)`, and sends itself SIGKILL just before a write.

    `kill_at` is the write's number, from 0, or a pattern that its path ends in. Writes are the changes to files
    under the folder `watching`, and the puts and deletes in object storage.
    """

    def __init__(self, function, *arguments, kill_at=None, watching=None, largest_file=None):
        self._answer, sender = _CONTEXT.Pipe(duplex=False)
        setting = (sender, dict(os.environ), kill_at, str(watching), largest_file)
        self._process = _CONTEXT.Process(target=_main, args=(function, arguments, *setting))
        self._process.start()
        sender.close()

    def kill(self):
        self._process.kill()

    def result(self):
        """What the function returned, or `KILLED`."""
        try:
            assert self._answer.poll(PATIENCE), "the child is stuck"
            return self._answer.recv()
        except EOFError:
            self._process.join(PATIENCE)
            assert self._process.exitcode == -signal.SIGKILL, "the child crashed"
            return KILLED
        finally:
            self._process.kill()
            self._process.join()


KILLED = "killed"


def _main(function, arguments, sender, environment, kill_at, watching, largest_file):
    os.environ.clear()
    os.environ.update(environment)
    if largest_file is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    if kill_at is not None:
        _arm(kill_at, watching)
    sender.send(function(*arguments))


def _arm(kill_at, watching):
    import obstore

    numbers = itertools.count()

    def writing(path):
        if next(numbers) == kill_at or (isinstance(kill_at, str) and re.search(f"{kill_at}$", path)):
            os.kill(os.getpid(), signal.SIGKILL)

    def audit(event, details):
        if event in _CHANGES or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)):
            path = str(details[1] if event in ("os.rename", "os.symlink") else details[0])
            if path.startswith(watching) and ".locks" not in path:
                writing(f"{event} {path}")

    def watched(act):
        return lambda store, key, *rest, **options: (
            writing(f"{act.__name__} {key}") or act(store, key, *rest, **options)
        )

    sys.addaudithook(audit)
    obstore.put, obstore.delete = watched(obstore.put), watched(obstore.delete)


def command(*arguments):
    """The command line's exit code and stderr."""
    from click.testing import CliRunner

    from inferledger_cli.main import cli
    from support.workers import without_workers

    without_workers(setattr)  # The writes are watched, and their size is limited, in this process alone.
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    return result.exit_code, result.stderr


def publish(location, round_name, rate):
    from support.datasets import publish_round

    return publish_round(location, round_name, rate).is_new
