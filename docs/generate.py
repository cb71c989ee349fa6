"""Write the reference pages that come from the code. Run it with ``make docs``."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import click

from inferledger.catalog.findings import finding_kinds
from inferledger.schema import ALL_TABLES, Column
from inferledger.schema.history_tables import HISTORY_TABLES
from inferledger_cli.main import cli
from inferledger_expectations.curves import CURVE_RULES
from inferledger_expectations.suites import COMPARISON_RULES, ROUND_RULES

DOCS = Path(__file__).parent
MARK = "<!-- The rest of this page is written by `make docs`. -->\n"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *([cell.replace("|", "\\|") for cell in row] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _meaning(column: Column) -> str:
    allowed = f" One of {', '.join(f'`{value}`' for value in column.allowed)}." if column.allowed else ""
    return column.description + allowed + (f" `{column.formula}`" if column.formula else "")


def dictionary() -> Iterator[str]:
    for table in (*ALL_TABLES.values(), *HISTORY_TABLES):
        yield f"## {table.name}\n\n{table.description}\n\nKey: {', '.join(f'`{name}`' for name in table.key)}.\n"
        yield _table(
            ["Column", "Type", "Unit", "Meaning"],
            ([f"`{c.name}`", c.type + ("" if c.required else "?"), c.unit or "", _meaning(c)] for c in table.columns),
        )


def commands(command: click.Command = cli, parent: click.Context | None = None) -> Iterator[str]:
    context = click.Context(
        command, parent, command.name if parent else "inferledger", terminal_width=100, **command.context_settings
    )
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if subcommand := command.get_command(context, name):
                yield from commands(subcommand, context)


def findings() -> Iterator[str]:
    kinds = finding_kinds().items()
    yield _table(["Code", "Severity", "Meaning"], ([f"`{code}`", kind.severity, kind.meaning] for code, kind in kinds))


def rules() -> Iterator[str]:
    for title, each in (
        ("Rules for each round", ROUND_RULES),
        ("Rules for the tables that are made from all rounds", COMPARISON_RULES),
        ("Rules for the tables of MLPerf Endpoints", CURVE_RULES),
    ):
        rows = (
            [f"`{rule.name}`", f"`{rule.table.name}`", "blocks" if rule.blocking else "warns", rule.description]
            for rule in each
        )
        yield f"## {title}\n\n" + _table(["Rule", "Table", "Failing", "What must hold"], rows)


def pages() -> dict[Path, str]:
    """Each page as it should be: its own opening, then the generated part."""
    parts = {"dictionary.md": dictionary, "cli.md": commands, "findings.md": findings, "validation.md": rules}
    return {
        DOCS / name: (DOCS / name).read_text().partition(MARK)[0] + "\n".join([MARK, *part()])
        for name, part in parts.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
