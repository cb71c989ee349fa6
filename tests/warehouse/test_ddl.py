import polars as pl
import pytest
import sqlglot
from sqlglot import exp

import inferledger
from inferledger.schema import ALL_TABLES
from support.cli import run
from support.datasets import publish_round
from support.releases import republish

pytestmark = pytest.mark.xdist_group("warehouse")
CLOUDS = ["bigquery", "snowflake", "databricks"]


def script(dialect, dataset, *arguments, code=0):
    done = run("export", "ddl", "--dialect", dialect, "--dataset", dataset, *arguments, code=code)
    return done.stderr if code else done.stdout


def test_the_duckdb_script_runs_and_load_takes_over(duck, dataset):
    duck.execute(script("duckdb", dataset, "--schema", "mlperf"))
    duck.assert_holds(inferledger.open(dataset), "mlperf")
    later = republish(dataset, results=inferledger.open(dataset).table("results")[:5])
    duck.execute(script("duckdb", dataset, "--schema", "mlperf"))
    duck.assert_holds(later, "mlperf")
    duck.load(dataset, "--schema", "mlperf")
    duck.assert_holds(later, "mlperf")
    assert duck.value("SELECT count(*) FROM mlperf.release_history") == 2


@pytest.mark.slow
@pytest.mark.xdist_group("warehouse")
def test_the_postgres_script_makes_tables_that_load_fills(postgres, demo_dataset):
    postgres.execute(script("postgres", demo_dataset))
    assert postgres.value("SELECT count(*) FROM results") == 0
    postgres.load(demo_dataset)
    postgres.assert_holds(inferledger.open(demo_dataset))


@pytest.mark.slow
@pytest.mark.xdist_group("warehouse")
def test_the_postgres_script_loads_exact_csv(postgres, dataset, tmp_path):
    extra = pl.DataFrame({"a": [1, 2, 3, 4], "b": ["=é", "", None, 'x,"\n\\N']})
    release = republish(dataset, extra=extra.with_columns(at=pl.datetime(2025, 7, "a", 1, 2, 3, 4, time_zone="UTC")))
    run("export", "csv", "--exact", "--dataset", dataset, "--out", tmp_path / "it's csv")
    for _ in range(2):
        postgres.execute(script("postgres", dataset, "--from", tmp_path / "it's csv"))
    postgres.assert_holds(release)
    with pytest.raises(Exception, match="inferledger_results_lane_id_reference"):
        postgres.execute("DELETE FROM lanes")


def test_a_script_replaces_another_dataset_only_when_told_to(warehouse, tmp_path):
    def run_script(dataset, *arguments):
        if warehouse.url.startswith("duckdb"):
            return warehouse.execute(script("duckdb", dataset, *arguments))
        run("export", "csv", "--exact", "--dataset", dataset, "--out", tmp_path / "csv")
        return warehouse.execute(script("postgres", dataset, "--from", tmp_path / "csv", *arguments))

    publish_round(ours := tmp_path / "ours", "v6.0", 7.0)
    publish_round(another := tmp_path / "another", "v6.0", 1.0)
    run_script(ours)
    with pytest.raises(Exception, match=f"--replace. The release is {inferledger.open(ours).id}"):
        run_script(another)
    warehouse.assert_holds(inferledger.open(ours))
    run_script(another, "--replace")
    warehouse.assert_holds(inferledger.open(another))


def test_a_script_never_replaces_real_results_with_synthetic_ones(duck, dataset):
    real = republish(dataset, synthetic=False)
    duck.execute(script("duckdb", dataset))
    with pytest.raises(Exception, match="holds real results"):
        duck.execute(script("duckdb", dataset, "--release", "1", "--replace"))
    duck.assert_holds(real)


def test_a_script_fails_on_a_users_table_and_leaves_it(duck, demo_dataset):
    duck.execute("CREATE TABLE systems AS SELECT 7 AS n")
    with pytest.raises(Exception, match="system_key"):
        duck.execute(script("duckdb", demo_dataset))
    assert duck.rows("SELECT * FROM systems") == [(7,)]


@pytest.mark.parametrize("dialect", CLOUDS)
def test_the_other_scripts_parse_with_every_column_key_and_comment(demo_dataset, dialect):
    statements = sqlglot.parse(script(dialect, demo_dataset, "--schema", "my-db.mlperf"), dialect)
    assert [s.sql() for s in statements if isinstance(s, exp.Command)] == []
    created = {s.find(exp.Table).name.lower(): s for s in statements if isinstance(s, exp.Create) and s.kind == "TABLE"}
    filled = {s.this.find(exp.Table).name.lower() for s in statements if isinstance(s, exp.Insert)}
    assert filled == {*ALL_TABLES, "inferledger_release"}
    for name, table in ALL_TABLES.items():
        columns = created[name].find_all(exp.ColumnDef)
        comments = {column.name.lower(): column.find(exp.Literal).name for column in columns}
        assert list(comments) == table.column_names
        assert all(comments[column.name].startswith(column.description) for column in table.columns)
        assert tuple(part.name.lower() for part in created[name].find(exp.PrimaryKey).expressions) == table.key
    first_change = next(place for place, each in enumerate(statements) if isinstance(each, exp.Delete | exp.Insert))
    assert any(isinstance(each, exp.Select) and each.find(exp.In) for each in statements[:first_change])
    order = list(created)
    targets = {
        name: {key.find(exp.Table).name.lower() for key in created[name].find_all(exp.ForeignKey)} for name in order
    }
    assert targets["results"] == {"systems", "rounds", "benchmarks", "lanes", "accelerators", "organizations"}
    assert all(order.index(target) < order.index(name) for name in order for target in targets[name])


@pytest.mark.parametrize(
    ("dialect", "folder"),
    [("bigquery", "gs://bucket/a"), ("snowflake", "@stage/a"), ("databricks", "abfss://c@account.example/a")],
)
def test_from_says_where_the_files_are(demo_dataset, dialect, folder):
    text = script(dialect, demo_dataset, "--from", folder + "/")
    assert f"{folder}/results.parquet" in text and "YOUR_" not in text and "PUT " not in text


def test_local_files_need_a_place_in_the_cloud(demo_dataset):
    assert "gs://YOUR_BUCKET" in script("bigquery", demo_dataset)
    assert f"PUT 'file://{demo_dataset}/releases/" in script("snowflake", demo_dataset)


@pytest.mark.parametrize("folder", ["s3://key:hunter2@bucket/a", "a`b", "a\nb"])
def test_a_folder_that_cant_be_written_safely_is_refused(demo_dataset, folder):
    assert "hunter2" not in script("databricks", demo_dataset, "--from", folder, code=2)


def test_only_a_dataset_that_was_asked_for_has_to_exist(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "no dataset" in run("export", "ddl", "--dialect", "postgres", "--out", "sql/a.sql").stderr
    assert 'CREATE TABLE IF NOT EXISTS "results"' in (tmp_path / "sql" / "a.sql").read_text()
    assert "There is no dataset" in script("postgres", "absent", code=1)
