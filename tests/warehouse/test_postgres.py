import queue
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

import inferledger
from inferledger.errors import InferledgerError
from inferledger.release.dataset import Dataset
from inferledger.warehouse import postgres as postgres_module
from inferledger.warehouse.layout import layouts
from inferledger.warehouse.load import load_release
from inferledger.warehouse.references import references
from support.cli import run
from support.postgres import PASSWORD, USER
from support.releases import republish

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("warehouse")]


@pytest.fixture
def first(postgres, dataset):
    postgres.load(dataset)
    return inferledger.open(dataset)


@pytest.mark.parametrize("at", ["results", "lineage", "changes"])
def test_a_server_stopped_mid_load_keeps_the_old_release(postgres, dataset, first, at):
    later = republish(dataset, results=first.table("results")[:5].with_columns(new=pl.lit(1.0)))
    try:
        with pytest.raises(InferledgerError, match="one whole release") as failure:
            load_release(Dataset(dataset), postgres.url, progress=lambda s: s.startswith(at) and postgres.server.stop())
        assert "Check that the server is running" in postgres.load(dataset, code=1).stderr
    finally:
        postgres.server.restart()
    assert PASSWORD not in "".join(traceback.format_exception(failure.value))
    postgres.assert_holds(first)
    postgres.load(dataset)
    postgres.assert_holds(later)


def test_a_readers_snapshot_outlives_a_load(postgres, dataset, first):
    republish(dataset, lineage=first.table("lineage")[:5])
    with postgres.connect() as reader, reader.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        assert cursor.execute("SELECT release_id FROM inferledger_release").fetchall() == [(first.id,)]
        postgres.load(dataset)
        assert cursor.execute("SELECT count(*) FROM lineage").fetchall() == [(first.table("lineage").height,)]


def test_adding_columns_waits_for_a_reader_without_deadlock(postgres, dataset, first):
    later = republish(dataset, **{n: first.table(n)[:5].with_columns(new=pl.lit(1.0)) for n in ("results", "systems")})
    said = queue.Queue()
    with ThreadPoolExecutor() as pool, postgres.connect() as reader, reader.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM systems").fetchall()
        load = pool.submit(load_release, Dataset(dataset), postgres.url, progress=said.put)
        assert said.get(timeout=120).startswith("Waiting for readers")
        assert cursor.execute("SELECT count(*) FROM results").fetchall() == [(first.table("results").height,)]
        reader.rollback()
        load.result(timeout=120)
    postgres.assert_holds(later)


def test_it_gives_up_on_a_reader_that_stays(postgres, dataset, first, monkeypatch):
    monkeypatch.setattr(postgres_module, "WAIT_SECONDS", 0)
    republish(dataset, results=first.table("results").with_columns(new=pl.lit(1.0)))
    with postgres.connect() as reader, reader.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM results").fetchall()
        assert "open transactions" in postgres.load(dataset, code=1).stderr
    postgres.assert_holds(first)


def test_a_users_rows_that_refer_to_kept_results_survive(postgres, dataset, first):
    postgres.execute(
        "CREATE TABLE notes (result_id text REFERENCES results ON DELETE CASCADE);"
        "INSERT INTO notes SELECT result_id FROM results"
    )
    republish(dataset, results=first.table("results")[1:].with_columns(pl.col("score") + 1))
    postgres.load(dataset)
    assert postgres.value("SELECT count(*) FROM notes") == first.table("results").height - 1


