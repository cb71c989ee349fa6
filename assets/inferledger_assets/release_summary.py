"""What the asset ``release`` shows of a release."""

from collections.abc import Iterator, Mapping
from typing import Any

import dagster as dg
import polars as pl

from inferledger.analysis.news.answer import news
from inferledger.analysis.news.markdown import news_markdown
from inferledger.analysis.scope import rounds_of
from inferledger.release.dataset import Release
from inferledger.release.publish import Publication
from inferledger.schema import COMPARED_TABLES, RESULTS, SYSTEMS
from inferledger.schema.ids import WHOLE_ROW

_FIRST_ROWS = 5
_MOST_VALUES = 8
_LONGEST_VALUE = 120
# A correction is usually of a system, and the other tables only follow it.
_TABLE_ORDER = list(dict.fromkeys(table.name for table in (SYSTEMS, RESULTS, *COMPARED_TABLES)))


def release_metadata(release: Release, publication: Publication, failures: Mapping[str, str]) -> dict[str, Any]:
    manifest = release.manifest
    return {
        "release": release.id,
        "is_new": publication.is_new,
        "dataset": release.dataset.store.location,
        "dagster/row_count": manifest.files["results.parquet"].rows or 0,
        "rebuilt": dg.MetadataValue.json(publication.rebuilt),
        "failures": dg.MetadataValue.json(dict(failures)),
        "changes": dg.MetadataValue.md(_changes(release)),
        "commits": dg.MetadataValue.json({name: entry.commit for name, entry in manifest.parts.items()}),
        **_news_of_new_round(release, publication),
    }


def _news_of_new_round(release: Release, publication: Publication) -> dict[str, dg.MarkdownMetadataValue]:
    """Of the newest round that has results for the first time. A correction to a round is no news."""
    if not publication.is_new:
        return {}
    rounds = rounds_of(release.table("results", ["round"]))
    new_rounds = [name for name in rounds if release.manifest.parent is None or _is_wholly_added(release, name)]
    return {"news": dg.MetadataValue.md(news_markdown(news(release, round=new_rounds[-1])))} if new_rounds else {}


def _is_wholly_added(release: Release, round_name: str) -> bool:
    changes = release.scan("changes").filter(table_name=RESULTS.name, round=round_name)
    kinds = changes.select("change_type").collect().to_series().to_list()
    return kinds == ["added"] * release.manifest.rounds[round_name].results


def _changes(release: Release) -> str:
    if release.manifest.parent is None:
        return "This is the first release."
    changes = release.table("changes")
    if changes.is_empty():
        return "No row changed."
    counts = changes.group_by("table_name", "change_type").len().sort("table_name", "change_type")
    totals = [
        f"- `{table}`: {count:,} {'value' if kind == 'changed' else 'row'}{'' if count == 1 else 's'} {kind}"
        for table, kind, count in counts.rows()
    ]
    return "\n".join([*totals, "", "The first rows:", "", *_first_rows(changes)])


def _first_rows(changes: pl.DataFrame) -> Iterator[str]:
    """Rows with changed values come before rows that were added or removed."""
    table_rank = pl.col("table_name").replace_strict(_TABLE_ORDER, range(len(_TABLE_ORDER)), default=len(_TABLE_ORDER))
    ordered = changes.sort(pl.col("column_name") == WHOLE_ROW, table_rank, maintain_order=True)
    for table, key in ordered.select("table_name", "row_key").unique(maintain_order=True).head(_FIRST_ROWS).rows():
        yield f"- `{table}` {_as_code(key)}"
        for change in changes.filter(table_name=table, row_key=key).head(_MOST_VALUES).iter_rows(named=True):
            if change["column_name"] == WHOLE_ROW:
                yield f"  - {change['change_type']}"
            else:
                old, new = _as_code(change["old_value"]), _as_code(change["new_value"])
                yield f"  - `{change['column_name']}`: {old} → {new}"


def _as_code(value: str | None) -> str:
    """Upstream's text must not become Markdown."""
    return "null" if value is None else "`" + " ".join(value.replace("`", "'").split())[:_LONGEST_VALUE] + "`"
