from pathlib import Path

import click

from inferledger_cli.folder_export import replace_option
from inferledger_cli.options import option, reading_options
from inferledger_cli.output import print_json, print_table, progress


@click.command("csv")
@click.argument("tables", nargs=-1, metavar="[TABLE]...")
@option(
    "--out",
    default="./csv",
    envvar="INFERLEDGER_CSV_OUT",
    show_default=True,
    metavar="FOLDER",
    help="Where to write. For one table, also a .csv file, or - for standard output.",
)
@option("--exact", is_flag=True, help="Leave text as it is, for programs. Not safe to open in a spreadsheet.")
@replace_option
@reading_options
def command(
    tables: tuple[str, ...], out: str, exact: bool, replace: bool, dataset: str, release_id: str | None, as_json: bool
) -> None:
    """Write tables as CSV that is safe to open in a spreadsheet. Default: all of them.

    Text that a spreadsheet would run as a formula gets an apostrophe in front. Numbers stay numbers.

    \b
    Example:
      inferledger export csv results systems --out csv
    """
    import inferledger
    from inferledger.storage.export_folder import write_export
    from inferledger.storage.output import write_output
    from inferledger.warehouse.layout import layouts
    from inferledger.warehouse.spreadsheet import SHEET_ROWS, to_csv

    is_one_file = out == "-" or (out.lower().endswith(".csv") and not Path(out).is_dir())
    if is_one_file and len(tables) != 1:
        raise click.UsageError(f"--out {out} holds one table. Name it, as in `export csv results`, or give a folder.")
    if "://" in out:
        raise click.UsageError("--out takes a local path, not a URL.")
    release = inferledger.open(dataset, release_id)
    if release.manifest.synthetic:
        progress("SYNTHETIC DATA: every submitter and number is made up.")
    frames = {name: release.table(name) for name in tables or [table.name for table in layouts(release)]}
    if out == "-":
        click.echo(to_csv(frames[tables[0]], exact=exact), nl=False)
        return
    if is_one_file:
        write_output(Path(out), to_csv(frames[tables[0]], exact=exact))
    else:
        files = {f"{name}.csv": to_csv(frame, exact=exact) for name, frame in frames.items()}
        write_export(Path(out), files, replace=replace)
    written = []
    for name, frame in frames.items():
        path = Path(out) if is_one_file else Path(out, f"{name}.csv")
        written.append({"table": name, "rows": frame.height, "path": str(path)})
        if frame.height > SHEET_ROWS and not exact:
            progress(f"Warning: a spreadsheet shows only the first {SHEET_ROWS:,} rows of {path}.")
    if as_json:
        print_json(written)
    else:
        print_table(["table", "rows", "path"], [list(entry.values()) for entry in written])
