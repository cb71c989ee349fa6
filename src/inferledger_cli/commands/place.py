from pathlib import Path
from typing import Any

import click

from inferledger_cli.numbers import WholeNumber
from inferledger_cli.options import option, reading_options, verbose_option
from inferledger_cli.output import print_json, printable, progress
from inferledger_cli.question_options import filter_options


@click.command("place")
@click.argument("logs", type=click.Path(path_type=Path))
@option("--benchmark", required=True, metavar="NAME", help="What the run ran, such as llama2-70b or bert-99.")
# The variables of the same names filter `rank`, and say nothing of the user's machine.
@option(
    "--accelerator",
    required=True,
    envvar="INFERLEDGER_PLACE_ACCELERATOR",
    metavar="NAME",
    help="What it ran on, such as B200. It may be one that no round has.",
)
@option(
    "--count",
    type=WholeNumber(1, 10**9),
    required=True,
    envvar="INFERLEDGER_PLACE_COUNT",
    metavar="N",
    help="How many accelerators served it, on all nodes together.",
)
@filter_options(
    "place",
    without=["benchmark", "accelerator", "count", "lane"],
    scenario="Default: the log's. A Server log is Interactive if its limits or its folder's name say so.",
)
@verbose_option
@reading_options
def command(logs: Path, dataset: str, release_id: str | None, as_json: bool, verbose: bool, **choices: Any) -> None:
    """Show where your own run would stand among the published ones.

    LOGS is a file or folder, in any layout, from LoadGen (a detail log, a summary or both) or from the endpoints
    harness. Each timed run in it is placed among the runs of `rank`, and the other options filter those. Its
    settings are checked against the round's rules, as a build checks them. The run is unverified, and nothing is
    written.

    --json prints an object for one run, and a list of them for several.

    \b
    Example:
      inferledger place my-run --benchmark llama2-70b --accelerator B200 --count 8
    """
    from dataclasses import asdict

    import inferledger
    from inferledger.analysis.placing.answer import not_placed
    from inferledger_cli.answers.placement import print_placements

    placements = inferledger.place(inferledger.open(dataset, release_id), logs, **choices)
    if as_json:
        runs = [asdict(run) for run in placements.runs]
        print_json(runs if len(runs) > 1 else runs[0])
        for sentence in not_placed(placements):
            progress(printable(sentence))
    else:
        print_placements(placements, verbose=verbose)
