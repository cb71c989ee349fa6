"""Each round's ``news``, for the overview."""

from collections.abc import Iterator, Mapping

import polars as pl

from inferledger.analysis.news.answer import Section, news
from inferledger.analysis.notebook import filled_columns
from inferledger.analysis.scope import rounds_of
from inferledger.catalog.rounds import known_rounds
from inferledger.release.dataset import Release
from inferledger.report.blocks import Block


def news_blocks(release: Release, results: pl.DataFrame) -> Iterator[tuple[str, Block]]:
    """One for each round, since the first view needs only one round's."""
    held = rounds_of(results)
    row_of = dict(results.select("result_id", "result_row").rows())
    for name in held:
        told = news(release, round=name)
        block = {
            "headline": told.headline,
            "sections": [_section(section, row_of) for section in told.sections()],
            "notes": [str(note) for note in told.notes],
            "absent_rounds": [known for known in known_rounds() if known not in held],
        }
        yield f"news-{name}", block


def _section(section: Section, row_of: Mapping[str, int]) -> dict[str, object]:
    columns = filled_columns(section.table)
    return {
        "title": section.title,
        "sentences": section.sentences,
        "headings": list(columns),
        "lines": list(zip(*columns.values(), strict=True)),
        "result_rows": [row_of[result_id] for result_id in section.result_ids],
    }
