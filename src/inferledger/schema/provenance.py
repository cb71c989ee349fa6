"""Tables that say where values came from, what was odd, and what changed."""

from inferledger.schema import shared
from inferledger.schema.model import Column, Table

SOURCE_FILES = Table(
    "source_files",
    "One row is one file that was read.",
    key=("round", "path"),
    columns=(
        shared.ROUND,
        shared.PATH,
        Column("repository", "string", "The repository's name.", required=True),
        shared.SOURCE_COMMIT,
        Column("blob_id", "string", "Git's id of the content.", required=True),
        Column("sha256", "string", "The SHA-256 hash of the file's bytes, in hexadecimal.", required=True),
        Column("size_bytes", "int64", "The file's size.", unit="B", required=True),
        Column("file_role", "string", "What it was read as, such as `detail_log`.", required=True),
        Column("permalink", "string", "A link to the file at that commit. Null unless the source has a web address."),
    ),
)

LINEAGE = Table(
    "lineage",
    "One row is one input of one value in `results`. The value is its `formula` over the `input_name`s, or, "
    "with no formula, input 0. Inputs that the formula doesn't name are context, such as a power window.",
    key=("result_id", "column_name", "input_index"),
    columns=(
        shared.RESULT_ID,
        Column("column_name", "string", "The column of `results`.", required=True),
        Column("input_index", "int64", "The input's position among those of its value, from 0.", required=True),
        shared.ROUND,
        Column(
            "input_kind",
            "string",
            "A value on a line of a `file`, a sum or count over a `span` of lines, another `column` of the "
            "result, a `catalog` fact, or a `correction`.",
            required=True,
            allowed=("file", "span", "column", "catalog", "correction"),
        ),
        Column("input_name", "string", "Its name in the formula; for a column, the column.", required=True),
        Column("input_value", "float64", "Its number, if it is one."),
        shared.RAW_TEXT.optional(),
        shared.PATH.optional("The file, which joins to `source_files` with `round`."),
        Column("line", "int64", "The first line, counted as git does."),
        Column("line_end", "int64", "The last line of an input that spans several; else `line` again."),
        shared.LOG_KEY.optional(),
        Column("formula", "string", "The SQL that computed the value. The same on each of its inputs."),
        Column("note", "string", "A correction's evidence, or how to read the input."),
    ),
)

DECLARATIONS = Table(
    "declarations",
    "One row is one field of a system or measurement file, or one setting of a run's configuration, as the submitter "
    "wrote it. Nothing here is normalised or corrected, so placeholders and mistakes are kept.",
    key=("round", "path", "field", "system_key"),
    columns=(
        shared.ROUND,
        shared.PATH,
        Column(
            "field",
            "string",
            "The field's name, in lower case. A setting's is `<model>/<scenario>:<dotted name>`, since one file can "
            "configure several results.",
            required=True,
        ),
        Column("declared_value", "string", "Its text, which may be empty. An object or a list is JSON.", required=True),
        Column("line", "int64", "Its line, counted as git does.", required=True),
        shared.SYSTEM_KEY,
        shared.RESULT_ID.optional("The result that a measurement file or a setting describes. Null for a system file."),
    ),
)

FINDINGS = Table(
    "findings",
    "One row is one oddity in the source, or one skipped file. Findings are facts about upstream's data, "
    "and never stop a round.",
    key=("round", "finding_id"),
    columns=(
        shared.ROUND,
        Column("finding_id", "string", "A hash of the other columns.", required=True),
        Column("code", "string", "The kind of finding.", required=True),
        Column(
            "severity",
            "string",
            "How grave the finding is. It is fixed for each code.",
            required=True,
            allowed=("error", "warning", "info"),
        ),
        shared.RESULT_ID.optional("The result concerned. An unreadable one has no row in `results`."),
        shared.SYSTEM_KEY.optional("Set where the finding holds for a system, and so for all its results."),
        shared.PATH.optional("The file or directory concerned."),
        Column("line", "int64", "The line concerned."),
        Column("message", "string", "What was found.", required=True),
    ),
)

CHANGES = Table(
    "changes",
    "One row is one row added or removed, or one value changed, since the parent release, in `results`, "
    "`systems`, `latencies`, `accuracy`, `compliance`, `curves`, `curve_points`, or a comparison or dimension table. "
    "`source_*` columns are left out, "
    "so a moved commit or line is no change. The first release has no parent, and no changes.",
    key=("table_name", "row_key", "column_name"),
    columns=(
        Column("table_name", "string", "The table that changed.", required=True),
        Column("row_key", "string", "The row's key; its parts are joined by `|`.", required=True),
        Column("column_name", "string", "The column that changed, or `*` for a whole row.", required=True),
        Column(
            "round",
            "string",
            "The row's round. For a row that spans rounds, its `last_round`. For a curve or point, `endpoints`.",
            required=True,
        ),
        Column(
            "change_type", "string", "What happened to the row.", required=True, allowed=("added", "removed", "changed")
        ),
        Column("old_value", "string", "As text; for a removed row, the row as JSON."),
        Column("new_value", "string", "As text; for an added row, the row as JSON."),
        Column(
            "cause",
            "string",
            "`source`, `catalog` or `code`: what differs in the round's inputs or, for a comparison or dimension "
            "table, in any round's. Several are joined by `+`. `repair`: the parent's table was damaged, so all rows "
            "are listed as added, and replace it.",
            required=True,
        ),
    ),
)
