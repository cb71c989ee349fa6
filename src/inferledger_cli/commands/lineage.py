from typing import TYPE_CHECKING

import click

from inferledger_cli.options import option, reading_options, verbose_option
from inferledger_cli.output import print_json, printable, progress

if TYPE_CHECKING:
    import polars as pl

    from inferledger.release.dataset import Release


@click.command("lineage")
@click.argument("result", required=False)
@option("--column", metavar="COLUMN", help="One column of results, or of its system. Default: all that have lineage.")
@option("--file", metavar="PATH", help="List what depends on an upstream file, given by its path or URL.")
@option(
    "--value", metavar="NUMBER", help='Find the results that a quoted number may come from, such as "2.5M tokens/s".'
)
@verbose_option
@reading_options
def command(
    *,
    result: str | None,
    column: str | None,
    file: str | None,
    value: str | None,
    verbose: bool,
    dataset: str,
    release_id: str | None,
    as_json: bool,
) -> None:
    """Trace a result's numbers to upstream's lines, or a file or number back to results.

    RESULT is a result_id, an upstream URL or path, or a fragment that matches one result. A public id lists its
    results. A point of MLPerf Endpoints is named in the same ways, by its point_dir.

    \b
    Examples:
      inferledger lineage --value 100,282
      inferledger lineage "AMD/results/8xMI355X_2xEPYC_9575F llama2-70b-99/Server" --column score
      inferledger lineage --file closed/AMD/systems/8xMI355X_2xEPYC_9575F.json
      inferledger lineage 5.1-0087
    """
    import inferledger
    from inferledger.audit.lineage import reverse
    from inferledger_cli.answers.lineage import print_dependents, print_matches

    if [result, file, value].count(None) != 2:
        raise click.UsageError("Give one of RESULT, --file and --value.")
    release = inferledger.open(dataset, release_id)
    if file is not None:
        rows = reverse.dependents(release, file)
        rows = rows.filter(column_name=column) if column else rows
        if as_json:
            _print_json_rows(release, "dependents", rows)
        else:
            print_dependents(rows)
    elif value is not None:
        rows = inferledger.find_value(release, value, column)
        if as_json:
            _print_json_rows(release, "matches", rows)
        else:
            print_matches(rows, value, release.id, verbose=verbose)
        click.get_current_context().exit(0 if rows.height else 1)
    elif result is not None and not (
        reverse.is_public_id(result) and _list_public_id(release, result.strip(), column, as_json=as_json)
    ):
        _print_trace(release, result, column, as_json=as_json)


def _print_trace(release: "Release", text: str, column: str | None, *, as_json: bool) -> None:
    import msgspec

    from inferledger.audit.lineage.forward import lineage
    from inferledger_cli.answers.lineage import print_trace

    traced = lineage(release, text, column)
    if as_json:
        print_json(msgspec.to_builtins(traced))
    else:
        print_trace(traced, expand=column is not None)


def _print_json_rows(release: "Release", name: str, rows: "pl.DataFrame") -> None:
    print_json({"release": release.id, "synthetic": release.manifest.synthetic, name: rows.to_dicts()})


def _list_public_id(release: "Release", public_id: str, column: str | None, *, as_json: bool) -> bool:
    """False if the id never named anything. With a column, an id that has one result is traced instead."""
    from inferledger.audit.lineage.reverse import earlier_uses, results_with_public_id
    from inferledger_cli.answers.lineage import print_results_of_id

    rows, earlier = results_with_public_id(release, public_id), earlier_uses(release, public_id)
    notes = [f"In release {use.release}, {public_id} named another system: {', '.join(use.systems)}" for use in earlier]
    if (column and rows.height == 1) or not (rows.height or earlier):
        for note in notes:
            progress(printable(note))
        return False
    if as_json:
        uses = [use._asdict() for use in earlier]
        print_json({"release": release.id, "public_id": public_id, "results": rows.to_dicts(), "earlier": uses})
        return True
    print_results_of_id(rows, public_id, notes)
    return True
