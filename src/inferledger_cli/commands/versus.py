from typing import Any

import click

from inferledger_cli.numbers import without_grouping
from inferledger_cli.options import option, reading_options, verbose_option
from inferledger_cli.output import print_json
from inferledger_cli.question_options import filter_options, prices_option


@click.command("versus")
@click.argument("a", metavar="A[@ROUND]")
@click.argument("b", metavar="B[@ROUND]")
@option(
    "--claim",
    type=without_grouping,
    metavar="RATIO",
    help="A quoted ratio of A to B to check, such as 1.3. One under 1 needs its x, as in 0.9x.",
)
@prices_option
@filter_options(
    "versus",
    repeatable=["benchmark", "scenario"],
    without=["accelerator"],
    round="The round of each side that has no @ROUND. Default: every official round.",
)
@verbose_option
@reading_options
def command(a: str, b: str, dataset: str, release_id: str | None, as_json: bool, verbose: bool, **choices: Any) -> None:
    """Compare two accelerators, in each lane that they share.

    A lane's ratio is A's best run over B's best, in samples/s per accelerator, from any rounds that compare. Its row
    gives each run's round and number of accelerators, and a caution where the ratio may mislead. One accelerator in
    two rounds shows what software gained.

    \b
    Examples:
      inferledger versus B300 MI355X --claim 1.3
      inferledger versus GB300@v6.0 GB300@v5.1
    """
    from dataclasses import asdict

    import inferledger
    from inferledger.analysis.caveats import NOT_VERIFIED
    from inferledger_cli.answers.versus import print_versus

    answer = inferledger.versus(inferledger.open(dataset, release_id), a, b, **choices)
    if as_json:
        print_json(asdict(answer) | {"notes": [*answer.notes, NOT_VERIFIED]})
    else:
        print_versus(answer, verbose=verbose)
