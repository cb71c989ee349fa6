from pathlib import Path

import click

from inferledger_cli.folder_export import folder_export_options, replace_option
from inferledger_cli.output import progress


@click.command("data-docs")
@folder_export_options
@replace_option
def command(dataset: str, release_id: str | None, out: Path, replace: bool) -> None:
    """Run each table's suite on a release, and write the outcome as Great Expectations' Data Docs.

    The pages load their styles and scripts from the web.
    """
    from inferledger.release.dataset import Dataset
    from inferledger.storage.export_folder import write_export

    release = Dataset(dataset).release(release_id)

    from inferledger_expectations.export import data_docs

    write_export(out, data_docs(release), replace=replace)
    progress(f"Wrote the Data Docs of release {release.id}. Open {out / 'index.html'}.")
