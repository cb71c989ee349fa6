"""Keeping a dataset's folder in order around its releases."""

import logging
import random
import time
from collections import Counter
from collections.abc import Iterator

from inferledger.errors import DatasetError, UsageError
from inferledger.release.dataset import LATEST, RELEASES, RETENTION, Dataset, Release
from inferledger.release.manifest import RELEASE_ID
from inferledger.storage import Versioned

log = logging.getLogger("inferledger.release")

LINK = "latest"
_ATTEMPTS = 12


def attempts(dataset: Dataset) -> Iterator[int]:
    """For a loop around a conditional swap, which it leaves on success. Later turns wait a little, at random."""
    for attempt in range(_ATTEMPTS):
        time.sleep(random.uniform(0, 0.2 * attempt))
        yield attempt
    raise DatasetError(f"Others kept changing {dataset.store.location} first. Try again.")


def require_same_kind(dataset: Dataset, latest: Release | None, *, synthetic: bool) -> None:
    if latest and latest.manifest.synthetic != synthetic:
        holds, adds = ("real", "made-up") if synthetic else ("the demo's synthetic", "real")
        raise UsageError(
            f"{dataset.store.location} holds {holds} results, and {adds} ones are never mixed in. "
            "Choose another folder with --out."
        )


def head_to_build_on(dataset: Dataset) -> tuple[Versioned | None, Release | None]:
    """``Dataset.head``, unless ``latest.json`` was lost or set back.

    New releases would then take the numbers of published ones, which ``tidy`` would remove as failed attempts.
    """
    numbers = _numbers(dataset)  # Before the head, so that none can be more than one ahead of it.
    pointer, latest = dataset.head()
    if max(numbers.values(), default=0) > (latest.manifest.sequence if latest else 0) + 1:
        raise DatasetError(
            f"{LATEST} in {dataset.store.location} {f'names {latest.id}' if latest else 'is missing'}, though later "
            f'releases were published. Make it {{"release": "{max(numbers, key=numbers.__getitem__)}"}}, '
            f"or move those out of {RELEASES}/."
        )
    return pointer, latest


def discard_unfinished(dataset: Dataset) -> None:
    """Call it with the publish lock held."""
    for pattern in (f"{RELEASES}/*", LATEST, LINK, RETENTION):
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
    numbers = _numbers(dataset)
    contested = [number for number, count in Counter(numbers.values()).items() if count > 1]
    if not contested:
        return
    # A pinned release was published once, even if latest.json has since been set back by hand.
    release, pinned = dataset.latest(), dataset.retention()[1].pinned
    while release and release.manifest.sequence >= min(contested):
        for name, number in numbers.items():
            if number == release.manifest.sequence and name != release.id and name not in pinned:
                dataset.store.delete(f"{RELEASES}/{name}")
        release = release.parent()


def _numbers(dataset: Dataset) -> dict[str, int]:
    return {name: int(match[1]) for name in dataset.store.names(RELEASES) if (match := RELEASE_ID.fullmatch(name))}
