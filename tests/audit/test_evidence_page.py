"""What a pack says of its results, and how its page looks."""

import json
import re
import zipfile

import pytest
from playwright.sync_api import sync_playwright
from pytest import approx

from inferledger.demo.logs import Run
from support.cli import run
from support.forgery import members_of
from support.programs import program
from support.repos import commit_files
from support.shared_folder import made_once
from support.trees import result

BOX, RACK, SLOW = (f"closed/Acme/results/{name}/llama2-70b-99/Offline" for name in ("box", "rack", "slow"))
WORDS, TOKEN_IDS = (f"closed/Acme/results/{name}/whisper/Offline" for name in ("box", "rack"))
SMALL = "open/Acme/results/box/mobilenet-v2/Offline"
BOX_FACTS = {"accelerator_interconnect": "18x 4th Gen NVLink, 900GB/s", "cooling": "Air-cooled"}
RACK_FACTS = {"accelerator_interconnect": "PCIe Gen5 x16", "cooling": "Direct liquid cooling", "nodes": 2}

NUMBERS_ON_TWO_LINES = r"""() => {
  const broken = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); )
    for (const number of node.data.matchAll(/(?<!\S)\d[\d,.]*\d(?!\S)/g)) {
      const range = new Range();
      range.setStart(node, number.index);
      range.setEnd(node, number.index + number[0].length);
      if (range.getClientRects().length > 1) broken.push(number[0]);
    }
  return broken;
}"""


def files():
    made = {
        **result(BOX, Run("Offline", 100, 290), **BOX_FACTS),
        **result(RACK, Run("Offline", 160, 300), **RACK_FACTS),
        **result(SLOW, Run("Offline", 80, 290)),
        **result(WORDS, Run("Offline", 104, 63.5), **BOX_FACTS),
        **result(TOKEN_IDS, Run("Offline", 100, 75), **RACK_FACTS),
        **result(SMALL, Run("Offline", 123456789)),
    }
    made[f"{SLOW}/accuracy/accuracy.txt"] = made[f"{SLOW}/accuracy/accuracy.txt"].replace("44.52", "40.1")
    del made[f"{RACK}/accuracy/accuracy.txt"]
    return made


@pytest.fixture
def dataset(tmp_path_factory):
    def make(folder):
        commit_files(folder / "inference_results_v6.0", files())
        commit_files(folder / "inference_results_v5.1", result(BOX, Run("Offline", 50, 290, latency_ms=11)))
        run("build", "--source", folder, "--out", folder / "dataset", "--cache", folder / "cache")

    return made_once(tmp_path_factory, "evidence-page", make) / "dataset"


@pytest.fixture
def evidence(dataset, tmp_path):
    """The command's outcome, and the pack's page."""

    def call(*arguments):
        named = [f"v6.0/{text}" if text.startswith(("closed/", "open/")) else text for text in arguments]
        outcome = run("evidence", *named, "--dataset", dataset, "--out", tmp_path / "pack.zip")
        assert "won't verify cleanly" not in outcome.stderr
        return outcome.stdout, members_of(tmp_path / "pack.zip")["index.html"].decode()

    return call


def ratios(text):
    return [{each["column"]: each["ratio"] for each in ratio["figures"]} for ratio in json.loads(text)["ratios"]]


def test_two_results_of_one_lane_carry_their_ratio_and_the_doubts_of_both(evidence):
    text, page = evidence(RACK, SMALL, BOX, "--json")
    assert ratios(text) == [
        {
            "score": approx(48000 / 29000),
            "samples_per_second": approx(1.6),
            "samples_per_second_per_accelerator": approx(0.8),
            "tokens_per_second_per_accelerator": approx(24000 / 29000),
            "measured_tokens_per_sample": approx(300 / 290),
        }
    ]
    assert "accuracy_missing" in json.loads(text)["ratios"][0]["caveats"]
    section = page.partition('id="ratio-1"')[2].partition("</section>")[0]
    for words in ("Result 1 over result 3", "0.800", "A is in doubt: the accuracy is not shown"):
        assert words in section
    assert 'Accelerators</th><td data-label="A">16</td><td data-label="B">8</td>' in section


