"""What the commands that export a folder of files share."""

from pathlib import Path

import click

from inferledger_cli.options import F, dataset_option, release_option


def folder_export_options(command: F) -> F:
    """Passes ``dataset``, ``release_id`` and ``out``. INFERLEDGER_OUT names a dataset, so ``--out`` has no variable."""
    out = click.option(
        "--out",
        type=click.Path(file_okay=False, path_type=Path),
        required=True,
        metavar="DIR",
        help="The folder to write in. Its other files are left alone.",
    )
    return dataset_option(release_option(out(command)))


def replace_option(command: F) -> F:
    """It has no variable, so that it can't be left switched on."""
    text = "Write over files in the folder that no export wrote, or that you have edited."
    return click.option("--replace", is_flag=True, help=text)(command)