def test_foreign_keys_hold_and_follow_the_release(postgres, dataset, first, caplog):
    keys = "SELECT conname::text FROM pg_constraint WHERE contype = 'f' ORDER BY 1"
    every_key = postgres.rows(keys)
    assert len(every_key) == len(references(None, layouts(first)))
    with pytest.raises(Exception, match="inferledger_lineage_result_id_reference"):
        postgres.execute(
            "UPDATE lineage SET result_id = 'nowhere' WHERE result_id = (SELECT min(result_id) FROM results)"
        )

    older = republish(dataset, lanes=None, organizations=first.table("organizations")[1:])
    postgres.load(dataset)
    postgres.assert_holds(older)
    dropped = {name for (name,) in set(every_key) - set(postgres.rows(keys))}
    assert "inferledger_results_organization_reference" in dropped
    assert all("organization" in name for name in dropped)
    assert "results.organization gets no foreign key" in caplog.text

    postgres.load(dataset, "--release", 1)
    assert postgres.rows(keys) == every_key


def test_rows_that_a_trigger_swallows_fail_the_load(postgres, dataset, first):
    postgres.execute(
        "CREATE FUNCTION skip() RETURNS trigger AS 'BEGIN RETURN NULL; END' LANGUAGE plpgsql;"
        "CREATE TRIGGER keep BEFORE DELETE ON results FOR EACH ROW EXECUTE FUNCTION skip()"
    )
    republish(dataset, results=first.table("results")[1:])
    assert "row counts" in postgres.load(dataset, code=1).stderr
    postgres.assert_holds(first)


def test_a_user_who_owns_only_a_schema_can_load(postgres, demo_dataset):
    postgres.execute("CREATE USER loader PASSWORD 'p@ss/word'; CREATE SCHEMA mlperf AUTHORIZATION loader")
    url = postgres.url.replace(f"postgresql://{USER}:{PASSWORD}", "postgresql+psycopg2://loader:p%40ss%2Fword")
    assert "permission denied" in run("load", url, "--dataset", demo_dataset, code=1).stderr
    run("load", url, "--schema", "mlperf", "--dataset", demo_dataset)
    postgres.assert_holds(inferledger.open(demo_dataset), "mlperf")


def test_nul_is_replaced_with_a_warning(postgres, dataset, caplog):
    republish(dataset, extra=pl.DataFrame({"a": [1, 2], "text": ["x\0y", "\\N é\n"]}))
    postgres.load(dataset)
    assert postgres.rows("SELECT text FROM extra ORDER BY a") == [("x\ufffdy",), ("\\N é\n",)]
    assert "extra.text holds NUL" in caplog.text


@pytest.mark.parametrize(
    ("url", "code"),
    [
        ("postgresql://tester:hunter2@{server}/postgres", 1),
        ("postgresql://tester@{server}/postgres?password=hunter2", 1),
        ("postgresql://tester@{server}/postgres?password=x&hunter2=x", 1),
        ("postgresql://hunter2:hunter2@{server}/postgres", 1),
        ("postgresql://tester:x@hunter2@{server}/postgres", 2),
        ("postgresql://tester:hunter2/x@{server}/postgres", 2),
        ("postgresql://tester:12/hunter2@{server}/postgres", 2),
        ("postgresql://tester:hunter2%zz@{server}/postgres", 2),
        ("postgresql://tester:hunter2 x@{server}/postgres", 2),
        ("postgresql://tester:hunter2", 2),
        ("postgresql://{server}?password=x@hunter2", 2),
    ],
)
def test_a_password_never_reaches_a_message(postgres_server, demo_dataset, url, code):
    url = url.format(server=f"127.0.0.1:{postgres_server.port}")
    assert "hunter2" not in run("load", url, "--dataset", demo_dataset, code=code).output
    with pytest.raises(InferledgerError) as failure:
        load_release(Dataset(demo_dataset), url)
    assert failure.value.__context__ is None


def test_a_url_in_the_wrong_place_is_not_repeated(postgres):
    assert PASSWORD not in run("load", "dataset", postgres.url, code=2).output


def test_a_missing_driver_names_the_extra(postgres, demo_dataset, monkeypatch):
    monkeypatch.setitem(sys.modules, "adbc_driver_postgresql", None)
    assert "inferledger[postgres]" in postgres.load(demo_dataset, code=1).stderr
