"""What an operator sees on `published_round` and `release`, as rounds pass and fail."""

from unittest.mock import Mock

import dagster as dg
import pytest

from inferledger.warehouse.load import loaded_release
from inferledger_assets import release
from support import cli
from support.trees import SERVER, SYSTEM, small_round

pytestmark = pytest.mark.slow
WITHOUT_SERVER = {path: None for path in small_round() if path.startswith(SERVER)}
WAIVED = {"ops": {"curated_tables": {"config": {"allow_shrink": True}}}}


def test_a_refused_round_is_shown_as_failed_until_it_is_mended(deployed, upstream, dataset):
    good = upstream.push("v6.0", small_round())
    assert deployed.run(name="v6.0").success
    assert deployed.shown() == {"v6.0": "MATERIALIZED"}

    upstream.push("v6.0", WITHOUT_SERVER)
    assert not deployed.run(name="v6.0").success
    assert deployed.shown() == {"v6.0": "FAILED"}
    assert deployed.latest_facts("results")["commit"] == good

    shown = deployed.latest_observation("published_round")
    assert "would shrink from 2 results to 1" in shown["reason"] and shown["commit"] == good
    assert deployed.follow_up().success
    assert dataset.latest().manifest.rounds["v6.0"].status == "failed"
    assert deployed.follow_up() is None

    upstream.push("v5.1", small_round())
    assert deployed.run(name="v5.1").success
    assert deployed.shown() == {"v5.1": "MATERIALIZED", "v6.0": "FAILED"}
    assert list(deployed.latest_facts("release")["failures"]) == ["v6.0"]

    assert deployed.run(name="v6.0", run_config=WAIVED).success
    assert deployed.shown() == {"v5.1": "MATERIALIZED", "v6.0": "MATERIALIZED"}
    assert deployed.latest_facts("release")["failures"] == {}
    assert dataset.latest().manifest.rounds["v6.0"].results == 1


def test_a_failure_that_the_next_release_records_needs_no_run_of_its_own(deployed, upstream, dataset):
    good = upstream.push("v6.0", small_round())
    assert deployed.run(name="v6.0").success
    upstream.push("v6.0", WITHOUT_SERVER)
    upstream.push("v5.1", small_round())

    assert not deployed.run(name="v6.0").success
    assert deployed.run(name="v5.1").success
    assert deployed.follow_up() is None

    refused = dataset.latest().manifest.rounds["v6.0"]
    assert (refused.status, refused.commit, refused.results) == ("failed", good, 2)
    assert deployed.shown() == {"v5.1": "MATERIALIZED", "v6.0": "FAILED"}
    assert list(deployed.latest_facts("release")["failures"]) == ["v6.0"]


def test_a_round_that_holds_only_a_readme_is_shown_as_failed(deployed, upstream, dataset):
    upstream.push("v6.0", {"README.md": "Coming soon\n"})
    assert not deployed.run(name="v6.0").success
    assert deployed.follow_up() is None
    assert (deployed.shown(), dataset.latest()) == ({"v6.0": "FAILED"}, None)


@pytest.mark.parametrize("bad_round", [None, {"README.md": "Coming soon\n"}], ids=["absent", "refused"])
def test_what_is_good_is_published_and_loaded_beside_a_bad_round(
    deployed, upstream, dataset, monkeypatch, tmp_path, bad_round
):
    monkeypatch.setenv("INFERLEDGER_WAREHOUSE", url := f"duckdb:///{tmp_path}/warehouse.duckdb")
    upstream.push("v5.1", small_round())
    if bad_round:
        upstream.push("v6.0", bad_round)
    assert deployed.run("build_round", "v5.1").success
    assert not deployed.run(name="v6.0").success
    assert deployed.follow_up().success
    assert set(dataset.latest().table("results")["round"]) == {"v5.1"}
    assert loaded_release(url) == dataset.latest().id
    assert deployed.shown() == {"v5.1": "MATERIALIZED", "v6.0": "FAILED"}
    assert list(deployed.latest_facts("release")["failures"]) == ["v6.0"]


def test_a_run_that_was_not_to_publish_leads_to_no_release(deployed, upstream, dataset):
    upstream.push("v5.1", small_round())
    assert deployed.run("build_round", "v5.1").success
    assert not deployed.run("build_round", "v6.0").success
    assert (deployed.follow_up(), dataset.latest()) == (None, None)
    assert deployed.run("publish_release").success
    assert deployed.shown() == {"v5.1": "MATERIALIZED"}
    assert list(deployed.latest_facts("release")["failures"]) == ["v6.0"]


def test_a_release_lists_its_rebuilt_rounds_and_sums_up_its_changes(deployed, upstream):
    for name in ("v5.1", "v6.0"):
        upstream.push(name, small_round())
        deployed.run(name=name)
    upstream.push("v6.0", {SYSTEM: small_round()[SYSTEM].replace("Acme 8x", "Better 8x")})
    deployed.run(name="v6.0")
    facts = deployed.latest_facts("release")
    assert facts["rebuilt"] == ["v6.0"]
    assert "- `results`: 2 values changed" in facts["changes"]
    assert "- `systems` `v6.0/closed/Acme/box`\n  - `system_name`: `Acme 8x" in facts["changes"]
    assert "→ `Better 8x" in facts["changes"]


def test_the_derived_tables_are_computed_once_for_a_release_and_not_without_one(deployed, upstream, monkeypatch):
    computed = Mock(wraps=release.derived_tables)
    monkeypatch.setattr(release, "derived_tables", computed)
    upstream.push("v6.0", small_round())
    for _ in range(2):
        done = deployed.run(name="v6.0")
        assert done.success and done.output_for_node("release", "rankings").height
    assert computed.call_count == 1


def test_a_derived_table_run_alone_publishes_nothing(deployed, upstream, dataset):
    upstream.push("v6.0", small_round())
    deployed.run(name="v6.0")
    published = dataset.latest()
    upstream.push("v6.0", small_round(120))
    assert deployed.run("build_round", "v6.0").success
    assert deployed.run("publish_release", asset_selection=[dg.AssetKey("rankings")]).success
    assert dataset.latest().id == published.id


def test_an_old_run_never_undoes_what_was_published_since(deployed, upstream, dataset, tmp_path):
    upstream.push("v6.0", small_round())
    assert deployed.run(name="v6.0").success
    newer = upstream.push("v6.0", small_round(120))
    cli.run("build", "--work", tmp_path / "elsewhere")
    assert deployed.run("publish_release").success
    assert dataset.latest().manifest.rounds["v6.0"].commit == newer


def test_a_round_whose_values_are_lost_is_named(deployed, upstream, dataset, tmp_path):
    upstream.push("v5.1", small_round())
    upstream.push("v6.0", small_round())
    assert deployed.run("build_round", "v6.0").success
    next(tmp_path.glob("cache/work/artifacts/v6.0/results-*")).unlink()
    assert deployed.run(name="v5.1").success
    assert "Build the round again" in deployed.latest_facts("release")["failures"]["v6.0"]
    assert deployed.due() == ["v6.0"]


def test_a_release_shows_the_news_of_a_new_round_and_not_of_a_correction(deployed, upstream):
    for name, rate in (("v4.1", 100), ("v5.0", 150)):
        upstream.push(name, small_round(rate))
        assert deployed.run(name=name).success
        assert f"{name} brought" in deployed.latest_facts("release")["news"]
    assert "+50.0%" in deployed.latest_facts("release")["news"]

    upstream.push("v5.0", small_round(160))
    assert deployed.run(name="v5.0").success
    assert "news" not in deployed.latest_facts("release")
