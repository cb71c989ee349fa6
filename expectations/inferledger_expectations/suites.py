"""The rules that a round must pass, and those for the tables that are derived from all rounds."""

from collections.abc import Sequence

import polars as pl

from inferledger.release.gate import rows_digest
from inferledger.release.validation import Verdict
from inferledger.schema import DERIVED_TABLES, DIMENSION_TABLES, ROUND_TABLES
from inferledger.schema.frames import Tables
from inferledger_expectations.domain import DOMAIN_RULES
from inferledger_expectations.measures import DIRECTORIES
from inferledger_expectations.rule import Rule
from inferledger_expectations.run import run_rules
from inferledger_expectations.structure import dimension_rule, structure_rule

ROUND_RULES = (*map(structure_rule, ROUND_TABLES), *DOMAIN_RULES)
COMPARISON_RULES = (*map(structure_rule, DERIVED_TABLES), *map(dimension_rule, DIMENSION_TABLES))


def validate_round(tables: Tables, result_directories: Sequence[str], more_rules: Sequence[Rule] = ()) -> Verdict:
    directories = pl.DataFrame({"result_id": result_directories}, {"result_id": pl.String})
    return Verdict(rows_digest(tables), run_rules([*ROUND_RULES, *more_rules], {**tables, DIRECTORIES: directories}))


def validate_comparisons(comparisons: Tables, inputs: Tables) -> Verdict:
    return Verdict(rows_digest(comparisons), run_rules(COMPARISON_RULES, {**inputs, **comparisons}))
