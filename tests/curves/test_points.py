"""Made-up curves with the oddities of real ones, and with bad input."""

import polars as pl
import pytest

from inferledger.curate.curves.tables import curate_curves
from inferledger.curate.values import evaluate
from inferledger.demo.curves import MadeUpCurve, demo_curve_files
from support.curves import branch, codes, curated, point, put

SINGLE, AGENTIC = MadeUpCurve(), MadeUpCurve(model="kimi-k3")
SUMMARY, SETTINGS, ACCURACY = "r48/result_summary.json", "r48/point.yaml", "r48/accuracy_results.json"


def renamed(documents, old, new):
    return {path.replace(old, new): document for path, document in documents.items()}


def test_the_demos_curves_keep_every_rule_and_follow_from_their_lineage():
    tables = curated(demo_curve_files())
    assert (tables["curves"].height, tables["curve_points"].height, codes(tables)) == (2, 14, set())
    assert set(tables["curves"]["review_status"]) == {"unknown"}
    points = {row["point_dir"]: row for row in tables["curve_points"].to_dicts()}
    recomputed = evaluate(tables["curve_lineage"], key="point_dir")
    assert recomputed.height == 14 * 13
    assert [row for row in recomputed.rows() if points[row[0]][row[1]] != row[2]] == []


@pytest.mark.parametrize(
    ("curve", "basis", "speed"), [(SINGLE, "tpot_p90", 125), (AGENTIC, "e2e_avg_interactivity", 3)]
)
def test_the_axis_is_the_official_one_whatever_resembles_it(curve, basis, speed):
    documents = curve.documents()
    documents[f"{curve.curve_id}/{SUMMARY}"] |= {
        "output_sequence_lengths": {"total": 3 * 10**7},
        "output_sequence_lengths_full_run": {"output_sequence_lengths": {"total": 9 * 10**7, "avg": 470}},
        "latency": {"total": 10**16 + 1},
        "tpot": {"percentiles": {"50.0": 4e6, "90": 8e6}, "early_stopping_percentiles": {"90.0": 9e6}},
        "tps": 20000,
        "e2e_avg_interactivity": 3,
        "input_sequence_lengths": {},
        "finish_reason_counts": {"stop": 1},
        "run_config": {"scheduler_random_seed": 2**64 - 1},
    }
    put(documents, "r8/system_desc.json", "config_summary", {"disaggregated": "N/A"})
    tables = curated(put(documents, "r16/system_desc.json", "config_summary", "prose"))
    row = point(tables, 48)
    assert (row["interactivity_basis"], row["tokens_per_second_per_user"]) == (basis, pytest.approx(speed))
    assert (row["tokens_per_second"], row["ttft_p90_ms"], codes(tables)) == (20000, 128, set())


def test_a_dedicated_offline_run_has_no_speed_per_user():
    documents = put(SINGLE.documents(), "r1024/point.yaml", "offline", "none")
    extra = {path: each for path, each in renamed(SINGLE.documents(), "/r1024/", "/r6396/").items() if "r6396" in path}
    extra[f"{SINGLE.curve_id}/r6396/point.yaml"] |= {"concurrency": 6396, "offline": "dedicated"}
    tables = curated(documents | extra)
    row = point(tables, 6396)
    assert (row["tokens_per_second_per_user"], row["ttft_p90_ms"], codes(tables)) == (None, None, set())
    assert row["tokens_per_second"] > 0


@pytest.mark.parametrize("name", ["agentic_combined", "mlperf_agentic_inference_dataset", "agentic_coding"])
def test_one_data_set_has_one_name(name):
    curves = curated(put(AGENTIC.documents(), "point.yaml", "dataset", name))["curves"]
    assert curves.select("dataset", "declared_dataset").rows() == [("agentic_combined", name)]


@pytest.mark.parametrize("name", ["Llama-3_1-8B-Instruct", "llama3.1-8b", "llama3_1-8b"])
def test_llama_has_one_name_and_is_gated_by_rouge(name):
    scores = {"rouge1": "38.7", "rouge2": "16.0", "rougeL": "24.5", "rougeLsum": "35.8"}
    documents = put(MadeUpCurve(model=name).documents(), "accuracy_results.json", "accuracy_scores.0.score", scores)
    tables = curated(put(documents, ACCURACY, "accuracy_scores.0.score", scores | {"rouge2": "15.7"}))
    assert set(tables["curve_points"].select("model", "accuracy_percent").rows()) == {("llama3_1-8b", None)}
    assert tables["curve_points"].drop_nulls("caveats")["concurrency", "caveats"].rows() == [
        (48, "point_accuracy_missed")
    ]


def test_a_score_that_is_already_a_percentage_is_not_scaled():
    documents = put(MadeUpCurve(model="deepseek-r1").documents(), ACCURACY, "accuracy_scores.0.score", 81.15)
    tables = curated(documents)
    assert (point(tables, 48)["accuracy_percent"], codes(tables)) == (81.15, set())


