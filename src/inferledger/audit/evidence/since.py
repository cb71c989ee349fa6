"""A pack against a dataset: whether the dataset published these rows, and what has happened to them since."""

from typing import Any

import polars as pl

from inferledger.audit.evidence.pack import excerpt, packed_rows
from inferledger.audit.verification.outcome import Discrepancy, Since, Verification, in_row
from inferledger.audit.verification.published import Published
from inferledger.errors import DatasetError
from inferledger.release.changes import KEY_SEPARATOR, changes_between, row_key
from inferledger.release.dataset import Release
from inferledger.release.manifest import MANIFEST
from inferledger.schema import ACCURACY, COMPLIANCE, FINDINGS, LATENCIES, RESULTS, SYSTEMS
from inferledger.schema.ids import WHOLE_ROW

_DETAILS = (LATENCIES, ACCURACY, COMPLIANCE)
_OF_A_RESULT = (RESULTS, SYSTEMS, *_DETAILS)


def check_against_dataset(packed: Published, latest: Release, verification: Verification) -> None:
    """What happened later is news, and never changes the verdict."""
    own = next((release for release in latest.history() if release.id == packed.manifest.release), None)
    changes = None
    if own:
        _check_origin(packed, own, verification)
        try:
            changes = latest.changes_since(own.id)
        except DatasetError as error:
            verification.not_covered.append(f"Which release made each later change. {error}")
    else:
        verification.not_covered.append(
            f"Whether release {packed.manifest.release} holds these rows: {latest.dataset.store.location} doesn't "
            f"have it, so the results are only set against its release {latest.id}."
        )
    is_history = changes is not None
    if changes is None:
        try:
            changes = _differences(packed, latest)
        except DatasetError as error:
            verification.not_covered.append(f"What has happened to the results since. {error}")
            return
    changes = _of_packed_columns(changes, packed)
    verification.since = [
        _since(result_id, system_key, changes, latest, is_history=is_history)
        for result_id, system_key in packed.tables[RESULTS.name].select("result_id", "system_key").rows()
    ]


def _check_origin(packed: Published, release: Release, verification: Verification) -> None:
    """It also covers what a pack's own files can't give, such as the findings that compare results."""
    if excerpt(packed.manifest, packed.rounds) != excerpt(release.manifest, packed.rounds):
        verification.add(Discrepancy("mismatch", f"it is not what release {release.id} records", path=MANIFEST))
    try:
        stored = packed_rows(release, packed.result_ids or ())
    except DatasetError as error:
        verification.not_covered.append(f"Whether release {release.id} holds these rows. {error}")
        return
    for table in (RESULTS, SYSTEMS, FINDINGS):
        in_pack, in_release = packed.tables[table.name], stored.tables[table.name]
        verification.checked["rows against the dataset's release"] += in_pack.height
        unmatched = pl.concat([in_pack, in_release]).unique(keep="none", maintain_order=True)
        for row in unmatched.filter(row_key(table).is_first_distinct()).to_dicts():
            verification.add(in_row(table, row, None, f"the pack doesn't have it as release {release.id} does"))


def _differences(packed: Published, latest: Release) -> pl.DataFrame:
    """In place of the history, where none leads from the pack's release to this one."""
    now = packed_rows(latest, packed.result_ids or ())
    old, new = ({table.name: side.tables[table.name] for table in _OF_A_RESULT} for side in (packed, now))
    changes = changes_between(old, new, packed.manifest.rounds, latest.manifest.rounds)
    return _of_packed_columns(changes, now).with_columns(release_id=pl.lit(latest.id), published_at=latest.published_at)


def _of_packed_columns(changes: pl.DataFrame, packed: Published) -> pl.DataFrame:
    """A column that a later version added is no change to what was packed."""
    for table in _OF_A_RESULT:
        is_later_column = pl.col("column_name").is_in(list(packed.absent_columns[table.name]))
        changes = changes.remove(is_later_column, table_name=table.name)
    return changes


def _since(result_id: str, system_key: str, changes: pl.DataFrame, latest: Release, *, is_history: bool) -> Since:
    table, key = pl.col("table_name"), pl.col("row_key")
    own = changes.filter(
        ((table == RESULTS.name) & (key == result_id))
        | ((table == SYSTEMS.name) & (key == system_key))
        | (table.is_in([each.name for each in _DETAILS]) & key.str.starts_with(f"{result_id}{KEY_SEPARATOR}"))
    )
    comings_and_goings = own.filter(table_name=RESULTS.name, column_name=WHOLE_ROW)
    # The result's own row stands for all the rows that came or went with it.
    came_or_went_with_it = pl.col("release_id").is_in(comings_and_goings["release_id"].to_list())
    own = own.remove(came_or_went_with_it & (table != RESULTS.name))
    listed: list[dict[str, Any]] = own.drop("round", "release_number", strict=False).to_dicts()
    if comings_and_goings.height and comings_and_goings["change_type"][-1] == "removed":
        return Since(result_id, "removed" if is_history else "absent", latest.id, listed)
    if not listed:
        return Since(result_id, "unchanged", latest.id, listed)
    return Since(result_id, "changed" if is_history else "different", latest.id, listed)
