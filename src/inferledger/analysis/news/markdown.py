"""A round's news as Markdown, in which upstream's text stays text."""

import re
from collections.abc import Iterator

from inferledger.analysis.caveats import NOT_VERIFIED
from inferledger.analysis.news.answer import News
from inferledger.analysis.notebook import Columns, filled_columns
from inferledger.analysis.wording import plain_value

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$@]|:(?=//)|(?<=www)\.", re.IGNORECASE)
"""What formats text or ends a cell, and what makes a link of an address."""


def news_markdown(news: News, *, every_gain: bool = False) -> str:
    """It always has every note, since it is read away from the command."""
    blocks = [f"# MLPerf Inference {news.round}", _text(news.headline)]
    for section in news.sections(every_gain=every_gain):
        blocks += [f"## {section.title}", *map(_text, section.sentences), "\n".join(_table(section.table))]
    blocks += ["## Notes", "\n".join(f"- {_text(note)}" for note in (*news.notes, NOT_VERIFIED))]
    return "\n\n".join(filter(None, blocks))


def _table(columns: Columns) -> Iterator[str]:
    if shown := filled_columns(columns):
        yield f"| {' | '.join(shown)} |"
        yield "|" + "---|" * len(shown)
        for row in zip(*shown.values(), strict=True):
            yield f"| {' | '.join('' if value is None else _text(plain_value(value)) for value in row)} |"


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
