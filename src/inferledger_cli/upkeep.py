"""What ``releases`` and ``cache`` share. Each lists by itself, and has subcommands that free space."""

from typing import TypeVar, cast

import click
from click.core import ParameterSource

T = TypeVar("T")


def inherited(name: str, value: T) -> T:
    """A subcommand's option, which may have been typed before the subcommand's name instead of after it."""
    context = click.get_current_context()
    if context.parent and _was_typed(context.parent, name) and not _was_typed(context, name):
        return cast(T, context.parent.params[name])
    return value


def _was_typed(context: click.Context, name: str) -> bool:
    return context.get_parameter_source(name) is ParameterSource.COMMANDLINE
