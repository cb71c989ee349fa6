"""Keeping a dataset's folder in order around its releases."""

import logging

from inferledger.errors import DatasetError, UsageError
from inferledger.release import commit, local_facts
from inferledger.release.dataset import LATEST, RELEASES, RETENTION, Dataset, Release
from inferledger.release.manifest import MANIFEST, RELEASE_ID
from inferledger.storage import Versioned

log = logging.getLogger("inferledger.release")

LINK = "latest"


def require_same_kind(dataset: Dataset, latest: Release | None, *, synthetic: bool) -> None:
    if latest and latest.manifest.synthetic != synthetic:
        holds, adds = ("real", "made-up") if synthetic else ("the demo's synthetic", "real")
        raise UsageError(
            f"{dataset.store.location} holds {holds} results, and {adds} ones are never mixed in. "
            "Choose another folder with --out."
        )


def head_to_build_on(dataset: Dataset) -> tuple[Versioned | None, Release | None]:
    """``Dataset.head``, unless ``latest.json`` was lost or set back: a new release would then fork the history."""
    # In this order, a release that another build commits meanwhile is either still marked or no later than the head.
    folders = list(filter(RELEASE_ID.fullmatch, dataset.store.names(RELEASES)))
    unpublished = commit.marked_unpublished(dataset)
    pointer, latest = dataset.head()
    later = [
        name
        for name in folders
        if commit.number_of(name) > (latest.manifest.sequence if latest else 0)
        if name not in unpublished and dataset.store.exists(f"{RELEASES}/{name}/{MANIFEST}")
    ]
    if later:
        newest = max(later, key=commit.number_of)
        raise DatasetError(
            f"{LATEST} in {dataset.store.location} {f'names {latest.id}' if latest else 'is missing'}, though "
            f'{RELEASES}/ holds the release {newest}. Make it {{"release": "{newest}"}}, '
            f"or move {', '.join(later)} out of {RELEASES}/."
        )
    return pointer, latest


def discard_unfinished(dataset: Dataset) -> None:
    """Call it with the publish lock held."""
    for pattern in (f"{RELEASES}/*", f"{commit.MARKERS}/*", f"{local_facts.FOLDER}/*", LATEST, LINK, RETENTION):
        dataset.store.discard_unfinished(pattern)


def tidy(dataset: Dataset) -> None:
    """Finish what a killed build left: move the ``latest`` link, and remove releases that were never published.

    Call it with the publish lock held. The dataset is whole without this, so a failure is only a warning.
    """
    for chore in (discard_unfinished, _remove_unpublished, _move_link):
        try:
            chore(dataset)
        except DatasetError as error:
            log.warning("The releases are whole, but tidying up around them failed. %s", error)


def _move_link(dataset: Dataset) -> None:
    if release := dataset.latest():
        dataset.store.link(LINK, f"{RELEASES}/{release.id}")


def _remove_unpublished(dataset: Dataset) -> None:
    """A folder goes only once a published release has its number. A build still writing it can then never commit it."""
    for release_id in commit.marked_unpublished(dataset):
        winner = commit.published_with_number_of(dataset, release_id)
        # A pinned release was published once, even if latest.json has since been set back by hand.
        if winner == release_id or release_id in dataset.retention()[1].pinned:
            commit.unmark(dataset, release_id)
        elif winner:
            commit.remove_unpublished(dataset, release_id)
