"""An answer as a table in a notebook. Each answer's ``_repr_html_`` calls ``html_answer``."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

from inferledger.analysis.caveats import NOT_VERIFIED
from inferledger.analysis.wording import plain_value

Columns = Mapping[str, Sequence[object]]
"""Each column's cells, by its heading. A frame's ``to_dict(as_series=False)`` is one."""


def html_answer(headline: str, *parts: Columns | str, notes: Iterable[str] = ()) -> str:
    """The leading sentence, each paragraph or table without its empty columns, and the notes. All of it is escaped."""
    small_print = "<br>".join(map(escape, dict.fromkeys([*notes, NOT_VERIFIED])))
    body = f"<p><b>{escape(headline)}</b></p>{''.join(map(_part, parts))}<p><small>{small_print}</small></p>"
    # Without these classes, a notebook sets any text between two dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def filled_columns(columns: Columns) -> Columns:
    return {heading: cells for heading, cells in columns.items() if any(cell is not None for cell in cells)}


def _part(part: Columns | str) -> str:
    return f"<p>{escape(part)}</p>" if isinstance(part, str) else _table(part)


def _table(columns: Columns) -> str:
    shown = filled_columns(columns)
    if not shown:
        return ""
    headings = "".join(f"<th>{escape(heading)}</th>" for heading in shown)
    rows = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in zip(*shown.values(), strict=True))
    return f"<table><thead><tr>{headings}</tr></thead><tbody>{rows}</tbody></table>"


def _cell(value: object) -> str:
    side = "right" if type(value) in (int, float) else "left"
    return f'<td style="text-align: {side}">{escape(plain_value(value))}</td>'
