import jinja2
import polars as pl
import yaml

from inferledger.schema import ALL_TABLES
from support.cli import run
from support.releases import republish


def source(dataset, *arguments):
    (found,) = yaml.safe_load(run("export", "dbt", "--dataset", dataset, *arguments).stdout)["sources"]
    return found


def queries(table):
    """Each test as dbt compiles it: a query for the rows that fail."""
    name = table["name"]
    for owner in (table, *table["columns"]):
        for test in owner.get("data_tests", ()):
            ((kind, settings),) = ({test: {"arguments": {}}} if isinstance(test, str) else test).items()
            given = settings["arguments"]
            column = given.get("column_name", owner["name"])
            parent = given.get("to", "''").split("'")[-2]
            clause = {
                "not_null": f"WHERE {column} IS NULL",
                "unique": f"GROUP BY {column} HAVING count(*) > 1",
                "accepted_values": f"WHERE {column} NOT IN {given.get('values')}",
                "relationships": f"WHERE {column} NOT IN (SELECT {given.get('field')} FROM {parent})",
            }[kind]
            yield (name, owner["name"], kind), f"SELECT 1 FROM {name} {clause}"


def failures(duck, tables):
    with duck.connect() as connection:
        return {test for table in tables for test, sql in queries(table) if connection.execute(sql).fetchall()}


def test_every_table_and_column_is_described(demo_dataset):
    tables = {table["name"]: table for table in source(demo_dataset)["tables"]}
    assert list(tables) == [*ALL_TABLES, "inferledger_release"]
    for name, table in ALL_TABLES.items():
        assert tables[name]["description"] == table.description
        assert [column["name"] for column in tables[name]["columns"] if column["description"]] == table.column_names


def test_the_tests_pass_on_a_release_and_fail_on_damage(duck, demo_dataset):
    duck.load(demo_dataset)
    tables = source(demo_dataset)["tables"]
    assert failures(duck, tables) == set()
    duck.execute(
        "UPDATE results SET division = 'ajar', score = NULL; DELETE FROM systems;"
        "CREATE OR REPLACE TABLE latencies AS FROM latencies UNION ALL FROM latencies"
    )
    assert failures(duck, tables) >= {
        ("results", "division", "accepted_values"),
        ("results", "score", "not_null"),
        ("results", "system_key", "relationships"),
        ("latencies", "latencies", "unique"),
    }


def test_the_schema_is_where_load_puts_the_tables(demo_dataset):
    default = jinja2.Template(source(demo_dataset)["schema"])
    assert [default.render(target={"type": kind}) for kind in ("duckdb", "postgres")] == ["main", "public"]
    assert source(demo_dataset, "--schema", "raw.mlperf").items() >= {"database": "raw", "schema": "mlperf"}.items()


def test_a_description_is_not_run_as_jinja(dataset):
    republish(dataset, extra=pl.DataFrame({"a": [1]}))
    (extra,) = [table for table in source(dataset)["tables"] if table["name"] == "extra"]
    assert jinja2.Template(extra["columns"][0]["description"]).render() == "A later column, it's {{ new }}."
