from pathlib import Path

import click

from inferledger_cli.folder_export import folder_export_options
from inferledger_cli.options import json_option, option
from inferledger_cli.output import print_json, progress, say


@click.command("site")
@option(
    "--url",
    envvar="INFERLEDGER_SITE_URL",
    metavar="URL",
    help="Where the site will be served. Croissant readers need it to fetch the files over the web.",
)
@option(
    "--include-unofficial",
    is_flag=True,
    envvar="INFERLEDGER_SITE_INCLUDE_UNOFFICIAL",
    help="Publish even if the dataset or its history holds a private round.",
)
@option(
    "--include-local-paths",
    is_flag=True,
    envvar="INFERLEDGER_SITE_INCLUDE_LOCAL_PATHS",
    help="Publish even if an older manifest holds a local path.",
)
@folder_export_options
@json_option
def command(
    *,
    url: str | None,
    include_unofficial: bool,
    include_local_paths: bool,
    out: Path,
    dataset: str,
    release_id: str | None,
    as_json: bool,
) -> None:
    """Write a folder for any static host: the dataset, the report, a page of downloads and Croissant metadata.

    Once it is served, --dataset takes its address, and any Parquet reader takes the files in its latest/ folder.

    \b
    Example:
      inferledger export site --out site --url https://example.org/mlperf
    """
    import inferledger
    from inferledger.site.export import write_site

    release = inferledger.open(dataset, release_id)
    write_site(release, out, url, include_unofficial=include_unofficial, include_local_paths=include_local_paths)
    if not url:
        progress("Without --url, croissant.json has relative addresses, which mlcroissant follows only on a disk.")
    if as_json:
        print_json({"release": release.id, "path": str(out)})
    else:
        say(f"Wrote the site of release {release.id} in {out}. Upload that folder, or open its index.html.")
