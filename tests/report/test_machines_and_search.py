"""A machine's page, and the search box with its page of all matches."""

import polars as pl
import pytest

import inferledger
from inferledger.demo.logs import Run
from support.browsers import Chromium, shown_as
from support.cli import run
from support.repos import commit_files
from support.shared_folder import made_once
from support.trees import result

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report")]

H100, B200, GB200 = "NVIDIA H100-SXM-80GB", "NVIDIA B200-SXM-180GB", "NVIDIA GB200"
HOSTS = [f"Intel Xeon Platinum {number}" for number in range(8460, 8466)]


def submission(system_id, accelerator, rate, name="Acme XE9680", host=HOSTS[0], division="closed"):
    directory = f"{division}/Acme/results/{system_id}/llama2-70b-99/Offline"
    facts = {"accelerator": accelerator, "system_name": name, "host_processor_model_name": host}
    return result(directory, Run("Offline", rate, 290), **facts)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    def make(folder):
        earlier = submission("old_trt", H100, 80, "Acme XE9680 (TensorRT)")
        earlier |= submission("old_open", H100, 90, "Acme XE9680 (vLLM)", division="open")
        later = submission("renamed", H100, 100, "Acme Power XE9680") | submission("rack", GB200, 400, "Acme R100")
        for number, host in enumerate(HOSTS):
            later |= submission(f"big{number}", B200, 300 + number, host=host)
        for name in ("v1.0", "v2.0"):
            scans = result(
                "closed/Bolt/results/scanner/3d-unet-99/Offline", Run("Offline", 12), accelerator="NVIDIA T4"
            )
            commit_files(folder / f"inference_results_{name}", scans)
        commit_files(folder / "inference_results_v5.1", earlier)
        commit_files(folder / "inference_results_v6.0", later)
        run("build", "--source", folder, "--out", folder / "dataset", "--cache", folder / "cache")

    return made_once(tmp_path_factory, "machines", make) / "dataset"


@pytest.fixture
def report(chromium, page_of, built):
    tab = Chromium(chromium).load(page_of(built))
    yield tab
    tab.close()


def test_a_machine_has_the_results_of_all_its_rounds_and_submissions(report, built):
    release = inferledger.open(built)
    results = release.table("results").filter(pl.col("accelerator").str.contains("H100"))
    report.open(view="system", key=results["system_key"][0]).page.click("#machine")
    assert report.wait().text("h1") == "Power XE9680"
    assert len(report.rows("#submissions")) == 3
    scores = {row["figures"][0][0]: shown_as(row["figures"][0][2]) for row in report.rows("#results")}
    assert scores == dict(results.select("result_id", "score").rows())
    (moved,) = report.rows("#moved")
    assert "+25.0%" in moved["text"]
    relatives = [row["text"] for row in report.rows("#relatives")]
    assert len(set(relatives)) == len(HOSTS) and all("B200 SXM" in text for text in relatives)

    report.page.fill("#filter", "v5.1")
    report.page.reload()
    assert len(report.wait().rows("#results")) == 2 and "2 of 3 match" in report.text("#results")


def test_two_tasks_under_one_name_are_told_apart(report):
    report.open(view="search", q="bolt").page.click("#machines a")
    lanes = [row["cells"]["lane"] for row in report.wait().rows("#results")]
    assert sorted(lanes) == ["3D U-Net (99%), Offline (3d-unet)", "3D U-Net (99%), Offline (3d-unet-brats)"]
    assert report.texts("#moved") == []


def test_the_search_box_says_what_it_leaves_out_and_leads_to_all_of_it(report):
    report.page.fill("#search", "acme xe9680")
    assert not any("H100" in text for text in report.texts("#offers a:has(.kind)")[:4])
    report.page.click("#offers >> text=4 of 7 machines shown")
    assert report.wait().texts("#matches h2") == ["7 machines"]
    assert sum("H100" in text for text in report.texts("#machines li")) == 1
    report.page.click("#kinds >> text=All kinds")
    assert report.wait().texts("#matches h2") == ["7 machines", "9 systems", "9 results"]


@pytest.mark.parametrize(
    ("query", "count"),
    [("B200", 6), ("gb200", 1), ("llama offline", 10), ("h100 v5.1 LLAMA2-70b", 2), ("big3/llama2-70b-99/Offline", 1)],
)
def test_the_search_page_has_each_matching_result_and_keeps_its_query(report, query, count):
    report.open(view="search").page.fill("#q", query)
    report.page.reload()
    assert len(set(report.wait().links("#results li a"))) == count


def test_what_matches_nothing_says_so(report):
    assert "Nothing matches" in report.open(view="search", q="<img src=x>").text("#matches")
    assert "No lane matches" in report.open(view="search", q="xe9680", kind="lane").text("#matches")
    assert "“v9.9”" in report.open(view="search", q="acme", kind="v9.9").text("[role=alert]")
    assert "“v9.9”" in report.open(view="machine", key="v9.9").text("[role=alert]")