def test_the_inline_score_is_never_averaged_with_swe_bench_and_passes_on_its_gate():
    tables = curated(put(AGENTIC.documents(), ACCURACY, "accuracy_scores.1.score", 0.5832))
    row = point(tables, 48)
    assert (row["accuracy_percent"], row["inline_accuracy_percent"]) == pytest.approx((94.5, 58.32))
    assert codes(tables) == set()


@pytest.mark.parametrize(("declared", "name"), [(None, "org"), ("DellEMC", "Dell")])
def test_a_placeholder_submitter_takes_the_declared_name(declared, name):
    documents = put(MadeUpCurve("org").documents(), "system_desc.json", "submitter_org_names", declared)
    assert curated(documents)["curves"]["organization"].to_list() == [name]


def test_an_unknown_division_is_null_and_told():
    tables = curated(put(SINGLE.documents(), "point.yaml", "division", "closed"))
    assert (tables["curves"]["division"].to_list(), codes(tables)) == ([None], {"curve_category_unknown"})


def test_results_may_share_a_system_whose_name_has_punctuation():
    documents = renamed(SINGLE.documents() | MadeUpCurve(entry=7, nodes=2).documents(), "Cometx8", "A_(8x,_B_+_C)")
    tables = curated(documents)
    assert (tables["curves"].height, tables["curve_points"]["provisioned_kw"].count()) == (2, 14)
    assert "/A_%288x%2C_B_%2B_C%29/" in point(tables, 8)["source_url"]


@pytest.mark.parametrize(
    ("curve", "file", "place", "value", "code"),
    [
        (SINGLE, SUMMARY, "complete", False, "point_incomplete"),
        (SINGLE, SUMMARY, "tps", 1, "point_inconsistent"),
        (SINGLE, SUMMARY, "run_config", {"load_pattern": {"target_concurrency": 64}}, "point_inconsistent"),
        (SINGLE, SUMMARY, "tpot", {}, "point_speed_unknown"),
        (SINGLE, SETTINGS, "runtime_settings.load_pattern", "agentic_inference", "point_speed_unknown"),
        (AGENTIC, SUMMARY, "n_samples_failed", 2, "point_incomplete,point_speed_unknown"),
        (SINGLE, SETTINGS, "region", "low_concurrency", "point_region_differs"),
        (SINGLE, SETTINGS, "steady_state", {"status": "windowable"}, "point_window_declared"),
        (SINGLE, ACCURACY, "accuracy_scores.0.score", 0.8229, "point_accuracy_missed"),
        (SINGLE, ACCURACY, "accuracy_scores.0.score", "NaN", "point_accuracy_missing"),
        (SINGLE, ACCURACY, "accuracy_scores.0.complete", False, "point_accuracy_missing"),
        (AGENTIC, ACCURACY, "accuracy_scores.0.dataset_name", "other", "point_accuracy_missing"),
        (AGENTIC, ACCURACY, "accuracy_scores.1.score", 0.5831, "point_accuracy_missed"),
        (
            AGENTIC,
            SUMMARY,
            "output_sequence_lengths_full_run.output_sequence_lengths.avg",
            521,
            "point_accuracy_missed",
        ),
    ],
)
def test_a_doubt_about_a_point_is_its_caveat_alone(curve, file, place, value, code):
    tables = curated(put(curve.documents(), file, place, value))
    assert tables["curve_points"].drop_nulls("caveats")["concurrency", "caveats"].rows() == [(48, code)]
    assert tables["curves"]["caveats"].to_list() == [code]


def test_only_the_lowest_region_may_run_for_under_twenty_minutes():
    documents = put(put(SINGLE.documents(), "summary.json", "duration_ns", 956 * 10**9), "summary.json", "tps", None)
    tables = curated(documents)
    assert (point(tables, 8)["caveats"], point(tables, 16)["caveats"]) == (None, "point_too_short")


@pytest.mark.parametrize(
    ("curve", "file", "place", "value", "code"),
    [
        (SINGLE, "point.yaml", "offline", "none", "curve_coverage_missed"),
        (AGENTIC, "r1024/point.yaml", "offline", "elected", "curve_coverage_missed"),
        (SINGLE, SETTINGS, "dataset", "another", "curve_points_disagree"),
        (SINGLE, "point.yaml", "runtime_settings.load_pattern", "agentic_inference", "curve_model_unknown"),
        (MadeUpCurve(model="new-model"), SETTINGS, "region", "submitters_choice", "curve_model_unknown"),
        (AGENTIC, "r8/accuracy_results.json", "accuracy_scores.0.score", 0.90, "curve_accuracy_missed"),
        (AGENTIC, "r8/accuracy_results.json", "accuracy_scores.0.dataset_name", "other", "curve_accuracy_missing"),
    ],
)
def test_a_doubt_about_a_curve_is_a_caveat_of_every_point(curve, file, place, value, code):
    points = curated(put(curve.documents(), file, place, value))["curve_points"]
    assert points["caveats"].str.contains(code).to_list() == [True] * 7


