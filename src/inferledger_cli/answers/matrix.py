"""Accelerators against benchmarks, as a table or as CSV."""

from collections.abc import Iterator

import click

from inferledger.analysis.caveats import doubts
from inferledger.analysis.matrix import Matrix
from inferledger.analysis.notebook import Columns
from inferledger_cli.answers.parts import (
    DOUBT_MARK,
    Writer,
    aligned,
    fits,
    print_closing,
    print_columns,
    print_headline,
    print_notes,
)
from inferledger_cli.output import say


def print_matrix(matrix: Matrix, *, verbose: bool) -> None:
    print_headline(matrix.headline)
    for table in _tables(matrix):
        print_columns(table)
        say()
    _print_closing(matrix, say, verbose=verbose)


def _tables(matrix: Matrix) -> Iterator[Columns]:
    """As many lanes as fit go side by side, and the next ones in a table below."""
    labels: list[str] = []
    for label in matrix.grid().columns[1:]:
        if labels and not fits(_table(matrix, [*labels, label])):
            yield _table(matrix, labels)
            labels = []
        labels.append(label)
    if labels:
        yield _table(matrix, labels)


def _table(matrix: Matrix, labels: list[str]) -> Columns:
    """Of the accelerators that have a run in one of these lanes."""
    runs = matrix.rows.select("accelerator", "lane_label", "figure", "caveats").rows()
    figures = {(name, label): figure for name, label, figure, _ in runs if label in labels}
    in_doubt = {(name, label) for name, label, _, caveats in runs if caveats}
    accelerators = list(dict.fromkeys(name for name, _ in figures))
    columns = {"accelerator": [matrix.short_names[name] for name in accelerators]}
    for label in labels:
        cells = aligned(label, [figures.get((name, label)) for name in accelerators])
        marks = [DOUBT_MARK if (name, label) in in_doubt else "" for name in accelerators]
        columns[label] = [f"{cell}{mark}" for cell, mark in zip(cells, marks, strict=True)]
    return columns


def print_csv(matrix: Matrix) -> None:
    """The grid, with the doubts in a last column, so that they stay with the figures in a spreadsheet."""
    import polars as pl

    from inferledger.warehouse.spreadsheet import to_csv

    grid = matrix.grid()
    in_doubt = matrix.rows.drop_nulls("caveats").select("accelerator", "lane_label", "caveats").rows()
    words = [
        "; ".join(f"{label}: {doubts(caveats)}" for name, label, caveats in in_doubt if name == accelerator) or None
        for accelerator in grid["accelerator"]
    ]
    click.echo(to_csv(grid.with_columns(caveats=pl.Series(words, dtype=pl.String))), nl=False)


def print_remarks(matrix: Matrix, write: Writer) -> None:
    """All that there is to say beside the JSON or the CSV."""
    if matrix.rows.is_empty():
        write(matrix.headline)
    _print_closing(matrix, write, verbose=True)


def _print_closing(matrix: Matrix, write: Writer, *, verbose: bool) -> None:
    print_notes((f"{DOUBT_MARK} {sentence}" for sentence in matrix.doubts()), write)
    print_closing(matrix.notes, write, verbose=verbose, left_out=matrix.left_out, kept=matrix.rows.height)
