"""What keeps a dataset from being published as a site. A site holds every release, so all of them count."""

from inferledger.analysis.official import unofficial_in_history
from inferledger.errors import UsageError
from inferledger.release.dataset import Release
from inferledger.release.local_facts import names_a_local_place

_MOST_NAMED = 5


def require_publishable(release: Release, *, include_unofficial: bool, include_local_paths: bool) -> None:
    """Both objections are given at once, so that overruling one doesn't lead straight to the other."""
    objections = [
        *([] if include_unofficial or release.manifest.synthetic else _unofficial_rounds(release)),
        *([] if include_local_paths else _local_paths(release)),
    ]
    if objections:
        raise UsageError("\n".join(["No site was written.", *objections]))


def _unofficial_rounds(release: Release) -> list[str]:
    rounds = unofficial_in_history(release)
    if not rounds:
        return []
    return [
        *(f"{name} is unofficial in release {found.release_id}: {found.reason}." for name, found in rounds.items()),
        "A site publishes the whole history, where results stay even after their round is replaced or pruned. "
        "Keep private rounds in a dataset of their own, and build the site's dataset from official rounds alone. "
        "To publish them all the same, add --include-unofficial.",
    ]


def _local_paths(release: Release) -> list[str]:
    ids = [each.id for each in release.history() if any(map(names_a_local_place, each.manifest.rounds.values()))]
    if not ids:
        return []
    more = f" and {len(ids) - _MOST_NAMED} more" if len(ids) > _MOST_NAMED else ""
    return [
        f"An older inferledger wrote a local path or an ssh login into the manifest of {', '.join(ids[:_MOST_NAMED])}"
        f"{more}, and a manifest can't be changed. Build the site's dataset in a new folder or, to publish the "
        "paths, add --include-local-paths."
    ]