def test_a_curve_of_six_points_that_leaves_a_region_empty_is_told_both():
    findings = curated({path: each for path, each in SINGLE.files().items() if "/r16/" not in path})["curve_findings"]
    assert set(findings.filter(code="curve_coverage_missed")["message"]) == {
        "there is no point in low_concurrency",
        "the rules ask 7 to 32 points, and the curve has 6",
    }


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("result_summary.json", None, "point_unreadable"),
        ("result_summary.json", '{"duration_ns": 12', "json_invalid"),
        ("result_summary.json", {"duration_ns": 0, "output_sequence_lengths": {"total": 5}}, "point_unreadable"),
        ("result_summary.json", {"duration_ns": 1, "output_sequence_lengths": {"total": 1e300}}, "point_unreadable"),
        ("point.yaml", None, "point_unreadable"),
        ("point.yaml", "concurrency: [8", "yaml_invalid"),
        ("point.yaml", "concurrency: 8.5", "point_unreadable"),
        ("point.yaml", "concurrency: !!python/object/apply:int [8]", "point_unreadable"),
        pytest.param("point.yaml", ALIAS_BOMB, "limit_exceeded", id="aliases"),
        pytest.param("point.yaml", "#" * 2**20 + "\nconcurrency: 8", "limit_exceeded", id="size"),
    ],
)
def test_an_unreadable_point_is_a_finding_and_costs_no_other(name, content, cause):
    documents = SINGLE.documents() | {f"{SINGLE.curve_id}/r8/{name}": content}
    tables = curated({path: each for path, each in documents.items() if each is not None})
    assert codes(tables) == {"point_unreadable", cause}
    assert tables["curve_points"].equals(curated(SINGLE.files())["curve_points"].filter(pl.col("concurrency") != 8))


def test_a_point_with_none_of_its_files_is_a_finding():
    findings = curated(SINGLE.files() | {f"{SINGLE.curve_id}/r64/config.yaml": "a: 1"})["curve_findings"]
    assert findings.filter(code="point_unreadable")["point_dir"].to_list() == [f"{SINGLE.curve_id}/r64"]


def test_decoys_under_src_are_not_read():
    decoys = renamed(MadeUpCurve(nodes=8, per_node=1).documents(), "/results/", "/src/")
    decoys |= renamed(decoys, "/src/", "/src/results/")
    with_decoys, clean = curated(SINGLE.documents() | decoys), curated(SINGLE.documents())
    assert all(with_decoys[name].equals(clean[name]) for name in clean)


@pytest.mark.parametrize(
    "files",
    [
        {"Old/c15b24a5/results/box/model/r32/run_metadata.json": {"system_tps": "4"}},
        {"Old/box/model/results/point_32/run_metadata.json": {"system_tps": "4"}},
        renamed(MadeUpCurve("Old").files(), "/1.0.0.", "/2.0.0."),
    ],
)
def test_another_format_is_a_finding_and_no_row(files):
    tables = curated(SINGLE.files() | files)
    assert (tables["curves"]["curve_id"].to_list(), codes(tables)) == ([SINGLE.curve_id], {"curve_format_unread"})


def test_a_result_that_several_branches_hold_counts_once():
    later = MadeUpCurve("Imaginary_Inc", entry=2, top_speed=100)
    branches = [branch(SINGLE.files(), "2026-11-C0"), branch(SINGLE.files() | later.files(), "2026-11-C1"), branch({})]
    for order in (branches, branches[::-1]):
        tables = curate_curves(order)
        assert tables["curves"].select("cohort", "source_commit").rows() == [
            ("2026-11-C0", "commit-2026-11-C1"),
            ("2026-11-C1", "commit-2026-11-C1"),
        ]
        assert (tables["curve_points"].height, tables["curve_files"].height, codes(tables)) == (14, 58, set())


def test_copies_that_differ_are_never_mixed():
    mended = MadeUpCurve(top_speed=100).files()
    tables = curate_curves([branch(SINGLE.files(), "2026-11-C0"), branch(mended)])
    assert tables["curve_points"]["tokens_per_second"].equals(curated(mended)["curve_points"]["tokens_per_second"])
    assert codes(tables) == {"curve_copies_differ"}


def test_a_result_whose_submitter_was_renamed_counts_once():
    tables = curate_curves([branch(MadeUpCurve("org").files(), "2026-11-C0"), branch(SINGLE.files(), "2026-11-C1")])
    assert tables["curves"].select("curve_id", "cohort").rows() == [(SINGLE.curve_id, "2026-11-C0")]
