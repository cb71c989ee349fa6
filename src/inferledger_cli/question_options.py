"""The filters that ``rank``, ``size``, ``versus``, ``matrix`` and ``place`` share."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import click

from inferledger_cli.numbers import NUMBER, WholeNumber
from inferledger_cli.options import F, option

_FILTERS: dict[str, dict[str, Any]] = {
    "round": {"metavar": "ROUND", "help": "Default: the newest official round."},
    "benchmark": {"metavar": "NAME", "help": "A family, such as llama2-70b, or an official name, such as bert-99."},
    "scenario": {"metavar": "NAME", "help": "Offline, Server, Interactive, SingleStream or MultiStream."},
    "division": {"type": click.Choice(["closed", "open", "network"], case_sensitive=False), "help": "Default: closed."},
    "model": {"metavar": "NAME", "help": "The model's directory. In the open division, each model is a lane."},
    "lane": {"metavar": "LANE_ID", "help": "A lane_id, in place of benchmark, scenario, division and model."},
    "tier": {"metavar": "TIER", "help": "Only this accuracy tier, such as 99.9."},
    "availability": {
        "type": click.Choice(["available", "preview", "rdi", "any"], case_sensitive=False),
        "help": "Default: available.",
    },
    "accelerator": {"metavar": "NAME", "help": "Only this short name or family, or names with these words."},
    "count": {"type": WholeNumber(0, 10**9), "metavar": "N", "help": "Only systems with this many accelerators."},
    "precision": {"metavar": "TYPE", "help": "Only this declared precision, such as fp8."},
    "max-ttft-ms": {"type": NUMBER, "metavar": "MS", "help": "The most p99 time to first token."},
    "max-tpot-ms": {"type": NUMBER, "metavar": "MS", "help": "The most p99 time per output token."},
    "max-latency-ms": {"type": NUMBER, "metavar": "MS", "help": "The most p99 time for a whole query."},
    "include-invalid": {"is_flag": True, "help": "Keep runs that are not valid."},
    "include-unofficial": {"is_flag": True, "help": "Keep results that the round's own table lacks or contradicts."},
}
_ALWAYS_REPEATABLE = ("tier", "availability", "accelerator", "count", "precision")


def filter_options(
    command_name: str, *, repeatable: Collection[str] = (), without: Collection[str] = (), **helps: str
) -> Callable[[F], F]:
    """Passes the keys of ``analysis.selection.Selection``. ``helps`` replaces the help of the filters that it names."""

    def add_options(command: F) -> F:
        for name in reversed([name for name in _FILTERS if name not in without]):
            settings = _FILTERS[name] | {"help": helps.get(name, _FILTERS[name]["help"])}
            if name in (*_ALWAYS_REPEATABLE, *repeatable):
                settings |= {"multiple": True, "help": f"{settings['help']} May be repeated."}
            if name == "round":
                # INFERLEDGER_ROUND belongs to `build`, where it is a list that may name refs.
                settings["envvar"] = f"INFERLEDGER_{command_name.upper()}_ROUND"
            command = option(f"--{name}", **settings)(command)
        return command

    return add_options


def prices_option(command: F) -> F:
    return option(
        "--prices",
        type=click.Path(dir_okay=False, path_type=Path),
        metavar="FILE",
        help="Add costs, from your CSV with the columns accelerator and price_per_gpu_hour.",
    )(command)
