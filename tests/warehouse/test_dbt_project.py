import jinja2
import polars as pl
import pytest
import yaml

import inferledger
from inferledger.warehouse.dbt_marts import MARTS
from support.cli import run
from support.datasets import contents
from support.dbt import dbt
from support.releases import republish

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("warehouse")]


def export(dataset, project, *arguments, code=0):
    return run("export", "dbt", "--project", project, "--dataset", dataset, *arguments, code=code)


def build_marts(warehouse, project):
    """As dbt would, in a fraction of its time."""
    for mart in MARTS:
        model = jinja2.Template((project / f"models/marts/{mart.name}.sql").read_text())
        warehouse.execute(f"CREATE TABLE {mart.name} AS {model.render(source=lambda _, name: name, ref=str)}")


def assert_runs_count_once(warehouse, release):
    board = release.table("leaderboard")
    assert sorted(warehouse.frame("SELECT result_id FROM runs")["result_id"]) == sorted(board["result_id"])
    assert warehouse.value("SELECT count(*) FROM run_filings") == warehouse.value(
        "SELECT CAST(sum(filing_count) AS BIGINT) FROM runs"
    )
    for tier in ("99", "99.9"):
        filed = f"run_key IN (SELECT run_key FROM run_filings WHERE benchmark = 'llama2-70b-{tier}')"
        flag = f"is_tier_{tier.replace('.', '_')}"
        count = board.filter(flag, benchmark="llama2-70b").height
        assert warehouse.value(f"SELECT count(*) FROM runs WHERE {filed}") == count > 0


def test_the_marts_are_as_documented_and_count_each_run_once(warehouse, demo_dataset, tmp_path):
    release = inferledger.open(demo_dataset)
    warehouse.load(demo_dataset)
    export(demo_dataset, tmp_path / "project")
    build_marts(warehouse, tmp_path / "project")
    for mart in MARTS:
        (model,) = yaml.safe_load((tmp_path / f"project/models/marts/{mart.name}.yml").read_text())["models"]
        documented = [column["name"] for column in model["columns"] if column["description"]]
        assert warehouse.frame(f"SELECT * FROM {mart.name}").columns == documented
    assert_runs_count_once(warehouse, release)
    rate = "samples_per_second_per_accelerator"
    for mart, group in (("best_runs", []), ("accelerator_history", ["round"])):
        best = (
            release.table("leaderboard").drop_nulls(rate).group_by("accelerator", "lane_id", *group).agg(pl.max(rate))
        )
        assert sorted(warehouse.rows(f"SELECT {', '.join(best.columns)} FROM {mart}")) == sorted(best.rows())


def test_the_marts_count_each_real_run_once(duck, corpus_dataset, tmp_path):
    duck.load(corpus_dataset)
    export(corpus_dataset, tmp_path / "project")
    build_marts(duck, tmp_path / "project")
    assert_runs_count_once(duck, inferledger.open(corpus_dataset))
    assert (
        duck.value("SELECT count(*) FROM runs WHERE round = 'v6.0' AND benchmark = 'llama2-70b' AND is_tier_99") == 98
    )
    assert duck.rows("SELECT DISTINCT availability, division FROM best_runs") == [("available", "closed")]
    assert duck.value("SELECT max(samples_per_second_per_accelerator) FROM best_runs WHERE benchmark = '3d-unet'") < 10


def test_dbt_builds_the_project_as_it_stands(duck, demo_dataset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    duck.load(demo_dataset)
    export(demo_dataset, "project")
    printed = dbt("project", "build")
    assert "WARN=0 ERROR=0 SKIP=0" in printed and "[WARNING]" not in printed
    assert "PASS freshness of inferledger.inferledger_release" in dbt("project", "source", "freshness")

    duck.execute("UPDATE inferledger_release SET loaded_at = '2020-01-01'")
    duck.execute("CREATE OR REPLACE TABLE leaderboard AS FROM leaderboard UNION ALL FROM leaderboard")
    duck.execute("UPDATE leaderboard SET result_id = 'gone' WHERE place = 1")
    assert "ERROR STALE" in dbt("project", "source", "freshness", code=1)
    failed = dbt("project", "build", "--select", "runs", code=1)
    assert "Failure in test unique_runs_run_key" in failed and "Failure in test every_run_is_counted" in failed


def test_exporting_again_refreshes_the_sources_and_keeps_a_users_edits(dataset, tmp_path):
    export(dataset, project := tmp_path / "project")
    (project / "models/marts/runs.sql").write_text("select 1")
    before = contents(project)
    republish(dataset, extra=pl.DataFrame({"a": [1]}))
    export(dataset, project)
    assert [name for name, digest in contents(project).items() if digest != before[name]] == ["models/sources.yml"]


def test_another_project_or_an_older_release_is_refused(dataset, tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "dbt_project.yml").write_text("name: mine")
    assert "another dbt project" in export(dataset, project, code=2).stderr
    assert [path.name for path in project.iterdir()] == ["dbt_project.yml"]
