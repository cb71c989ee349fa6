"""The tables of MLPerf Endpoints. A dataset has all of them or none."""

from dataclasses import replace

from inferledger.schema import shared
from inferledger.schema.model import Column, Table
from inferledger.schema.provenance import FINDINGS, LINEAGE, SOURCE_FILES

SINGLE_TURN_BASIS = "tpot_p90"
AGENTIC_BASIS = "e2e_avg_interactivity"
REGIONS = ("low_latency", "low_concurrency", "med_concurrency", "high_concurrency")

_CURVE_ID = Column(
    "curve_id", "string", "The curve's directory: `<submitter>/<public id>/results/<system>/<model>`.", required=True
)
_POINT_DIR = Column("point_dir", "string", "The point's directory: `<curve_id>/r<concurrency>`.", required=True)
_PATH = replace(shared.PATH, description="The file's path within the Endpoints repository.")
_CAVEATS = replace(
    shared.CAVEATS,
    description="The codes of the `curve_findings` that put it in doubt, sorted and joined by commas. A point has its "
    "own and those of the curve as a whole. A curve also has those of all its points. Null where there is none.",
)

CURVE_IDENTITY = (
    _CURVE_ID,
    Column("model", "string", "The model, under the name that the rules give it.", required=True),
    Column("dataset", "string", "The data set that was timed, under one name however it was declared."),
    Column(
        "interactivity_basis",
        "string",
        "What `tokens_per_second_per_user` is on this curve. `tpot_p90`, for a single-turn model: 1 ÷ the time per "
        "output token that 9 in 10 answers keep. `e2e_avg_interactivity`, for an agentic one: output tokens ÷ the "
        "whole time of all requests, waiting included. The two don't compare.",
        required=True,
        allowed=(SINGLE_TURN_BASIS, AGENTIC_BASIS),
    ),
    replace(shared.ORGANIZATION, description="The submitter, under the name that it has in the rounds."),
    replace(shared.SYSTEM_NAME, required=True),
    Column(
        "division",
        "string",
        "The rules that it was submitted under. Only standardized results run the reference model on a disclosed "
        "system.",
        allowed=("standardized", "serviced", "rdi"),
    ),
    shared.AVAILABILITY,
    Column(
        "review_status",
        "string",
        "Always `unknown`. Results can be published before their peer review, and no file says which were.",
        required=True,
        allowed=("unknown",),
    ),
)
"""What a point repeats of its curve, so that it needs no join."""

CURVES = Table(
    "curves",
    "One row is one result of MLPerf Endpoints: one system, model and data set, measured at several concurrencies. "
    "Its figures are in `curve_points`, and never compare with those of `results`.",
    key=("curve_id",),
    columns=(
        *CURVE_IDENTITY,
        shared.ACCELERATOR,
        Column("public_id", "string", "MLCommons' id of the result, as its directory spells it.", required=True),
        Column("submitter", "string", "The submitter's directory, which need not be its name.", required=True),
        Column("benchmark_version", "string", "The version of the rules, from the id, such as `v1.0`.", required=True),
        Column(
            "cohort",
            "string",
            "The earliest cohort whose branch holds the result, such as `2026-11-C1`. Null if no such branch does.",
        ),
        Column("target_cohort", "string", "The cohort that the submitter aimed at. It may have come out in another."),
        Column("declared_model", "string", "The model's directory.", required=True),
        Column("declared_dataset", "string", "`dataset`, as the first point has it."),
        shared.DECLARED_ACCELERATOR,
        _CAVEATS,
        Column("source_branch", "string", "The cohort's branch that was read. Null for the default branch."),
        shared.SOURCE_COMMIT,
        Column("source_url", "string", "A permalink to the curve's directory, if the source has a web address."),
    ),
)


def _number(name: str, unit: str | None, description: str, *, required: bool = False) -> Column:
    return Column(name, "float64", description, unit=unit, required=required)


