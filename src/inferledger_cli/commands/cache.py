from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

import click
from humanize import naturalsize

from inferledger_cli.numbers import WholeNumber
from inferledger_cli.options import cache_option, json_option, option
from inferledger_cli.output import print_json, print_table, progress, say
from inferledger_cli.upkeep import inherited


@click.group("cache", invoke_without_command=True)
@cache_option
@json_option
@click.pass_context
def command(context: click.Context, cache: Path | None, as_json: bool) -> None:
    """Show what the cache holds, or clear it."""
    if context.invoked_subcommand:
        return
    from inferledger.storage.cache import entries

    folder, rows = _folder(cache), []
    for (kind, name), group in groupby(sorted(entries(folder)), key=lambda entry: (entry.kind, entry.name)):
        sizes, times = zip(*((entry.size_bytes, entry.written_at) for entry in group), strict=True)
        written = f"{datetime.fromtimestamp(max(times), UTC):%Y-%m-%dT%H:%M:%SZ}"
        rows.append((kind, name, len(sizes), written, sum(sizes)))
    total = sum(row[-1] for row in rows)
    if as_json:
        keys = ("kind", "name", "entries", "written_at", "size_bytes")
        contents = [dict(zip(keys, row, strict=True)) for row in rows]
        print_json({"cache": folder, "size_bytes": total, "contents": contents})
    elif rows:
        print_table(["kind", "name", "entries", "written", "size"], [(*row[:-1], naturalsize(row[-1])) for row in rows])
        say(f"\n{naturalsize(total)} in {folder}.")
    else:
        say(f"The cache {folder} is empty.")


@command.command("clear")
@option("--older-than", type=WholeNumber(min=0), metavar="DAYS", help="Only what was written over DAYS days ago.")
@cache_option
@json_option
def clear(older_than: int | None, cache: Path | None, as_json: bool) -> None:
    """Delete fetched files and finished steps.

    A build makes again whatever it needs. Datasets, and other files in the same folder, are left alone.
    """
    from inferledger.storage.cache import clear

    folder = _folder(inherited("cache", cache))
    removed, in_use = clear(folder, older_than)
    freed = sum(entry.size_bytes for entry in removed)
    for entry in in_use:
        progress(f"Warning: {entry.name} stays, because a build is fetching it.")
    if inherited("as_json", as_json):
        print_json({"cache": folder, "removed": len(removed), "in_use": len(in_use), "freed_bytes": freed})
    else:
        say(f"Freed {naturalsize(freed)} in {folder}." if removed else f"There is nothing to clear in {folder}.")


def _folder(cache: Path | None) -> Path:
    from inferledger.build.settings import default_cache

    return cache or default_cache()
