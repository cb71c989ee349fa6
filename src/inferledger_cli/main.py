"""The ``inferledger`` program: it finds the commands, and turns errors into messages and exit codes."""

import errno
import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from inferledger import __version__
from inferledger.errors import OUT_OF_MEMORY, InferledgerError, UsageError
from inferledger.logs import show_logs
from inferledger.sources import show_progress
from inferledger.urls import redact
from inferledger_cli import commands
from inferledger_cli.discovery import PackageGroup
from inferledger_cli.options import debug_option, is_debugging
from inferledger_cli.output import printable

_INTERRUPTED = 130
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_received: list[int] = []
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class _Program(PackageGroup):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _plain_errors(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _plain_errors(ctx):
            outcome = super().invoke(ctx)
            sys.stdout.flush()
            return outcome


@contextmanager
def _plain_errors(context: click.Context) -> Iterator[None]:
    try:
        yield
    except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
        raise
    except (Exception, KeyboardInterrupt) as error:
        # Libraries such as DuckDB turn Ctrl-C into an error of their own.
        if isinstance(error, KeyboardInterrupt) or _received:
            click.echo("Interrupted.", err=True)
            context.exit(_INTERRUPTED)
        if is_debugging(context):
            raise
        click.echo("Error: " + printable(_message(error), keep="\n"), err=True)
        context.exit(2 if isinstance(error, UsageError) else 1)


def _message(error: Exception) -> str:
    if isinstance(error, InferledgerError):
        return str(error)
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    if isinstance(error, OSError) and error.errno in _NO_ROOM:
        return f"Can't write {error.filename or 'the output'}: {error.strerror}. Free some space, or write elsewhere."
    return redact(f"{type(error).__name__}: {error}") + "\nThis was not expected. Add --debug for the traceback."


def _interrupt(number: int, _: object) -> None:
    """The first signal unwinds, which ends git and the workers. A second one doesn't wait for that."""
    if _received:
        os._exit(_INTERRUPTED)
    _received.append(number)
    raise KeyboardInterrupt


def _print_version(context: click.Context, _: click.Parameter, is_asked_for: bool) -> None:
    """click's own option takes the text in advance, which would run git for every command."""
    if is_asked_for and not context.resilient_parsing:
        from inferledger.revision import revision

        click.echo(f"inferledger, version {__version__} ({revision()})")
        context.exit()


@click.group(
    cls=_Program,
    package=commands.__name__,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_version,
    help="Show the version and its commit, and exit.",
)
@debug_option
def cli() -> None:
    """MLPerf Inference results as validated, versioned Parquet, with every number traced to its source line.

    Start with `inferledger demo`, which needs no network.
    """


def main() -> None:
    os.environ.setdefault("DAGSTER_DISABLE_TELEMETRY", "1")
    # Imports and parsing make millions of objects that stay alive, and looking through them all costs seconds.
    gc.set_threshold(200_000, 20, 50)
    for number in _STOP_SIGNALS:
        signal.signal(number, _interrupt)
    show_logs()
    show_progress()
    try:
        cli(prog_name="inferledger")
    finally:
        gc.freeze()  # Nor is it worth looking through them at exit.
        _drop_unwritable_output()


def _drop_unwritable_output() -> None:
    """The failure has been reported. Python would try the write again at exit, and complain once more."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
