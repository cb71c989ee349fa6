"""The same graph as the Dagster UI runs it: one job at a time, with nothing shared but the stores."""

import dagster as dg
import polars as pl
import pytest

import inferledger
from inferledger.build.settings import Settings
from inferledger_assets import rounds
from inferledger_expectations.suites import ROUND_RULES
from inferledger_pipelines.pipeline import pipeline
from support.repos import commit_files, git
from support.trees import OFFLINE, small_round


@pytest.fixture
def execute(source, out, tmp_path):
    commit_files(source / "inference_results_v5.1", small_round(50))
    definitions = pipeline(Settings(source=str(source), out=str(out), cache=tmp_path / "cache"))
    with dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}}) as instance:
        instance.add_dynamic_partitions("round", ["v5.1", "v6.0"])

        def execute(job, partition=None, **options):
            job = definitions.resolve_job_def(job)
            return job.execute_in_process(instance=instance, partition_key=partition, raise_on_error=False, **options)

        yield execute


def test_a_round_shows_its_versions_metadata_and_checks(execute, repo, out):
    done = execute("build_and_publish", "v6.0")
    assert done.success
    events = {
        event.asset_key.to_user_string(): event.materialization for event in done.get_asset_materialization_events()
    }
    results = events["results"]
    assert results.metadata["commit"].value == git(repo, "rev-parse", "HEAD")
    assert results.metadata["dagster/partition_row_count"].value == 2
    assert "score" in [column.name for column in results.metadata["dagster/column_schema"].value.columns]
    lineage = results.metadata["dagster/column_lineage"].value.deps_by_column
    assert {each.column_name for each in lineage["tokens_per_second_per_accelerator"]} == {
        "tokens_per_second",
        "accelerator_count",
    }
    assert "result_tokens_per_second" in {each.column_name for each in lineage["score"]}
    assert events["release"].tags["dagster/data_version"] == inferledger.open(out).id
    checks = {check.check_name: check.passed for check in done.get_asset_check_evaluations()}
    assert checks.items() >= {(rule.name, True) for rule in ROUND_RULES}


def test_a_failing_rule_publishes_nothing_from_its_round_even_when_the_release_runs_alone(execute, out, monkeypatch):
    assert execute("build_round", "v5.1").success
    curate = rounds.curate_round

    def curate_wrongly(*arguments):
        made = curate(*arguments)
        return made | {"results": made["results"].with_columns(-pl.col("score"))}

    monkeypatch.setattr(rounds, "curate_round", curate_wrongly)
    failed = execute("build_and_publish", "v6.0")
    check = next(check for check in failed.get_asset_check_evaluations() if check.check_name == "values_in_range")
    assert (failed.success, check.passed, check.severity) == (False, False, dg.AssetCheckSeverity.ERROR)
    assert OFFLINE in check.description

    execute("publish_release", asset_selection=[dg.AssetKey("release")])
    release = inferledger.open(out)
    assert set(release.table("results")["round"]) == {"v5.1"}
    assert release.manifest.rounds["v6.0"].status == "failed"


def test_a_round_whose_checks_never_ran_is_not_published(execute, out):
    assert execute("build_round", "v6.0", asset_selection=[dg.AssetKey("source_snapshot")]).success
    assert not execute("publish_release").success
    assert not (out / "latest.json").exists()
