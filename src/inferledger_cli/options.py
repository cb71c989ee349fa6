"""Options that several commands share. Each has an ``INFERLEDGER_*`` variable."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any] | click.Command)

_DEBUG = "inferledger.debug"


class _Item(click.types.StringParamType):
    """A repeatable option's variable holds its items as a shell would write them."""

    def split_envvar_value(self, rv: str) -> list[str]:
        from inferledger.build.settings import split_list

        return split_list(rv)


class _Once(click.Option):
    """An option with one value. Given two, click would silently keep the last."""

    def add_to_parser(self, parser: Any, ctx: click.Context) -> None:
        parser.add_option(obj=self, opts=self.opts, dest=self.name, action="append", nargs=self.nargs)

    def consume_value(self, ctx: click.Context, opts: Mapping[str, Any]) -> Any:
        given = opts.get(str(self.name))
        if isinstance(given, list) and len(set(given)) > 1:
            raise click.UsageError(f"{self.opts[0]} is given more than once, and takes one value. Keep one.", ctx)
        return super().consume_value(ctx, {**opts, str(self.name): given[0]} if isinstance(given, list) else opts)


def option(flag: str, *names: str, **settings: Any) -> Callable[[F], F]:
    """``click.option``, with the variable named for the flag.

    ``last_wins`` is for an option that says where things are, which a script's caller may override.
    """
    last_wins = settings.pop("last_wins", False)
    settings.setdefault("envvar", "INFERLEDGER_" + flag.removeprefix("--").replace("-", "_").upper())
    if settings.get("multiple"):
        settings.setdefault("type", _Item())
    elif not (last_wins or settings.get("is_flag")):
        settings.setdefault("cls", _Once)
    return click.option(flag, *names, show_envvar=True, **settings)


def debug_option(command: F) -> F:
    def remember(context: click.Context, _: click.Parameter, value: bool) -> None:
        context.meta[_DEBUG] = context.meta.get(_DEBUG) or value

    return option("--debug", is_flag=True, expose_value=False, callback=remember, help="Show tracebacks.")(command)


def is_debugging(context: click.Context) -> bool:
    return bool(context.meta.get(_DEBUG))


def dataset_option(command: F) -> F:
    return option(
        "--dataset",
        default="./dataset",
        show_default=True,
        metavar="DATASET",
        last_wins=True,
        help="The dataset's folder or URL.",
    )(command)


def release_option(command: F) -> F:
    return option(
        "--release",
        "release_id",
        metavar="ID|DATE",
        help="A release's id or number, or a date or time (UTC) at which it was the latest. Default: the latest.",
    )(command)


def json_option(command: F) -> F:
    return option("--json", "as_json", is_flag=True, help="Print JSON.")(command)


def verbose_option(command: F) -> F:
    return option("--verbose", is_flag=True, help="Add every detail and note, and why results were left out.")(command)


def reading_options(command: F) -> F:
    """Passes ``dataset``, ``release_id`` and ``as_json``."""
    return dataset_option(release_option(json_option(command)))


def cache_option(command: F) -> F:
    """Passes ``cache``, which is None for the default."""
    return option(
        "--cache",
        type=click.Path(file_okay=False, path_type=Path),
        metavar="DIR",
        last_wins=True,
        help="Where fetched files and finished steps are kept. Default: the user's cache folder.",
    )(command)
