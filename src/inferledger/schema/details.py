"""Tables that describe a result's system, and hold its values that don't fit one row."""

from inferledger.schema import shared
from inferledger.schema.model import Column, Table

SYSTEMS = Table(
    "systems",
    "One row is one submitted system that has results, normalised, with the declared text beside it. "
    "Canonical names come from a model-labelled catalog. Outside the `declared_*` columns, a placeholder is null "
    "and the catalog's corrections apply.",
    key=("system_key",),
    columns=(
        shared.SYSTEM_KEY,
        shared.ROUND,
        shared.DIVISION,
        shared.SUBMITTER,
        shared.SYSTEM_ID,
        shared.ORGANIZATION,
        Column("declared_submitter", "string", "`submitter`, as the system file has it."),
        shared.SYSTEM_NAME,
        shared.SUITE,
        shared.AVAILABILITY,
        shared.DECLARED_AVAILABILITY,
        shared.ACCELERATOR,
        shared.DECLARED_ACCELERATOR,
        Column("accelerator_vendor", "string", "Who makes the accelerator, such as `NVIDIA`. From the catalog."),
        Column("accelerator_model", "string", "The short model name, such as `B300`, from the catalog."),
        Column("accelerator_form_factor", "string", "Such as `SXM` or `PCIe`, where it is known."),
        Column(
            "accelerator_memory_gb",
            "float64",
            "The memory of one accelerator.",
            label="Memory of one accelerator",
            unit="GB",
        ),
        Column("declared_accelerator_memory", "string", "`accelerator_memory_capacity`, as the system file has it."),
        Column(
            "accelerator_power_cap_watts",
            "float64",
            "A power limit that the name states.",
            label="Power limit in the name",
            unit="W",
        ),
        shared.ACCELERATOR_COUNT,
        Column("declared_accelerator_count", "int64", "Nodes times accelerators per node, before any correction."),
        Column("declared_accelerators_per_node", "string", "`accelerators_per_node`, as the system file has it."),
        shared.NODE_COUNT,
        shared.PER_ACCELERATOR_NOTE,
        Column("host_processor", "string", "The model of the host's processor, as declared."),
        Column(
            "host_processors_per_node", "int64", "How many processors one node has, as declared. It is sometimes wrong."
        ),
        shared.SOFTWARE,
        Column("other_software", "string", "`other_software_stack`, as declared."),
        Column("operating_system", "string", "The host's operating system, as declared."),
        Column("hardware_notes", "string", "`hw_notes`, as declared."),
        Column("software_notes", "string", "`sw_notes`, as declared."),
        shared.SOURCE_PATH.optional("The system file. Null where there is none."),
        Column(
            "accelerator_interconnect",
            "string",
            "What links the accelerators to each other, such as `NVLink`, `Infinity Fabric` or `PCIe`.",
        ),
        Column("host_interconnect", "string", "What links an accelerator to its host, such as `PCIe` or `NVLink-C2C`."),
        Column("host_networking", "string", "The kinds of network, such as `Ethernet`. Several are joined by `+`."),
        Column("cooling", "string", "As declared, normalised.", allowed=("air", "liquid", "passive")),
        Column(
            "host_memory_gb",
            "float64",
            "The host's memory as declared, with a TB as 1,024 GB.",
            label="Host memory",
            unit="GB",
        ),
        Column(
            "host_cores_per_processor",
            "int64",
            "The cores of one host processor, as declared. Some submitters give the total, or threads.",
        ),
        Column(
            "accelerator_stated_watts",
            "float64",
            "The rating or limit that the file states for one accelerator. It is not measured, so derive no "
            "efficiency from it.",
            label="Stated power of one accelerator",
            unit="W",
        ),
        shared.POWER_MODE,
        Column(
            "hardware_key",
            "string",
            "The same for one organisation's same hardware in every round and division, whatever the software or power "
            "mode: the model number in the system's name or id, the nodes, the accelerators and the host processor.",
        ),
    ),
)

TRACED_SYSTEM_COLUMNS = (
    "accelerator_interconnect",
    "host_interconnect",
    "host_networking",
    "cooling",
    "host_memory_gb",
    "host_cores_per_processor",
    "accelerator_stated_watts",
    "hardware_key",
)
"""The columns that only ``systems`` has, and whose values have rows in ``lineage`` under each of its results."""

LATENCIES = Table(
    "latencies",
    "One row is one latency statistic, or logged limit, of one result. Derived results have none: see the "
    "result whose log they reuse.",
    key=("result_id", "metric", "statistic"),
    columns=(
        shared.RESULT_ID,
        Column(
            "metric",
            "string",
            "`end_to_end` is per query; MultiStream also has `per_sample`. Offline issues everything at once, "
            "so its latency is `time_in_queue`.",
            required=True,
            allowed=("end_to_end", "per_sample", "time_in_queue", "ttft", "tpot"),
        ),
        Column(
            "statistic",
            "string",
            "`min`, `mean`, `max`, a percentile such as `p99.9`, an early-stopping `p99_estimate`, or `limit`.",
            required=True,
        ),
        shared.ROUND,
        Column("latency_ms", "float64", "The logged nanoseconds, in milliseconds.", unit="ms", required=True),
        shared.LOG_KEY,
        shared.RAW_TEXT,
        shared.SOURCE_PATH,
        shared.SOURCE_LINE,
    ),
)

ACCURACY = Table(
    "accuracy",
    "One row is one accuracy metric of one result, with its round's bounds. Bounds bind only the closed division.",
    key=("result_id", "metric"),
    columns=(
        shared.RESULT_ID,
        Column(
            "metric",
            "string",
            "The checker's name. `WER` is 100 minus the error rate, and `GEN_LEN` counts characters.",
            required=True,
        ),
        shared.ROUND,
        Column(
            "metric_value",
            "float64",
            "On the scale of the bounds: a fraction from the endpoints harness is multiplied by 100 where they "
            "are in percent. Of a score in parts it is the weighted mean, and the row names the first part's line.",
            required=True,
        ),
        Column("at_least", "float64", "The lower bound, if any."),
        Column("at_most", "float64", "The upper bound, if any."),
        Column("meets_bounds", "bool", "Null where the metric has no bound."),
        shared.LOG_KEY,
        shared.RAW_TEXT,
        shared.SOURCE_PATH,
        shared.SOURCE_LINE,
    ),
)

COMPLIANCE = Table(
    "compliance",
    "One row is one compliance test's verdict on one result. TEST01's `TEST FAIL` line alone is no verdict, "
    "and TEST06 passes without printing `TEST PASS`.",
    key=("result_id", "test_name"),
    columns=(
        shared.RESULT_ID,
        Column("test_name", "string", "MLPerf's name for the test, such as `TEST01`.", required=True),
        shared.ROUND,
        Column(
            "verdict",
            "string",
            "`inconclusive` where the files don't settle it.",
            required=True,
            allowed=("pass", "fail", "inconclusive"),
        ),
        Column("basis", "string", "What the verdict rests on.", required=True),
        shared.RAW_TEXT.optional("The deciding text. Null where a file says nothing."),
        shared.SOURCE_PATH,
        shared.SOURCE_LINE.optional("The deciding line. Null where a file says nothing."),
    ),
)
