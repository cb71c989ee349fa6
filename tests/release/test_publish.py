"""The gate, and what a release holds, without Dagster."""

import json

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import inferledger
from inferledger.demo.logs import Run
from inferledger.derived import derived_tables
from inferledger.errors import DamagedReleaseError, DatasetError, UsageError
from inferledger.release.candidate import RoundUpdate
from inferledger.release.changes import cause, changes_between
from inferledger.release.dataset import Dataset
from inferledger.release.gate import Validated, rows_digest
from inferledger.release.manifest import RoundEntry, RoundFailure, is_sealed, sha256
from inferledger.release.publish import publish
from inferledger.release.validation import RuleOutcome, Verdict
from support.replay import assert_replays
from support.trees import OFFLINE, curate, result, small_round


def approved(tables, passed=True):
    return Validated(
        tables, Verdict(rows_digest(tables), [RuleOutcome("a_rule", "", True, passed, 1, problems=["broken"])])
    )


def update(name, files, rows=None):
    entry = RoundEntry(
        inputs_digest=sha256(repr(sorted(files.items())).encode()), code_version="1", catalog_version="1"
    )
    return RoundUpdate(name, entry, rows or approved(curate(files, name)))


def published(folder, *updates, failures=(), **options):
    return publish(Dataset(folder), updates, failures, compare=lambda t: approved(derived_tables(t)), **options)


def systems(count):
    return {
        path: text
        for n in range(count)
        for path, text in result(OFFLINE.replace("box", f"s{n}"), Run("Offline", 9, 290)).items()
    }


def test_the_layout_of_a_dataset(tmp_path):
    release = published(tmp_path, update("v6.0", small_round())).release
    assert json.loads((tmp_path / "latest.json").read_text()) == {"release": release.id}
    assert (tmp_path / "latest").resolve() == tmp_path / "releases" / release.id
    manifest = json.loads((tmp_path / "latest/manifest.json").read_text())
    assert {*manifest["files"], "manifest.json"} == {path.name for path in (tmp_path / "latest").iterdir()}
    for name, entry in manifest["files"].items():
        assert entry["sha256"] == sha256((tmp_path / "latest" / name).read_bytes())
    assert (manifest["format_version"], manifest["parent"], manifest["files"]["results.parquet"]["rows"]) == (
        1,
        None,
        2,
    )
    assert inferledger.open(tmp_path).table("results")["score"].to_list() == [29000, 26100]


def test_releases_sort_in_order_and_form_a_hash_chain(tmp_path):
    releases = [published(tmp_path, update("v6.0", small_round(rate))).release for rate in (100, 101, 100)]
    assert [release.id for release in releases] == sorted(path.name for path in (tmp_path / "releases").iterdir())
    assert releases[2].manifest.parent_manifest_sha256 == sha256(releases[1].manifest_bytes)
    assert releases[0].parquet("results") == releases[2].parquet("results")
    assert inferledger.open(tmp_path, "2").id == inferledger.open(tmp_path, releases[1].id).id == releases[1].id
    assert is_sealed(releases[1].id, releases[1].manifest_bytes)
    assert not is_sealed(releases[1].id, releases[1].manifest_bytes.replace(b'"rows": 2', b'"rows": 3'))


def test_the_same_inputs_make_no_new_release(tmp_path):
    first = published(tmp_path, update("v6.0", small_round()))
    second = published(tmp_path, update("v6.0", small_round()))
    assert (first.is_new, second.is_new, second.release.id) == (True, False, first.release.id)


def test_other_rounds_are_kept_and_the_order_of_building_does_not_matter(tmp_path):
    old, new = update("v5.1", small_round(50)), update("v6.0", small_round())
    published(tmp_path / "a", new)
    stepwise, at_once = published(tmp_path / "a", old).release, published(tmp_path / "b", old, new).release
    for name in set(at_once.table_names) - {"changes"}:
        assert stepwise.parquet(name) == at_once.parquet(name)
    assert list(stepwise.validation().rounds) == ["v5.1", "v6.0"]


def test_a_rebuild_of_old_rows_never_undoes_a_correction(tmp_path):
    first = update("v6.0", small_round())
    published(tmp_path, first)
    corrected = published(tmp_path, update("v6.0", small_round(101))).release
    rebuilt = first._replace(entry=replace(first.entry, code_version="2"), replaces=first.entry)
    assert published(tmp_path, rebuilt).release.id == corrected.id


def tampered(tables):
    return tables | {"results": tables["results"].with_columns(pl.col("score") * 2)}


