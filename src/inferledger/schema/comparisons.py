"""Tables that compare results with each other. They are computed from all rounds of a release."""

from dataclasses import replace

from inferledger.schema import shared
from inferledger.schema.model import Column, Table
from inferledger.schema.results import RESULTS

_DERIVED = "Its figures are derived here, and not verified by MLCommons."
_LEFT_OUT = "Results that are invalid, or that the round's own table lacks or contradicts, are left out."
_TOKENS_UNALIKE = "Null where the two runs count tokens differently."


def of_results(*names: str) -> tuple[Column, ...]:
    """The row's ``result_id`` has the same values in ``results``."""
    return tuple(replace(RESULTS.column(name), formula=None, only_where=None) for name in names)


def _of_other(prefix: str, whose: str, *names: str) -> tuple[Column, ...]:
    return tuple(
        Column(f"{prefix}_{column.name}", column.type, f"`{column.name}` of {whose}.", column.unit)
        for column in of_results(*names)
    )


_LANE = of_results("round", "round_order", "lane_id", "division", "benchmark_family", "scenario")
_POWER_MODE = Column(
    "power_mode",
    "string",
    "Null at the accelerator's usual rating; else a limit such as `15 W`, or a named mode. Paired results share it. "
    "`MaxQ` is not one setting, so read the measured power of both.",
)
_SCORE_CHANGE = Column(
    "score_change",
    "float64",
    "The later score over the earlier, less 1: 0.25 is +25%. Where `higher_is_better` is false, below 0 is better. "
    + _TOKENS_UNALIKE,
)
_SAMPLES_CHANGE = Column("samples_change", "float64", "The later samples/s over the earlier, less 1.")
_SOFTWARE_CHANGED = Column(
    "software_changed", "bool", "Whether the two declare different frameworks. Null where either declares none."
)
_PRECISION_CHANGED = Column(
    "precision_changed",
    "bool",
    "Whether the declared precision differs. Null where either has none, or one only lists more types than the other.",
)
_HOST_CHANGED = Column(
    "host_changed",
    "bool",
    "Whether the host processor is another part, spelling aside. Null where a name is missing or too vague.",
)
_HARDWARE_CHANGED = Column(
    "hardware_changed",
    "bool",
    "Whether the two systems differ in `hardware_key`, which is inferred from their names and parts. Null where "
    "either has none.",
)
_RULE_CHANGES = Column(
    "rule_changes", "string", "The rules that changed between the two rounds and bear on this lane, as sentences."
)


def _of_both(prefix: str, whose: str) -> tuple[Column, ...]:
    """What every pair says of its two sides."""
    return (
        *_of_other(prefix, whose, "accuracy_tier", "meets_accuracy_target", "power_watts", "caveats"),
        *of_results("accuracy_tier", "meets_accuracy_target", "power_watts"),
        Column("caveats", "string", "The `caveats` of both results together. Null where neither has one."),
    )


RANKINGS = Table(
    "rankings",
    "One row is one distinct run that has a rate per accelerator, ranked within its round and lane. Preview and "
    f"RDI systems are ranked too: `available_rank` is without them. {_LEFT_OUT} {_DERIVED}",
    key=("result_id",),
    columns=(
        *of_results("result_id"),
        *_LANE,
        *of_results("organization", "system_name", "availability", "accelerator", "accelerator_count", "precision"),
        *of_results("derived_from_scenario", "token_basis"),
        *of_results("samples_per_second_per_accelerator", "tokens_per_second_per_accelerator"),
        Column("samples_rank", "int64", "By samples/s per accelerator. 1 is best; ties share a rank.", required=True),
        Column(
            "tokens_rank",
            "int64",
            "By tokens/s per accelerator, which longer answers raise. Null where `token_basis` is `harness_defined`.",
        ),
        Column("ranks_differ", "bool", "Whether the two orders differ here, among the runs that count tokens."),
        Column("available_rank", "int64", "`samples_rank` among Available systems only. Null for the others."),
        Column("ranked_runs", "int64", "How many runs the round has in this table's lane.", required=True),
        *of_results("measured_tokens_per_sample"),
        Column(
            "median_tokens_per_sample",
            "float64",
            "The median length of the round's distinct runs in the lane that have this `token_basis`, with or "
            "without accelerators.",
            unit="tokens",
        ),
        Column("length_ratio", "float64", "The run's length over that median: 1.05 is 5% longer."),
        *of_results("system_key", "accuracy_tier", "meets_accuracy_target", "power_mode"),
        Column(
            "is_best_of_system",
            "bool",
            "True on one row per system, round and lane. A system has several where it ran each tier separately.",
            required=True,
        ),
        *of_results("caveats"),
        *shared.SUITE_FLAGS,
    ),
)

