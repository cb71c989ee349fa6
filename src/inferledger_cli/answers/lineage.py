"""A result's lineage, and the look-ups that lead back to results, for people to read."""

import re
from collections.abc import Sequence

import polars as pl

from inferledger.analysis.caveats import doubts
from inferledger.analysis.wording import counted
from inferledger.audit.lineage.forward import Lineage
from inferledger.audit.lineage.trace import shown, value_lines
from inferledger_cli.answers.parts import print_columns, print_headline, print_notes
from inferledger_cli.output import progress, say, wrapped

_MOST_MATCHES = 50
_TREE = re.compile("[ │├└─]*")
_UNDER_BRANCH = str.maketrans("├└─", "│  ")


def print_trace(traced: Lineage, *, expand: bool) -> None:
    print_headline(traced.headline)
    say(wrapped(traced.result_id))
    if traced.caveats:
        say(wrapped(f"in doubt: {doubts(traced.caveats)}"))
    for value in traced.values:
        say("\n" + "\n".join(_wrapped_in_tree(line) for line in value_lines(value, expand=expand)))


def _wrapped_in_tree(line: str) -> str:
    """A long line goes on under itself, and the tree's stems go on beside it."""
    text = _TREE.sub("", line, count=1)
    branch = line.removesuffix(text)
    stem = branch.translate(_UNDER_BRANCH)
    return branch + wrapped(text, indent=stem).removeprefix(stem)


def print_matches(rows: pl.DataFrame, quoted: str, release_id: str, *, verbose: bool) -> None:
    if rows.is_empty():
        progress(wrapped(f"No figure in release {release_id} rounds to {quoted}."))
        return
    print_headline(
        f"{quoted} matches a figure of {counted(rows.height, 'run')}{', closest first' * (rows.height > 1)}."
    )
    listed = rows if verbose else rows.head(_MOST_MATCHES)
    columns = {
        "value": [shown(value, unit, digits=9) for value, unit in listed.select("value", "unit").rows()],
        "column": listed["column_name"].to_list(),
        "result": listed["result_id"].to_list(),
        "in doubt": _doubts(listed),
    }
    if verbose:
        for heading, name in (("also in", "other_columns"), ("also filed as", "other_result_ids")):
            columns[heading] = [", ".join(others) or None for others in listed[name].to_list()]
    print_columns(columns)
    if listed.height < rows.height:
        say(f"\nThese are the closest {_MOST_MATCHES}. Narrow them with --column, or list all with --verbose.")


def print_dependents(rows: pl.DataFrame) -> None:
    if rows.is_empty():
        progress("The file was read, and no such value is traced to it.")
        return
    print_headline(f"The file is behind {counted(rows.height, 'value')}.")
    print_columns(rows.select("table_name", "column_name", "line", "through", "row_key").to_dict(as_series=False))


def print_results_of_id(rows: pl.DataFrame, public_id: str, notes: Sequence[str]) -> None:
    if rows.is_empty():
        progress(wrapped(f"{public_id} names no result now."))
    else:
        systems = ", ".join(rows["system_name"].drop_nulls().unique(maintain_order=True))
        print_headline(f"{public_id} names {counted(rows.height, 'result')}{f' of {systems}' if systems else ''}.")
        scores = [shown(score, unit, digits=9) for score, unit in rows.select("score", "score_unit").rows()]
        print_columns({"score": scores, "result": rows["result_id"].to_list(), "in doubt": _doubts(rows)})
    if notes:
        say()
    print_notes(notes, say)


def _doubts(rows: pl.DataFrame) -> list[str | None]:
    return [doubts(codes) or None for codes in rows["caveats"]]
