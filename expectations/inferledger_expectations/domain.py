"""Rules about what a round's numbers mean."""

import great_expectations.expectations as gxe
from great_expectations.expectations.row_conditions import Column

from inferledger.curate.doubts import LENGTH_TOLERANCE
from inferledger.schema import RESULTS
from inferledger_expectations.measures import (
    DIRECTORY_FATES,
    FEWEST_RUNS,
    REFERENCES,
    RESULT_MEASURES,
    TRACED_VALUES,
)
from inferledger_expectations.rule import Rule, is_true

_TYPICAL_LENGTH_TOLERANCE = 0.05
_UNITS = {
    "Offline": ["samples/s", "tokens/s"],
    "Server": ["queries/s", "tokens/s"],
    "Interactive": ["queries/s", "tokens/s"],
    "SingleStream": ["ms"],
    "MultiStream": ["ms", "streams"],
}
_POSITIVE = ("score", "samples_per_second", "tokens_per_second", "tokens_per_sample", "power_watts", "node_count")
_NOT_NEGATIVE = ("accelerator_count", "accuracy_value", "latency_p99_ms", "ttft_p99_ms", "tpot_p99_ms")
_SCENARIOS_AND_UNITS = [(scenario, unit) for scenario, units in _UNITS.items() for unit in units]
_LATENCY_SCENARIOS = ["SingleStream", "MultiStream"]
_WRONG_UNIT = "the unit is not one of its scenario"
_WRONG_DIRECTION = "higher_is_better is true of a latency, or false of a rate"
_DIRECTIONS = [(unit, unit != "ms") for unit in RESULTS.column("score_unit").allowed]


def _within(column: str, tolerance: float) -> gxe.Expectation:
    return gxe.ExpectColumnValuesToBeBetween(column=column, min_value=-tolerance, max_value=tolerance)


DOMAIN_RULES = (
    Rule(
        "round_has_results",
        "The source yields at least one result.",
        RESULTS,
        published={
            "the source yields no result; check that it holds <division>/<submitter>/results/": (
                gxe.ExpectTableRowCountToBeBetween(min_value=1)
            )
        },
    ),
    Rule(
        "values_in_range",
        "Scores, rates and power are positive; counts and latencies are not negative; every number is finite.",
        RESULTS,
        published={
            f"{name} is out of range": gxe.ExpectColumnValuesToBeBetween(
                column=name, min_value=0, strict_min=name in _POSITIVE
            )
            for name in (*_POSITIVE, *_NOT_NEGATIVE)
        },
        subject=RESULT_MEASURES,
        measured={"a number is NaN or infinite": is_true("is_finite")},
    ),
    Rule(
        "unit_fits_scenario",
        "The unit is one that the scenario is scored in, and latency scenarios have no rates.",
        RESULTS,
        subject=RESULT_MEASURES,
        measured={
            _WRONG_UNIT: gxe.ExpectColumnValuesToBeInSet(
                column="scenario_and_unit", value_set=[f"{scenario}: {unit}" for scenario, unit in _SCENARIOS_AND_UNITS]
            ),
            _WRONG_DIRECTION: is_true("direction_fits_unit"),
            "a latency scenario has a rate": gxe.ExpectColumnValuesToNotBeInSet(
                column="scenario_with_rate", value_set=_LATENCY_SCENARIOS
            ),
        },
        exported={
            _WRONG_UNIT: gxe.ExpectColumnPairValuesToBeInSet(
                column_A="scenario", column_B="score_unit", value_pairs_set=_SCENARIOS_AND_UNITS
            ),
            _WRONG_DIRECTION: gxe.ExpectColumnPairValuesToBeInSet(
                column_A="score_unit", column_B="higher_is_better", value_pairs_set=_DIRECTIONS
            ),
            **{
                f"a latency scenario has {rate}": gxe.ExpectColumnValuesToBeNull(
                    column=rate, row_condition=Column("scenario").is_in(_LATENCY_SCENARIOS)
                )
                for rate in ("samples_per_second", "tokens_per_second")
            },
        },
    ),
    Rule(
        "tokens_are_samples_times_length",
        f"Over a scenario's closed runs, if there are {FEWEST_RUNS} or more, tokens/s is typically within "
        f"{_TYPICAL_LENGTH_TOLERANCE:.0%} of samples/s times the length that the accuracy run counted.",
        RESULTS,
        subject=RESULT_MEASURES,
        measured={
            "a whole scenario's rates disagree with its accuracy runs' lengths": _within(
                "typical_length_gap", _TYPICAL_LENGTH_TOLERANCE
            ),
        },
    ),
    Rule(
        "lengths_agree",
        f"Tokens/s is within {LENGTH_TOLERANCE:.0%} of samples/s times the accuracy run's length.",
        RESULTS,
        subject=RESULT_MEASURES,
        measured={
            f"the two runs' lengths are over {LENGTH_TOLERANCE:.0%} apart": _within("length_gap", LENGTH_TOLERANCE)
        },
        blocking=False,
    ),
    Rule(
        "accelerator_count_known",
        "Each result's accelerator count is known.",
        RESULTS,
        published={"the count is unknown": gxe.ExpectColumnValuesToNotBeNull(column="accelerator_count")},
        blocking=False,
    ),
    Rule(
        "values_have_lineage",
        "Each number in `results`, and each other value that is read from a file, has lineage.",
        RESULTS,
        subject=TRACED_VALUES,
        measured={"a value has no lineage": is_true("has_lineage")},
    ),
    Rule(
        "references_resolve",
        "Each result, system and file that a row names is in its own table.",
        RESULTS,
        subject=REFERENCES,
        measured={"a row names something that its table lacks": is_true("resolves")},
    ),
    Rule(
        "directories_accounted_for",
        "Each result directory is a row or a finding.",
        RESULTS,
        subject=DIRECTORY_FATES,
        measured={"a result directory is neither a row nor a finding": is_true("is_accounted")},
    ),
)
