"""One table for each thing that ``results`` names. They are computed from all rounds of a release."""

from inferledger.schema.comparisons import of_results
from inferledger.schema.details import SYSTEMS
from inferledger.schema.model import Column, Table

_RESULT_COUNT = Column("result_count", "int64", "Its rows in `results`.", required=True)
_SYSTEM_COUNT = Column("system_count", "int64", "The submitted systems that those rows name.", required=True)
_EXTENT = (
    Column("first_round", "string", "The first round of this release that has it.", required=True),
    Column("last_round", "string", "The last round of this release that has it.", required=True),
    _RESULT_COUNT,
    _SYSTEM_COUNT,
)
_TASK = Column("task", "string", "What the model is asked to do. Null where the catalog lacks the benchmark.")
_MODEL_LABELLED = "Its facts come from a model-labelled catalog, and are null where the catalog lacks them."

ROUNDS = Table(
    "rounds",
    f"One row is one round that has results. {_MODEL_LABELLED}",
    key=("round",),
    columns=(
        *of_results("round", "round_order"),
        Column("published_on", "timestamp", "The day on which MLCommons published the round, at midnight UTC."),
        Column("published_source", "string", "The address of a page that gives that day."),
        Column("rule_changes", "string", "The changes from the round before that bear on a comparison, as sentences."),
        _RESULT_COUNT,
        _SYSTEM_COUNT,
        Column("organization_count", "int64", "Its submitters; a joint one counts as one.", required=True),
    ),
)

BENCHMARKS = Table(
    "benchmarks",
    "One row is one benchmark, in one accuracy tier, that has results. An open result may have run another model "
    f"than `reference_model`: `lanes` names the one that ran. {_MODEL_LABELLED}",
    key=("benchmark",),
    columns=(
        *of_results("benchmark", "benchmark_family", "accuracy_tier"),
        _TASK,
        Column("reference_model", "string", "The model that the closed division has to run."),
        Column("data_set", "string", "What it runs on. Where that has changed, each data set with its first round."),
        Column("reference_tokens_per_sample", "float64", "The reference output length in `last_round`.", unit="tokens"),
        Column("introduced_in", "string", "The first round of MLPerf that has it, in this release or not."),
        Column("retired_after", "string", "The last round of MLPerf that has it. Null while it is current."),
        *_EXTENT,
    ),
)

LANES = Table(
    "lanes",
    "One row is one lane: a set of results that may be compared with each other.",
    key=("lane_id",),
    columns=(
        *of_results("lane_id"),
        Column("title", "string", "The model, tier, scenario, division and measure, for a reader.", required=True),
        *of_results("division", "benchmark_family"),
        _TASK,
        Column(
            "model_name",
            "string",
            "The model that ran: the reference model, or what an open result's directory, weights or system names.",
            required=True,
        ),
        Column("accuracy_tiers", "string", "The tiers that its results were filed under, joined by commas."),
        *of_results("scenario", "score_unit", "score_statistic", "higher_is_better"),
        *_EXTENT,
    ),
)

ACCELERATORS = Table(
    "accelerators",
    "One row is one value of `results.accelerator`, `mixed` included. A fact is null where the accelerator's systems "
    "don't agree on it, or where the model-labelled catalog lacks it.",
    key=("accelerator",),
    columns=(
        Column("accelerator", "string", "As `results` and `systems` name it.", required=True),
        Column(
            "accelerator_short_name",
            "string",
            "The name to filter and join on, such as `B200`, `H200 SXM` or `MI355X`. No two accelerators share one, "
            "and the commands accept it. A power cap or a slice has its own, as in `MI355X (1000 W cap)`.",
            required=True,
        ),
        Column(
            "accelerator_family",
            "string",
            "The architecture, such as `Blackwell`, `Hopper` or `CDNA 4`. Null where the catalog gives none.",
        ),
        *map(SYSTEMS.column, ("accelerator_vendor", "accelerator_model", "accelerator_form_factor")),
        SYSTEMS.column("accelerator_memory_gb"),
        Column("counting_note", "string", "What one counted accelerator is, where that is not one chip."),
        *_EXTENT,
    ),
)

ORGANIZATIONS = Table(
    "organizations",
    "One row is one submitter under its one name across rounds. A joint submitter has a row of its own, and its "
    "results are not counted for its members.",
    key=("organization",),
    columns=(
        *of_results("organization"),
        Column("is_joint", "bool", "Whether several organizations submitted together.", required=True),
        Column(
            "members",
            "string",
            "The organizations behind it, joined by commas: itself, unless it is joint. A member has a row only if "
            "it also submitted alone.",
            required=True,
        ),
        Column("submitters", "string", "The directories that it has submitted under, joined by commas.", required=True),
        *_EXTENT,
    ),
)

DIMENSION_TABLES = (ROUNDS, BENCHMARKS, LANES, ACCELERATORS, ORGANIZATIONS)