SCALING = Table(
    "scaling",
    "One row is one size of a system against a smaller one: the smallest, or the next smaller. The two share round, "
    "lane, submitter, accelerator, precision, availability, power mode and latency limits, and each is the best run "
    f"of its size. Hosts and software may differ. Derived results are never paired. {_LEFT_OUT} {_DERIVED}",
    key=("result_id", "base_result_id"),
    columns=(
        *of_results("result_id"),
        Column("base_result_id", "string", "The result that this one is measured against.", required=True),
        *_LANE,
        *of_results("submitter", "organization", "accelerator", "precision", "availability"),
        _POWER_MODE,
        *_of_other("base", "the base result", "accelerator_count"),
        *of_results("accelerator_count"),
        Column("base_is_smallest", "bool", "True on one row per result: filter on it for a curve.", required=True),
        *_of_other("base", "the base result", "samples_per_second", "tokens_per_second", "node_count"),
        *of_results("samples_per_second", "tokens_per_second", "node_count"),
        Column("samples_efficiency", "float64", "Samples/s per accelerator over the base's: 1 is linear scaling."),
        Column("tokens_efficiency", "float64", f"The same in tokens/s. {_TOKENS_UNALIKE}"),
        _SOFTWARE_CHANGED,
        _HOST_CHANGED,
        *_of_both("base", "the base result"),
    ),
)

PROGRESS = Table(
    "progress",
    "One row is an organization's best run on one accelerator and count, against its best in the last round of this "
    "dataset that has one. The two share lane, suite, power mode and latency limits. The files can't prove what "
    "caused a change: hosts, cooling and tuning move with the software. Derived results are never paired. "
    f"{_LEFT_OUT} {_DERIVED}",
    key=("result_id",),
    columns=(
        *of_results("result_id"),
        SCALING.column("base_result_id"),
        *_of_other("base", "the base result", "round"),
        *_LANE,
        *of_results("organization", "accelerator", "accelerator_count"),
        _POWER_MODE,
        *of_results("score_unit", "higher_is_better"),
        *_of_other("base", "the base result", "score", "samples_per_second", "tokens_per_second"),
        *of_results("score", "samples_per_second", "tokens_per_second"),
        _SCORE_CHANGE,
        _SAMPLES_CHANGE,
        Column("tokens_change", "float64", f"The later tokens/s over the earlier, less 1. {_TOKENS_UNALIKE}"),
        *_of_other("base", "the base result", "software", "precision", "availability", "system_id"),
        *of_results("software", "precision", "availability", "system_id"),
        _SOFTWARE_CHANGED,
        _PRECISION_CHANGED,
        replace(_HOST_CHANGED, description="Whether the host processor is another part, or the node count differs."),
        _HARDWARE_CHANGED,
        _RULE_CHANGES,
        Column("power_change", "float64", "The later measured power over the earlier, less 1."),
        *_of_both("base", "the base result"),
        *_of_other("base", "the base result", "suite"),
        *of_results("suite"),
    ),
)

PREVIEW_FOLLOWUPS = Table(
    "preview_followups",
    "One row is one distinct run of a Preview system, with the Available system that the same organization later "
    "submitted there or in the closed division. A system's rows share one match, which is inferred: no file links "
    "the two. Among several, the one most alike in name, host and engine is taken. "
    "A tie names no system and gives no score. "
    f"{_LEFT_OUT} {_DERIVED}",
    key=("result_id",),
    columns=(
        *of_results("result_id", "system_key"),
        *_LANE,
        *of_results("organization", "system_name", "accelerator", "accelerator_count", "public_id"),
        Column("due_round", "string", "The next round, in which a Preview system has to return.", required=True),
        Column(
            "came_back",
            "bool",
            "Whether a later round has it as Available. Null where none does and the dataset lacks `due_round`.",
        ),
        Column("on_time", "bool", "Whether `due_round` has it as Available. Null where the dataset lacks that round."),
        Column(
            "matched_by",
            "string",
            "`system_id`: the same id, accelerator and count. `accelerator_and_count`: the last two, "
            "under another id. `host_processor`: for a CPU-only system, the same processors and as many.",
            allowed=("system_id", "accelerator_and_count", "host_processor"),
        ),
        *_of_other("followup", "the Available system", "round", "system_key", "public_id"),
        Column("followup_result_id", "string", "That system's best run in the lane, if it makes a fair pair."),
        *of_results("score", "score_unit", "higher_is_better"),
        *_of_other("followup", "`followup_result_id`", "score"),
        _SCORE_CHANGE,
        _SAMPLES_CHANGE,
        _SOFTWARE_CHANGED,
        _PRECISION_CHANGED,
        _HOST_CHANGED,
        _HARDWARE_CHANGED,
        _RULE_CHANGES,
        *_of_both("followup", "`followup_result_id`"),
    ),
)
