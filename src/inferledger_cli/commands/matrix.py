from typing import Any

import click

from inferledger.errors import UsageError
from inferledger_cli.options import option, reading_options, verbose_option
from inferledger_cli.output import print_json, progress
from inferledger_cli.question_options import filter_options


@click.command("matrix")
@filter_options(
    "matrix",
    repeatable=["benchmark", "scenario"],
    scenario="Offline (the default), Server, Interactive, SingleStream or MultiStream.",
)
@option("--csv", "as_csv", is_flag=True, envvar="INFERLEDGER_MATRIX_CSV", help="Print the table as CSV.")
@verbose_option
@reading_options
def command(
    *, as_csv: bool, verbose: bool, dataset: str, release_id: str | None, as_json: bool, **choices: Any
) -> None:
    """Show each accelerator's best run on each benchmark.

    A cell is samples/s per accelerator, or the score in SingleStream and MultiStream.

    --json prints a row for each cell, with its result_id. With --json or --csv, the remarks go to stderr.

    \b
    Example:
      inferledger matrix --scenario Server --csv > server.csv
    """
    import inferledger
    from inferledger_cli.answers.matrix import print_csv, print_matrix, print_remarks

    if as_csv and as_json:
        raise UsageError("Give --csv or --json, not both.")
    matrix = inferledger.matrix(inferledger.open(dataset, release_id), **choices)
    if not (as_json or as_csv):
        print_matrix(matrix, verbose=verbose)
        return
    if as_json:
        print_json(matrix.rows.to_dicts())
    else:
        print_csv(matrix)
    print_remarks(matrix, progress)
