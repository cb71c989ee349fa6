"""A dbt project over the loaded tables, which builds as it stands."""

from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import yaml

from inferledger.errors import UsageError
from inferledger.release.dataset import Release
from inferledger.release.manifest import sha256
from inferledger.storage.atomic import disk_failing_to
from inferledger.storage.output import write_output
from inferledger.warehouse.dbt import SOURCE, as_yaml, described, source_of, table_entry
from inferledger.warehouse.dbt_marts import MARTS
from inferledger.warehouse.history_updates import HISTORY
from inferledger.warehouse.layout import layout_of, layouts
from inferledger.warehouse.record import RECORD

SOURCES_FILE = "models/sources.yml"
_PROJECT_FILE = "dbt_project.yml"
_PROFILES_FILE = "profiles.yml"
_CHECKSUM_LINE = (
    "# Each export rewrites the tables here. By this checksum it notices your edits, and keeps a copy: {}\n"
)
_FRESHNESS = {"warn_after": {"count": 210, "period": "day"}, "error_after": {"count": 400, "period": "day"}}
"""A load comes only with a new release, and MLPerf Inference has about two rounds a year."""


def write_project(folder: Path, release: Release | None, *, schema: str | None, duckdb_file: Path) -> dict[str, bool]:
    """Each file, and whether it was written. The sources always are. Any other file that exists is the user's now.

    Only a new project gets a profile, since deleting it is how users choose their own.
    """
    folder = folder.expanduser()
    _refuse_another_project(folder)
    with disk_failing_to("read", path := folder / SOURCES_FILE):
        earlier_sources = path.read_text(encoding="utf-8", errors="replace") if path.exists() else None
    texts = {
        **({} if (folder / _PROJECT_FILE).exists() else {_PROFILES_FILE: _profiles(duckdb_file)}),
        _PROJECT_FILE: _text(_PROJECT_FILE),
        **_copy_if_edited(earlier_sources),
        SOURCES_FILE: _with_checksum(_sources(release, schema, earlier_sources)),
        "tests/every_run_is_counted.sql": _text("every_run_is_counted.sql"),
        ".gitignore": "target/\nlogs/\n.user.yml\n",
    }
    for mart in MARTS:
        sql = Template(_text(f"{mart.name}.sql")).substitute(columns=",\n    ".join(mart.select_list))
        model = table_entry(layout_of(mart.table), mart.table)
        texts[f"models/marts/{mart.name}.sql"] = sql
        texts[f"models/marts/{mart.name}.yml"] = as_yaml({"version": 2, "models": [model]})
    written = {name: name == SOURCES_FILE or not (folder / name).exists() for name in texts}
    for name, text in texts.items():
        if written[name]:
            write_output(folder / name, text.encode())
    return written


def _text(name: str) -> str:
    return (files("inferledger.warehouse") / "dbt_files" / name).read_text(encoding="utf-8")


def _refuse_another_project(folder: Path) -> None:
    project = folder / _PROJECT_FILE
    if not project.exists():
        is_taken = (folder / SOURCES_FILE).exists()
    else:
        try:
            settings = yaml.safe_load(project.read_bytes())
        except (OSError, yaml.YAMLError):
            settings = None
        is_taken = not isinstance(settings, dict) or settings.get("name") != SOURCE
    if is_taken:
        raise UsageError(
            f"{folder} holds another dbt project, and is left as it is. Choose a new folder, or add only the sources "
            "to that project with `inferledger export dbt --out FILE`."
        )


def _sources(release: Release | None, schema: str | None, earlier: str | None) -> str:
    """The history tables get no tests, since the scripts of `export ddl` don't make them."""
    freshness = {"config": {"loaded_at_field": "loaded_at", "freshness": _FRESHNESS}}
    tables = [*map(table_entry, layouts(release)), *map(described, HISTORY), table_entry(RECORD) | freshness]
    fresh = source_of(release, schema, tables)
    if earlier is None:
        return as_yaml({"version": 2, "sources": [fresh]})
    document, source = _parse_sources(earlier)
    if schema:
        source.pop("database", None)
        source.update(fresh)
    else:
        source.update(description=fresh["description"], tables=tables)
    return as_yaml(document)


def _parse_sources(text: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The whole document, and inferledger's source in it."""
    try:
        document = yaml.safe_load(text)
        (source,) = [each for each in document["sources"] if each["name"] == SOURCE]
    except (yaml.YAMLError, TypeError, KeyError, ValueError):
        raise UsageError(
            f"The project's {SOURCES_FILE} is not YAML with one source named {SOURCE}. Nothing was changed. "
            "Mend it or move it away, then export again."
        ) from None
    return document, source


def _with_checksum(sources: str) -> str:
    return _CHECKSUM_LINE.format(sha256(sources.encode())[:12]) + sources


def _copy_if_edited(sources: str | None) -> dict[str, str]:
    """The copy is named for its content, so it never takes the place of another."""
    if sources is None or sources == _with_checksum(sources.partition("\n")[2]):
        return {}
    return {f"{SOURCES_FILE}.{sha256(sources.encode())[:8]}.bak": sources}


def _profiles(duckdb_file: Path) -> str:
    postgres = {
        "type": "postgres",
        "host": "{{ env_var('PGHOST', 'localhost') }}",
        "port": "{{ env_var('PGPORT', '5432') | as_number }}",
        "user": "{{ env_var('PGUSER') }}",
        "password": "{{ env_var('PGPASSWORD', '') }}",
        "dbname": "{{ env_var('PGDATABASE') }}",
        "schema": "public",
    }
    outputs = {"duckdb": {"type": "duckdb", "path": str(duckdb_file)}, "postgres": postgres}
    advice = "# dbt reads this file first. Delete it to use the profile `inferledger` of ~/.dbt/profiles.yml.\n"
    return advice + as_yaml({SOURCE: {"target": "duckdb", "outputs": outputs}})
