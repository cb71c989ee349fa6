"""Published formulas as Polars expressions. They come from a file that anyone may have written."""

from itertools import accumulate
from typing import NamedTuple

import polars as pl
import sqlglot
from sqlglot import exp

_LONGEST = 20_000
_MOST_NODES = 2000
_DEEPEST = 20
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Neg, exp.Paren, exp.Column, exp.Identifier)
_FUNCTIONS = (
    exp.Abs,
    exp.Cast,
    exp.Coalesce,
    exp.Greatest,
    exp.Least,
    exp.Nullif,
    exp.Round,
    exp.SplitPart,
    exp.Substring,
)


class Formula(NamedTuple):
    expression: pl.Expr
    inputs: dict[str, str]
    """Each input's name, with the column that the expression reads it from."""


def parse_formula(text: str) -> Formula | None:
    """None unless it is arithmetic over named inputs. Polars' SQL can also read files, so nothing else reaches it."""
    depths = accumulate((character == "(") - (character == ")") for character in text)
    if len(text) > _LONGEST or max(depths, default=0) > _DEEPEST or ";" in text:
        return None
    inputs: dict[str, str] = {}
    try:
        tree = sqlglot.condition(text)
        nodes = list(tree.walk())
        if len(nodes) > _MOST_NODES or not all(map(_is_allowed, nodes)):
            return None
        for name in tree.find_all(exp.Identifier):
            name.set("this", inputs.setdefault(name.name, f"input_{len(inputs)}"))
        return Formula(pl.sql_expr(tree.sql(comments=False)).cast(pl.Float64), inputs)
    except (sqlglot.errors.SqlglotError, RecursionError, pl.exceptions.PolarsError):
        return None


def _is_allowed(node: object) -> bool:
    if isinstance(node, exp.Literal):
        return node.is_number or node.name == "."
    if isinstance(node, exp.DataType):
        return node.is_type("bigint", "double")
    return type(node) in _ARITHMETIC + _FUNCTIONS
