"""The suites and Data Docs, as a user of Great Expectations meets them."""

import json

import great_expectations as gx
import pandas as pd
import pytest

import inferledger
from support.cli import run


def failed_rules(suite_file, rows):
    context = gx.get_context(mode="ephemeral")
    suite = context.suites.add(gx.ExpectationSuite(**json.loads(suite_file.read_text())))
    batch = (
        context.data_sources.add_pandas("mine").add_dataframe_asset("rows").add_batch_definition_whole_dataframe("a")
    )
    outcome = batch.get_batch({"dataframe": rows}).validate(suite)
    return {result.expectation_config.meta["rule"] for result in outcome.results if not result.success}


def assert_each_suite_passes(dataset, out):
    run("export", "expectations", "--dataset", dataset, "--out", out)
    names = inferledger.open(dataset).table_names
    assert sorted(path.stem for path in out.glob("*.json")) == sorted(names)
    for name in names:
        assert failed_rules(out / f"{name}.json", pd.read_parquet(dataset / f"latest/{name}.parquet")) == set(), name


def test_a_users_own_context_runs_each_suite_on_the_parquet(demo_dataset, tmp_path):
    assert_each_suite_passes(demo_dataset, tmp_path / "suites")
    results = pd.read_parquet(demo_dataset / "latest/results.parquet")
    spoiled = results.assign(score=-1.0, score_unit="ms", run_id=None)
    assert failed_rules(tmp_path / "suites/results.json", spoiled) == {
        "values_in_range",
        "unit_fits_scenario",
        "results_structure",
    }


@pytest.mark.slow
def test_the_real_rounds_pass_the_exported_suites(corpus_dataset, tmp_path):
    assert_each_suite_passes(corpus_dataset, tmp_path / "suites")


@pytest.mark.slow
def test_data_docs_show_each_table_and_leave_other_files_alone(demo_dataset, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    run("export", "data-docs", "--dataset", demo_dataset, "--out", tmp_path)
    release = inferledger.open(demo_dataset)
    assert release.id in (tmp_path / "index.html").read_text()
    assert sorted(path.name for path in (tmp_path / "validations").iterdir()) == sorted(release.table_names)
    assert (tmp_path / "notes.txt").read_text() == "mine"
