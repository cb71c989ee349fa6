from typing import TYPE_CHECKING

import click
from humanize import naturalsize

from inferledger_cli.numbers import WholeNumber
from inferledger_cli.options import dataset_option, json_option, option
from inferledger_cli.output import print_json, print_table, say
from inferledger_cli.upkeep import inherited

if TYPE_CHECKING:
    from inferledger.release.manifest import Manifest


@click.group("releases", invoke_without_command=True)
@dataset_option
@json_option
@click.pass_context
def command(context: click.Context, dataset: str, as_json: bool) -> None:
    """List a dataset's releases, oldest first, or pin and prune them."""
    if context.invoked_subcommand:
        return
    import msgspec

    from inferledger.release.dataset import Dataset

    opened = Dataset(dataset)
    manifests = [release.manifest for release in opened.history()][::-1]
    _, retention = opened.retention()
    marks = [{"pinned": m.release in retention.pinned, "pruned": m.release in retention.pruned} for m in manifests]
    if as_json:
        print_json([msgspec.to_builtins(manifest) | mark for manifest, mark in zip(manifests, marks, strict=True)])
        return
    rows = [_row(m, {"latest": m is manifests[-1]} | mark) for m, mark in zip(manifests, marks, strict=True)]
    print_table(["release", "published", "results", "changes", "state", "rounds"], rows)


def _row(manifest: "Manifest", states: dict[str, bool]) -> list[object]:
    rounds = " ".join(name if e.status == "ok" else f"{name}({e.status})" for name, e in manifest.rounds.items())
    return [
        manifest.release,
        manifest.created_at[:19] + "Z",
        manifest.files["results.parquet"].rows,
        manifest.files["changes.parquet"].rows,
        ",".join(state for state, holds in states.items() if holds) or None,
        rounds + (" (synthetic)" if manifest.synthetic else ""),
    ]


@command.command("pin")
@click.argument("name", metavar="ID")
@dataset_option
@json_option
def pin(name: str, dataset: str, as_json: bool) -> None:
    """Spare a release from pruning.

    ID is a release's id, its number, or `latest`.
    """
    _set_pin(name, dataset, as_json, pinned=True)


@command.command("unpin")
@click.argument("name", metavar="ID")
@dataset_option
@json_option
def unpin(name: str, dataset: str, as_json: bool) -> None:
    """Let a pinned release be pruned again."""
    _set_pin(name, dataset, as_json, pinned=False)


def _set_pin(name: str, dataset: str, as_json: bool, *, pinned: bool) -> None:
    from inferledger.release import retention
    from inferledger.release.dataset import Dataset

    release = Dataset(inherited("dataset", dataset)).release(name)
    (retention.pin if pinned else retention.unpin)(release)
    if inherited("as_json", as_json):
        print_json({"release": release.id, "pinned": pinned})
    else:
        say(f"Release {release.id} is {'pinned' if pinned else 'not pinned'}.")


@command.command("prune")
@option("--keep", type=WholeNumber(min=0), required=True, metavar="N", help="How many of the newest stay whole.")
@option("--dry-run", is_flag=True, help="Say what would go, and delete nothing.")
@dataset_option
@json_option
def prune(keep: int, dry_run: bool, dataset: str, as_json: bool) -> None:
    """Delete the tables of old releases.

    The latest and the pinned releases stay whole. Every release keeps its manifest and its changes table.
    """
    from inferledger.release import retention
    from inferledger.release.dataset import Dataset

    pruning = retention.prune(Dataset(inherited("dataset", dataset)), keep, dry_run=dry_run)
    if inherited("as_json", as_json):
        print_json(pruning._asdict() | {"dry_run": dry_run})
        return
    for release_id in pruning.pruned:
        say(f"{'Would prune' if dry_run else 'Pruned'} {release_id}.")
    for release_id in pruning.spared:
        say(f"{release_id} is pinned, and stays.")
    freed = f"{'That would free' if dry_run else 'Freed'} {naturalsize(pruning.freed_bytes)}."
    say(freed if pruning.pruned else "There is nothing to prune.")
