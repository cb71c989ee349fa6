"""Calling the command line."""

import subprocess
import sys

from click.testing import CliRunner

from inferledger_cli.main import cli

PROGRAM = [sys.executable, "-m", "inferledger_cli"]


def run(*arguments, code=0, stdin=None):
    """In this process. The result has `stdout` and `stderr`; the exit code must be `code`."""
    result = CliRunner().invoke(
        cli, [str(a) for a in arguments], stdin, catch_exceptions=False, prog_name="inferledger"
    )
    assert result.exit_code == code, result.output
    assert "This was not expected" not in result.stderr
    return result


def run_process(*arguments, code=0, **options):
    """The same, in a process of its own."""
    done = subprocess.run([*PROGRAM, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == code, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done
