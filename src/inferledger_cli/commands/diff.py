from collections import Counter
from typing import TYPE_CHECKING

import click

from inferledger_cli.options import option, reading_options
from inferledger_cli.output import print_json, printable, say

if TYPE_CHECKING:
    from inferledger.audit.diff import Diff
    from inferledger.release.dataset import Release

_MOST_GROUPS = 10
_MOST_ROWS = 3


@click.command("diff")
@click.argument("old", required=False)
@click.argument("new", required=False)
@option("--all", "in_full", is_flag=True, envvar="INFERLEDGER_DIFF_ALL", help="List every row, not the first few.")
@option(
    "--since",
    envvar="INFERLEDGER_DIFF_SINCE",
    metavar="RELEASE",
    help="Show every release that followed this one, each against the one before. Pruned ones too.",
)
@reading_options
def command(
    *,
    old: str | None,
    new: str | None,
    in_full: bool,
    since: str | None,
    dataset: str,
    release_id: str | None,
    as_json: bool,
) -> None:
    """Show the rows and values that changed between two releases, and why.

    A release is given by its id, its number, or a date or time at which it was the latest. NEW defaults to --release
    or the latest, and OLD to its parent. A moved commit or line number alone is no change. --json gives every change,
    as rows of the changes table or, with --since, of change_history.
    """
    from inferledger.audit.diff import diff
    from inferledger.release.dataset import Dataset

    if since is not None and old is not None:
        raise click.UsageError("Give either OLD or --since. With --since, --release says where to stop.")
    releases = Dataset(dataset)
    newer = releases.release(new or release_id)
    if since is not None:
        _show_since(releases.release(since), newer, in_full=in_full, as_json=as_json)
        return
    if old is None and newer.manifest.parent is None:
        if as_json:
            print_json({"old": None, "new": newer.id, "rounds": [], "changes": []})
        else:
            say(f"Release {newer.id} is the first, so nothing has changed yet.")
        return
    found = diff(None if old is None else releases.release(old), newer)
    if as_json:
        rounds = [change._asdict() for change in found.rounds]
        print_json({"old": found.old.id, "new": found.new.id, "rounds": rounds, "changes": found.changes.to_dicts()})
    else:
        _print(found, in_full=in_full)


def _show_since(old: "Release", new: "Release", *, in_full: bool, as_json: bool) -> None:
    from inferledger.audit.diff import steps_since
    from inferledger.release.history import release_rows

    steps = steps_since(old, new)
    if as_json:
        print_json(
            {
                "old": old.id,
                "new": new.id,
                "releases": release_rows(step.new for step in steps).to_dicts(),
                "rounds": [{"release_id": step.new.id, **change._asdict()} for step in steps for change in step.rounds],
                "changes": new.changes_since(old.id).to_dicts(),
            }
        )
        return
    for step in steps:
        _print(step, in_full=in_full)
        say()
    say(f"Releases since {old.id}: {len(steps):,}. Changes: {sum(step.changes.height for step in steps):,}.")


def _print(found: "Diff", *, in_full: bool) -> None:
    from inferledger.audit.diff import summarize
    from inferledger.schema import DERIVED_TABLES

    say(f"{found.old.id} -> {found.new.id}" + (" (synthetic data)" if found.new.manifest.synthetic else ""))
    for change in found.rounds:
        say(printable(f"  {change.round} {change.fact}: {change.old or 'none'} -> {change.new or 'none'}"))
    derived = {table.name for table in DERIVED_TABLES}
    followed: Counter[str] = Counter()
    heading = ["round", "table_name", "change_type", "column_name", "cause"]
    for (name, table, kind, column, cause), groups in summarize(found.changes).group_by(heading, maintain_order=True):
        if table in derived and not in_full:
            followed[table] += int(groups["row_keys"].list.len().sum())
            continue
        what = f"{table}.{column}" if kind == "changed" else table
        say("\n" + printable(f"{name} {what}: {groups['row_keys'].list.len().sum():,} {kind} (cause: {cause})"))
        listed = groups if in_full else groups.head(_MOST_GROUPS)
        for before, after, keys in listed.select("old_value", "new_value", "row_keys").rows():
            if kind == "changed":
                times = f" in {len(keys):,} rows" if len(keys) > 1 else ""
                say(printable(f"  {_quoted(before)} -> {_quoted(after)}{times}"))
            for key in keys if in_full else keys[:_MOST_ROWS]:
                say(printable(f"    {key}"))
            if not in_full and len(keys) > _MOST_ROWS:
                say(f"    and {len(keys) - _MOST_ROWS:,} more")
        if not in_full and groups.height > _MOST_GROUPS:
            say(f"  and {groups.height - _MOST_GROUPS:,} other changes; --all lists them")
    if followed:
        counts = ", ".join(f"{table} {number:,}" for table, number in sorted(followed.items()))
        say(f"\nChanges in the comparison and dimension tables: {counts}. --all lists them.")
    count = found.changes["change_type"].to_list().count
    say(f"\nRows added: {count('added'):,}. Rows removed: {count('removed'):,}. Values changed: {count('changed'):,}.")


def _quoted(value: str | None) -> str:
    return "null" if value is None else f'"{value}"'