@pytest.mark.parametrize(
    ("rows", "why"),
    [
        (lambda tables: approved(tables, passed=False), "a_rule: broken"),
        (lambda tables: Validated(tampered(tables), approved(tables).report), "other rows"),
        (lambda tables: Validated(tables, Verdict(rows_digest(tables), [])), "not been validated"),
        (lambda tables: approved({"results": tables["results"]}), "not those of the schema"),
        (lambda _: approved(curate(small_round(), "v5.1")), "another round"),
    ],
)
def test_the_gate_lets_in_only_rows_with_a_passing_report(tmp_path, rows, why):
    bad = update("v6.0", small_round(), rows(curate(small_round())))
    outcome = published(tmp_path, bad)
    assert outcome.release is None
    assert why in outcome.failures["v6.0"].message

    release = published(tmp_path, bad, update("v4.1", small_round())).release
    assert set(release.table("lineage")["round"]) == {"v4.1"}
    assert (release.manifest.rounds["v6.0"].status, release.manifest.rounds["v6.0"].results) == ("failed", 0)


def test_a_failed_round_keeps_its_rows_and_says_so_once(tmp_path):
    good = update("v6.0", small_round())
    before = published(tmp_path, good).release
    outcomes = [published(tmp_path, failures=[RoundFailure("v6.0", "it broke")]) for _ in range(2)]
    after = outcomes[0].release
    assert [outcome.is_new for outcome in outcomes] == [True, False]
    assert (after.manifest.rounds["v6.0"].status, after.manifest.rounds["v6.0"].error) == ("failed", "it broke")
    assert after.parquet("results") == before.parquet("results")
    assert published(tmp_path, good).release.manifest.rounds == before.manifest.rounds


@pytest.mark.parametrize(("left", "allow", "results"), [(19, False, 19), (18, False, 20), (18, True, 18)])
def test_losing_over_five_percent_needs_permission(tmp_path, left, allow, results):
    published(tmp_path, update("v6.0", systems(20)))
    outcome = published(tmp_path, update("v6.0", systems(left))._replace(may_shrink=allow))
    assert outcome.release.table("results").height == results
    assert any("--allow-shrink" in failure.message for failure in outcome.failures.values()) == (results == 20)


@pytest.mark.parametrize("synthetic", [False, True])
def test_real_and_synthetic_rows_are_never_mixed(tmp_path, synthetic):
    published(tmp_path, update("v6.0", small_round()), synthetic=synthetic)
    with pytest.raises(UsageError, match="never mixed"):
        published(tmp_path, update("v5.1", small_round()), synthetic=not synthetic)


@pytest.mark.parametrize(
    ("name", "old", "new", "error", "message"),
    [
        ("results.parquet", b"PAR1", b"PAR2", DamagedReleaseError, "results.parquet doesn't have the hash"),
        ("manifest.json", b"{", b"[", DamagedReleaseError, "manifest can't be read"),
        ("manifest.json", b'"format_version": 1', b'"format_version": 2', DatasetError, "newer format"),
    ],
)
def test_a_damaged_or_newer_release_is_named_as_such(tmp_path, name, old, new, error, message):
    published(tmp_path, update("v6.0", small_round()))
    path = tmp_path / "latest" / name
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    with pytest.raises(error, match=message):
        inferledger.open(tmp_path).table("results")


def test_a_moved_line_is_no_change(tmp_path):
    files = small_round()
    published(tmp_path, update("v6.0", files))
    moved = {path: text if path.endswith("summary.txt") else "\n" + text for path, text in files.items()}
    outcome = published(tmp_path, update("v6.0", moved))
    assert outcome.is_new
    assert outcome.release.table("changes").is_empty()


@pytest.mark.parametrize(
    ("differences", "expected"),
    [
        ({"commit": "b", "inputs_digest": "2"}, "source"),
        ({"catalog_version": "2"}, "catalog"),
        ({"code_version": "2", "inputs_digest": "2"}, "code"),
        ({"commit": "b", "inputs_digest": "2", "code_version": "2"}, "source+code"),
    ],
)
def test_causes(differences, expected):
    old = {"commit": "a", "inputs_digest": "1", "code_version": "1", "catalog_version": "1"}
    assert cause(RoundEntry(**old), RoundEntry(**old | differences)) == expected


a_result = st.tuples(
    st.floats(0.01, 1e6), st.sampled_from([None, 280.5]), st.integers(0, 3), st.sampled_from(["fp8", 'a"|\\'])
)
a_round = st.dictionaries(
    st.sampled_from(["a/resnet50/Offline", "a/llama2-70b-99/Server", "b|c/bert-99/Server"]), a_result
)


def tables_of(results):
    files = {}
    for place, (rate, length, count, precision) in results.items():
        run = Run(place.rpartition("/")[2], rate, length)
        files |= result(f"closed/Acme/results/{place}", run, per_node=count, precision=precision)
        files[f"closed/Acme/results/{place}/TEST05/verify_performance.txt"] = "TEST PASS" if count else "TEST FAIL"
    tables = curate(files)
    return {**tables, **derived_tables(tables)}


@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(a_round, a_round)
def test_applying_the_changes_to_one_release_gives_the_next(before, after):
    old, new = tables_of(before), tables_of(after)
    changes = changes_between(old, new, {}, {})
    assert_replays(changes, old, new)
