import sys

import click

from inferledger.errors import UsageError
from inferledger_cli.options import option, reading_options
from inferledger_cli.output import print_json_rows, print_table


@click.command("query")
@click.argument("sql")
@option(
    "--csv", "as_csv", is_flag=True, envvar="INFERLEDGER_QUERY_CSV", help="Print CSV that is safe in a spreadsheet."
)
@reading_options
def command(sql: str, as_csv: bool, dataset: str, release_id: str | None, as_json: bool) -> None:
    """Run SQL over a release's tables, with DuckDB.

    Start from the table leaderboard. SHOW TABLES lists the others, and DESCRIBE says what each column of one means.

    release_history and change_history cover all releases up to this one. Give - to read the SQL from standard
    input. The table rounds numbers for reading; --json and --csv don't, and they suit answers of any size.

    \b
    Examples:
      inferledger query "DESCRIBE leaderboard"
      inferledger query "SELECT round, count(*) FROM leaderboard GROUP BY ALL ORDER BY ALL"
    """
    import inferledger
    from inferledger.release.query import run_query
    from inferledger_cli.answers.query import print_csv

    if as_csv and as_json:
        raise UsageError("Give --csv or --json, not both.")
    text = sys.stdin.read() if sql == "-" else sql
    with run_query(inferledger.open(dataset, release_id), text) as (names, batches):
        if as_json:
            print_json_rows([dict(zip(names, row, strict=True)) for row in rows] for rows in batches)
        elif as_csv:
            print_csv(names, batches)
        else:
            print_table(names, (row for rows in batches for row in rows))
