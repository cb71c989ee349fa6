"""The ``results`` table."""

from inferledger.schema import configuration, figures, shared
from inferledger.schema.model import Column, Table

SCENARIOS = ("Offline", "Server", "Interactive", "SingleStream", "MultiStream")

_IDENTITY = (
    shared.RESULT_ID,
    shared.SYSTEM_KEY,
    shared.ROUND,
    Column("result_dir", "string", "`<division>/<submitter>/results/<system_id>/<model>/<scenario>`.", required=True),
    shared.DIVISION,
    shared.SUBMITTER,
    shared.SYSTEM_ID,
    Column(
        "model",
        "string",
        "The submitter's name for the model's directory. An open result may have run another: see `model_variant`.",
        required=True,
    ),
    Column(
        "round_order",
        "int64",
        "The round as a number to sort by: 601 for v6.1.",
        required=True,
        formula="CAST(SPLIT_PART(SUBSTR(round, 2), '.', 1) AS BIGINT) * 100 "
        "+ CAST(SPLIT_PART(round, '.', 2) AS BIGINT)",
    ),
    shared.ORGANIZATION,
    shared.SYSTEM_NAME,
    shared.SUITE,
    shared.AVAILABILITY,
    shared.DECLARED_AVAILABILITY,
    shared.SOFTWARE,
    Column(
        "benchmark",
        "string",
        "The official name, with its accuracy tier, such as `llama2-70b-99`. In the open division it names the task "
        "only.",
        required=True,
    ),
    Column("benchmark_family", "string", "The benchmark without its accuracy tier.", required=True),
    Column(
        "accuracy_tier",
        "string",
        "The percentage of the reference model's accuracy that the run has to keep: `95`, `99` or `99.9`. Null "
        "where the benchmark has no tiers.",
    ),
    Column(
        "scenario",
        "string",
        "How the queries arrive: all at once (Offline), at random under latency limits (Server, and Interactive with "
        "tighter ones), or one after another and scored by latency (SingleStream and MultiStream).",
        required=True,
        allowed=SCENARIOS,
    ),
    Column("harness", "string", "What timed the run.", required=True, allowed=("loadgen", "endpoints")),
)

_SCORE = (
    Column("score", "float64", "The official figure, in `score_unit`.", required=True),
    Column(
        "score_unit",
        "string",
        "The unit of the logged field, whatever upstream's table calls it.",
        required=True,
        allowed=("tokens/s", "samples/s", "queries/s", "ms", "streams"),
    ),
    Column(
        "score_statistic",
        "string",
        "What the score is: `throughput`, `scheduled_rate`, `completed_rate`, `streams`, a `mean` latency, "
        "a measured `p90`, or an early-stopping estimate such as `p90_estimate`.",
        required=True,
    ),
    Column(
        "higher_is_better", "bool", "Whether a higher `score` is the better one. False for latencies.", required=True
    ),
    Column(
        "is_valid",
        "bool",
        "LoadGen's verdict. For the endpoints harness: the run completed and no sample failed.",
        label="Valid run",
    ),
    Column("derived_from_scenario", "string", "Set only where the log is of another scenario.", allowed=SCENARIOS),
    Column(
        "lane_id",
        "string",
        "What may be compared: division, benchmark, scenario, unit and statistic; in the open division, the "
        "model and its variant too. Tiers that score alike share a lane.",
        required=True,
    ),
    Column(
        "run_id", "string", "The blob id of the performance summary. Rows that share it are one run.", required=True
    ),
    Column(
        "is_primary",
        "bool",
        "True on one row per round, run and lane: the stricter tier, then the lowest path. Together with a filter on "
        "benchmark, tier, suite or system it loses the runs whose primary row is another. `leaderboard` needs no such "
        "filter.",
        required=True,
    ),
)

