from pathlib import Path

import click

from inferledger_cli.folder_export import folder_export_options, replace_option
from inferledger_cli.output import progress
from inferledger_cli.schema_export import release_if_any


@click.command("expectations")
@folder_export_options
@replace_option
def command(dataset: str, release_id: str | None, out: Path, replace: bool) -> None:
    """Write each table's Great Expectations suite, as TABLE.json.

    Your own context can load a suite, and run it on the table's Parquet file.
    """
    from inferledger.storage.export_folder import write_export
    from inferledger_expectations.export import suite_files

    files = suite_files(release_if_any(dataset, release_id))
    write_export(out, files, replace=replace)
    progress(f"Wrote {len(files)} suites in {out}.")
