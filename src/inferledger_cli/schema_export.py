"""What the commands that export a schema share."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from inferledger_cli.options import F, dataset_option, release_option
from inferledger_cli.output import progress

if TYPE_CHECKING:
    from inferledger.release.dataset import Release


def schema_export_options(command: F) -> F:
    """Passes ``dataset``, ``release_id`` and ``out``. INFERLEDGER_OUT names a dataset, so ``--out`` has no variable."""
    out = click.option(
        "--out", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Default: standard output."
    )
    return dataset_option(release_option(out(command)))


def release_if_any(dataset: str, release_id: str | None) -> "Release | None":
    """A schema needs no data, so only a dataset or release that was asked for has to exist."""
    from inferledger.release.dataset import Dataset

    source = click.get_current_context().get_parameter_source("dataset")
    opened = Dataset(dataset)
    if source is click.core.ParameterSource.DEFAULT and release_id is None and opened.latest() is None:
        progress(f"There is no dataset at {dataset}, so these are the tables that this version writes.")
        return None
    return opened.release(release_id)


def emit(text: str, out: Path | None) -> None:
    from inferledger.storage.output import write_output

    if out is None or str(out) == "-":
        click.echo(text, nl=False)
    else:
        write_output(out, text.encode())
        progress(f"Wrote {out}.")