_QUALITY = (
    Column(
        "precision",
        "string",
        "The weights' type, normalised: as declared, unless the run's configuration says otherwise. Null where other "
        "files contradict the declaration.",
    ),
    Column("declared_precision", "string", "`weight_data_types`, as the measurements file has it."),
    Column("accuracy_metric", "string", "The benchmark's headline metric. `accuracy` has the others."),
    Column(
        "accuracy_value",
        "float64",
        "The value of `accuracy_metric`, on the scale of its bounds.",
        label="Headline accuracy",
    ),
    Column(
        "accuracy_sample_count",
        "int64",
        "The samples that the accuracy run scored, if it says.",
        label="Samples in the accuracy run",
        unit="samples",
    ),
    Column(
        "meets_accuracy_target",
        "bool",
        "Whether every bound of the round is met. Only the closed division has to meet them.",
    ),
)

_PROVENANCE = (
    Column(
        "public_id",
        "string",
        "As the round's own table writes it, with or without a leading v. It names a system, not a row, and can move.",
    ),
    Column(
        "official_status",
        "string",
        "The score against the round's own table, units converted. A wrong label, flag or count is only a finding.",
        required=True,
        allowed=("matches", "differs", "absent", "no_table"),
    ),
    shared.SOURCE_PATH,
    shared.SOURCE_LINE,
    shared.SOURCE_COMMIT,
    Column("source_url", "string", "A permalink to the score's line, if the source has a web address."),
)

_RUN = (
    Column(
        "run_started_at",
        "timestamp",
        "When the timed run started, by the submitter's clock, which is sometimes wrong.",
        label="Run started",
    ),
    Column(
        "loadgen_version", "string", "As the timed run's log gives it, without the commit.", label="LoadGen version"
    ),
    Column(
        "target_samples_per_second",
        "float64",
        "The load that the submitter chose for Server and Interactive, or the rate expected of Offline. Null on "
        "latency scenarios and derived results.",
        label="Target rate",
        unit="samples/s",
    ),
    Column(
        "min_duration_ms", "int64", "The least time that the run was set to last.", label="Minimum duration", unit="ms"
    ),
)

_DECLARED = (
    Column("weights", "string", "`starting_weights_filename`, as the measurement file has it."),
    Column("weight_transformations", "string", "What was done to those weights, as the measurement file has it."),
    Column("input_precision", "string", "`input_data_types`, normalised as `precision` is."),
    Column("is_retrained", "bool", "`retraining`, where its text is a clear yes or no.", label="Retrained"),
    Column(
        "model_variant",
        "string",
        "In the open division, what ran, where the weights, the configuration or the system's id show that it is not "
        "what the directory names. Such a result has a lane of its own.",
    ),
    Column(
        "engine",
        "string",
        "The serving or inference engine, such as `vLLM`, from the run's configuration or else the system's "
        "software fields.",
    ),
    Column("engine_version", "string", "The version that stands beside that engine's name."),
    shared.POWER_MODE,
    shared.CAVEATS,
)

RESULTS = Table(
    "results",
    "One row is one result directory, whether it is open, Preview, invalid or a second filing of one run. To count or "
    "compare runs, use `leaderboard`. Compare rows here only within a `lane_id`. The `source_*` columns say where "
    "`score` stands.",
    key=("result_id",),
    columns=(
        *_IDENTITY,
        *_SCORE,
        *figures.RATES,
        *figures.ACCELERATORS,
        *figures.LATENCY,
        *_QUALITY,
        *figures.POWER,
        *_PROVENANCE,
        *_RUN,
        *_DECLARED,
        *figures.SERVING,
        *configuration.COLUMNS,
    ),
)

NUMERIC_COLUMNS = [column.name for column in RESULTS.columns if column.is_numeric]

_TRACED_TEXT = {"accelerator", "precision", "availability", "is_valid", "public_id"} | {
    column.name for column in (*_RUN, *_DECLARED, *configuration.COLUMNS) if column is not shared.CAVEATS
}

TRACED_COLUMNS = tuple(column.name for column in RESULTS.columns if column.is_numeric or column.name in _TRACED_TEXT)
"""The columns whose every non-null value has rows in ``lineage``."""