@pytest.mark.parametrize("pair", [(RACK, BOX), (WORDS, TOKEN_IDS)])
def test_a_pack_and_compare_say_the_same_of_two_results(evidence, dataset, pair):
    (packed,) = json.loads(evidence(*pair, "--json")[0])["ratios"]
    compared = json.loads(run("compare", *(f"v6.0/{name}" for name in pair), "--dataset", dataset, "--json").stdout)
    figures = {each["column"]: each["ratio"] for each in packed["figures"]}
    assert figures.items() <= compared["ratios"].items() and figures.get("score") == compared["ratios"]["score"]
    assert packed["differences"] == compared["differences"]
    assert packed["notes"] and set(packed["notes"]) <= set(compared["notes"])


def test_results_of_two_lanes_get_no_ratio(evidence):
    text, page = evidence(BOX, WORDS, "--json")
    assert ratios(text) == [] and "A over B" not in page


def test_words_and_token_ids_are_compared_in_samples_alone(evidence):
    text, page = evidence(WORDS, TOKEN_IDS, "--json")
    assert ratios(text) == [{"samples_per_second": approx(1.04), "samples_per_second_per_accelerator": approx(2.08)}]
    assert "count tokens differently" in page


def test_caveats_are_printed_in_words_and_stay_in_the_footnote(evidence):
    text, page = evidence(SLOW, RACK)
    assert "in doubt: the run misses its accuracy target" in text and "0.500  Samples/s, total" in text
    first, second = (part.partition("</blockquote>")[0] for part in page.split("<blockquote>")[1:])
    assert "misses the accuracy target" in first and "the accuracy is not shown" in second


def test_another_model_is_never_cited_as_the_benchmarks_own(evidence):
    _, page = evidence(SMALL, BOX)
    assert "samples/s on mobilenet-v2 (resnet task), Offline</h2>" in page
    assert "open division, mobilenet-v2 (resnet task), Offline scenario" in page
    assert "Llama 2 70B (99% tier)" in page and "on resnet" not in page


def test_a_plan_is_set_against_the_interconnect_however_it_is_spelled(evidence):
    text, _ = evidence(BOX, RACK, SLOW, "--interconnect", "nv-link", "--json")
    checks = [(check["measured"], check["matches"]) for each in json.loads(text)["results"] for check in each["plan"]]
    assert checks == [("NVLink", True), ("PCIe", False), ("not stated", False)]


def test_the_page_gives_the_record_and_says_what_is_not_declared(evidence):
    _, page = evidence(BOX, RACK)
    assert "Tied to the run by</th><td>nothing: no configuration was found" in page
    for qualifier, of_box, of_rack in (("Accelerator interconnect", "NVLink", "PCIe"), ("Cooling", "air", "liquid")):
        assert f'{qualifier}</th><td data-label="A">{of_box}</td><td data-label="B">{of_rack}</td>' in page


def test_one_system_is_compared_with_itself_across_rounds(evidence):
    text, _ = evidence(BOX, SLOW, f"v5.1/{BOX}", "--json")
    assert [each["score"] for each in ratios(text)] == approx([1.25, 2])


@pytest.mark.slow
def test_the_page_on_a_phone_and_in_the_dark(evidence, tmp_path):
    evidence(BOX, RACK, SMALL, "--scenario", "Server", "--accelerator-count", "8")
    with zipfile.ZipFile(tmp_path / "pack.zip") as pack:
        pack.extractall(tmp_path / "pack")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium")).new_page()
        page.goto((tmp_path / "pack" / "index.html").as_uri())
        page.locator("summary").first.click()
        for width in (320, 390, 680, 900, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.evaluate(NUMBERS_ON_TWO_LINES) == []
        rack = page.locator("#summary li").nth(1).inner_text()
        assert "the accelerator count is 16, and 8 is planned" in rack and "the accuracy is not shown" in rack
        backgrounds = []
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            backgrounds.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert backgrounds == ["rgb(246, 247, 249)", "rgb(14, 17, 23)"]


@pytest.mark.slow
def test_two_results_print_on_a_few_light_pages_that_name_what_is_folded(evidence, tmp_path):
    (tmp_path / "index.html").write_text(evidence(BOX, RACK)[1])
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium")).new_page(color_scheme="dark")
        page.goto((tmp_path / "index.html").as_uri())
        assert 2 <= len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 5
        page.emulate_media(media="print")
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
        assert "Not printed" in page.evaluate("getComputedStyle(document.querySelector('summary'), '::after').content")
