"""Columns that several tables have. One name has one meaning."""

from inferledger.schema.model import Column

RESULT_ID = Column("result_id", "string", "`<round>/<result_dir>`. It never moves, unlike a public id.", required=True)
SYSTEM_KEY = Column("system_key", "string", "`<round>/<division>/<submitter>/<system_id>`.", required=True)
ROUND = Column(
    "round", "string", "The publication of MLPerf Inference, such as `v6.0`. There are about two a year.", required=True
)
DIVISION = Column(
    "division",
    "string",
    "The rules that it was submitted under. A closed result runs the reference model, so hardware compares. An open "
    "one may run any model. Network is closed, with the queries sent over a network.",
    required=True,
    allowed=("closed", "open", "network"),
)
SUBMITTER = Column(
    "submitter",
    "string",
    "Who submitted it, as that round's directory spells the name. Across rounds, group by `organization`.",
    required=True,
)
SYSTEM_ID = Column(
    "system_id",
    "string",
    "The submitter's own name for the system's directory. Others may use it too, so join on `system_key`.",
    required=True,
)
ORGANIZATION = Column("organization", "string", "The submitter under one name across rounds.", required=True)
SYSTEM_NAME = Column(
    "system_name", "string", "What the submitter calls the system. Never read an accelerator count from it."
)
SUITE = Column(
    "suite",
    "string",
    "The class of system that it was submitted as: `datacenter`, `edge` or `datacenter,edge`. Each has its own "
    "benchmarks and scenarios, and some are in both. Null in v0.5, which had no suites.",
)
AVAILABILITY = Column(
    "availability",
    "string",
    "Whether the system could be bought or rented when it was submitted (available), was soon to be (preview), or is "
    "for research, development or internal use (rdi).",
    allowed=("available", "preview", "rdi"),
)
DECLARED_AVAILABILITY = Column("declared_availability", "string", "`status`, as the system file has it.")
SOFTWARE = Column("software", "string", "The declared framework. Null for a placeholder.")
ACCELERATOR = Column(
    "accelerator",
    "string",
    "The canonical model, `mixed` for several kinds, or the declared name if the catalog lacks it. "
    "Null where none is named.",
)
DECLARED_ACCELERATOR = Column("declared_accelerator", "string", "`accelerator_model_name`, as the system file has it.")
ACCELERATOR_COUNT = Column(
    "accelerator_count",
    "int64",
    "How many accelerators the system has, over all its nodes. 0 for a CPU-only system.",
    label="Accelerators",
)
NODE_COUNT = Column("node_count", "int64", "The declared number of nodes.", label="Nodes")
PER_ACCELERATOR_NOTE = Column(
    "per_accelerator_note",
    "string",
    "Why there are no per-accelerator figures. Null where they apply.",
    label="Why no figure per accelerator",
)
POWER_MODE = Column(
    "power_mode",
    "string",
    "Null at the accelerator's usual rating. Otherwise the stated limit, as in `450 W`, or a named mode such as "
    "`MaxQ`, which is not one setting.",
)
CAVEATS = Column(
    "caveats",
    "string",
    "The codes of the findings that put the rate, count, accuracy, validity or identity of a result in doubt, "
    "sorted and joined by commas. Null where there is none.",
)


def _flag(name: str, filed: str, remark: str) -> Column:
    description = f"Whether the run was filed {filed}, whatever else it was filed as. {remark}"
    return Column(name, "bool", description, required=True)


SUITE_FLAGS = (
    _flag("is_datacenter", "in the datacenter suite", "False in v0.5, which had no suites."),
    _flag("is_edge", "in the edge suite", "False in v0.5, which had no suites."),
)
TIER_FLAGS = (
    _flag("is_tier_95", "under the 95% accuracy tier", "False where the benchmark has no tiers."),
    _flag("is_tier_99", "under the 99% accuracy tier", "False where the benchmark has no tiers."),
    _flag("is_tier_99_9", "under the 99.9% accuracy tier", "False where the benchmark has no tiers."),
)
PATH = Column("path", "string", "The file's path within the round's repository.", required=True)
SOURCE_PATH = Column("source_path", "string", "The file that the value was read from.", required=True)
SOURCE_LINE = Column("source_line", "int64", "Its line in that file, counted as git does.", required=True)
SOURCE_COMMIT = Column("source_commit", "string", "The commit that was read. Null for a plain folder.")
LOG_KEY = Column("log_key", "string", "The key or label that the file gives the value.", required=True)
RAW_TEXT = Column("raw_text", "string", "The value as the file spells it, without quotes or escapes.", required=True)
