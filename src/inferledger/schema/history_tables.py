"""Tables about all releases up to one. They are no files of a release: `load` and `query` put them together."""

from inferledger.schema.model import Column, Table
from inferledger.schema.provenance import CHANGES

_RELEASE = (
    Column("release_id", "string", "The release's id in its dataset.", required=True),
    Column("release_number", "int64", "Its place in publishing order, from 1.", required=True),
    Column("published_at", "timestamp", "When it was published.", required=True),
)

RELEASE_HISTORY = Table(
    "release_history",
    "One row is one release, up to the one that the other tables hold. Pruned releases are among them.",
    key=("release_id",),
    columns=(
        *_RELEASE,
        Column("parent_release_id", "string", "The release before it. Null for the first."),
        Column("rounds", "string", "The rounds that it has rows of, oldest first, joined by commas.", required=True),
        Column("result_count", "int64", "Its rows in `results`.", required=True),
        Column(
            "change_count",
            "int64",
            "Its rows in `changes`. `change_history` has as many, unless that file was lost.",
            required=True,
        ),
    ),
)

CHANGE_HISTORY = Table(
    "change_history",
    "One row is one row of `changes`, of any release up to the one that the other tables hold. Applied to an earlier "
    "release in the order of `release_number`, the rows that follow it give the later one, `source_*` columns aside.",
    key=("release_id", *CHANGES.key),
    columns=(*_RELEASE, *CHANGES.columns),
)

HISTORY_TABLES = (RELEASE_HISTORY, CHANGE_HISTORY)