CURVE_POINTS = Table(
    "curve_points",
    "One row is one measured concurrency of a curve. Nothing is known between two points. Compare only within one "
    "`model` and `dataset`, and never with `results`. A curve's points may use different amounts of hardware.",
    key=("point_dir",),
    columns=(
        _POINT_DIR,
        *CURVE_IDENTITY,
        Column("concurrency", "int64", "How many users were served at once.", required=True, label="Users"),
        Column("region", "string", "The declared part of the curve. On two curves, one region covers different loads."),
        Column(
            "offline",
            "string",
            "`elected` if the point also stands as the curve's Offline result. `dedicated` for an extra, unpaced run, "
            "which has no speed per user and no latencies.",
            required=True,
            allowed=("none", "elected", "dedicated"),
        ),
        _number("tokens_per_second", "tokens/s", "Output tokens of all users ÷ the run's duration.", required=True),
        _number(
            "tokens_per_second_per_user",
            "tokens/s",
            "The curve's official axis, which `interactivity_basis` names. It is not the column of `results`, "
            "which goes by the 99th percentile.",
        ),
        _number("ttft_p90_ms", "ms", "The time to the first token that 9 in 10 answers keep."),
        _number("ttft_p95_ms", "ms", "The time to the first token that 19 in 20 answers keep."),
        _number("tpot_p90_ms", "ms", "The time per output token that 9 in 10 answers keep."),
        _number("duration_s", "s", "How long the measurement lasted.", required=True),
        shared.ACCELERATOR,
        replace(shared.ACCELERATOR_COUNT, description="How many accelerators this point used. 0 for CPUs alone."),
        Column("provisioned_accelerator_count", "int64", "How many accelerators the whole system has."),
        _number(
            "tokens_per_second_per_accelerator",
            "tokens/s",
            "`tokens_per_second` ÷ `accelerator_count`, which is no official metric. Null with no accelerator, or "
            "several kinds.",
        ),
        _number(
            "provisioned_kw",
            "kW",
            "The rated power of the nodes that this point used. It is not measured, and never compares with the watts "
            "of `results`. Null where the files and MLCommons' defaults don't settle it.",
        ),
        Column("is_power_estimated", "bool", "Whether `provisioned_kw` rests on a default rating of MLCommons'."),
        _number("tokens_per_second_per_kw", "tokens/s/kW", "`tokens_per_second` ÷ `provisioned_kw`."),
        _number(
            "accuracy_percent",
            "%",
            "The score of the point's accuracy run, weighted by samples over its data sets. For an agentic model it "
            "is SWE-bench. Only some points have such a run. Null for a model that is scored by ROUGE.",
        ),
        _number("inline_accuracy_percent", "%", "For an agentic model, the score of the timed run's own answers."),
        Column("model_precision", "string", "The declared precision of the weights, in lower case."),
        replace(shared.SOFTWARE, description="The declared serving framework."),
        _CAVEATS,
        replace(shared.SOURCE_PATH, description="The point's summary."),
        replace(shared.SOURCE_LINE, description="The line of its output tokens, counted as git does."),
        shared.SOURCE_COMMIT,
        Column("source_url", "string", "A permalink to that line, if the source has a web address."),
    ),
)

TRACED_POINT_COLUMNS = [
    column.name for column in CURVE_POINTS.columns if column.is_numeric and column.name != "source_line"
]


def _like(table: Table, *names: str) -> tuple[Column, ...]:
    return tuple(table.column(name) for name in names)


CURVE_LINEAGE = Table(
    "curve_lineage",
    "One row is one input of one number in `curve_points`. The number is its `formula` over the `input_name`s, or, "
    "with no formula, input 0.",
    key=("point_dir", "column_name", "input_index"),
    columns=(
        _POINT_DIR,
        Column("column_name", "string", "The column of `curve_points`.", required=True),
        LINEAGE.column("input_index"),
        Column(
            "input_kind",
            "string",
            "A value on a line of a `file`, or a `catalog` fact.",
            required=True,
            allowed=("file", "catalog"),
        ),
        *_like(LINEAGE, "input_name", "input_value", "raw_text"),
        _PATH.optional("The file, which joins to `curve_files`."),
        *_like(LINEAGE, "line", "line_end", "log_key", "formula"),
        Column("note", "string", "How to read the input."),
    ),
)

CURVE_FILES = Table(
    "curve_files",
    "One row is one file of MLPerf Endpoints that was read. A file that several branches hold is read from one.",
    key=("path",),
    columns=(_PATH, *(column for column in SOURCE_FILES.columns if column.name not in SOURCE_FILES.key)),
)

CURVE_FINDINGS = Table(
    "curve_findings",
    "One row is one oddity in MLPerf Endpoints' files, or one curve or point that has no row.",
    key=("finding_id",),
    columns=(
        *_like(FINDINGS, "finding_id", "code", "severity"),
        _CURVE_ID.optional("The curve concerned, which may have no row in `curves`."),
        _POINT_DIR.optional("The point concerned. Null where the finding holds for the whole curve."),
        *_like(FINDINGS, "path", "line", "message"),
    ),
)

CURVE_TABLES = (CURVES, CURVE_POINTS, CURVE_LINEAGE, CURVE_FILES, CURVE_FINDINGS)
