"""The examples of docs/comparing.md, docs/sizing.md, docs/versus.md and docs/recipes.md, run as they are written."""

import json
import re
import shlex
from pathlib import Path

import pytest
from pytest import approx

from inferledger.demo.logs import Run, summary_log
from support.cli import run

DOCS = Path(__file__).parents[2] / "docs"
COMPARING = (DOCS / "comparing.md").read_text(encoding="utf-8")
SIZING = (DOCS / "sizing.md").read_text(encoding="utf-8")
VERSUS = (DOCS / "versus.md").read_text(encoding="utf-8")
RECIPES = dict(re.findall(r"## (.*)\n(?s:.*?)```sql\n((?s:.*?))```", (DOCS / "recipes.md").read_text(encoding="utf-8")))

ANSWERS = {
    "The lanes of a round": ("runs", 7, 46),
    "A lane, best first": ("accelerator_short_name", "Fictional Nova", "B300"),
    "Cost, from your own prices": ("accelerator_short_name", "Fictional Nova", "MI355X"),
    "The best Available run on each accelerator": ("accelerator_short_name", "Fictional Nova", "B300"),
    "Runs within a latency budget": ("accelerator_short_name", "Fictional Nova", "GB300"),
    "Lane leaders, those in doubt first": ("round", "v6.0", "v5.1"),
    "The best rate over time": ("round", "v5.1", "v4.1"),
    "Runs that tokens/s flatters": ("accelerator_short_name", "Imaginary Quill", "MI300X"),
    "How well the largest systems scale": ("accelerator_count", 72, 72),
    "What changed on the same accelerators": ("samples_change", approx(29.4 / 24.1 - 1), approx(1.887883)),
    "Whether Preview systems came back": ("matched_by", "system_id", "accelerator_and_count"),
    "Energy per sample, from measured power": ("accelerator_short_name", "Imaginary Quill", "B200"),
}
"""A column, and its value in the first row: on the demo's dataset, and on the corpus."""


def answer(dataset, title):
    return json.loads(run("query", RECIPES[title], "--dataset", dataset, "--json").stdout)


@pytest.mark.parametrize("title", RECIPES)
def test_recipe_on_the_demo(demo_dataset, title):
    column, expected, _ = ANSWERS[title]
    assert answer(demo_dataset, title)[0][column] == expected


@pytest.mark.parametrize("title", RECIPES)
def test_recipe_on_the_corpus(corpus_dataset, title):
    column, _, expected = ANSWERS[title]
    assert answer(corpus_dataset, title)[0][column] == expected


@pytest.mark.parametrize("dataset", ["market", pytest.param("corpus_dataset", marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("title", "options"),
    [
        ("A lane, best first", ""),
        ("The best Available run on each accelerator", "--best-per-accelerator"),
        ("Runs within a latency budget", "--max-ttft-ms 1000 --max-tpot-ms 100"),
    ],
)
def test_recipes_agree_with_rank(request, dataset, title, options):
    dataset = request.getfixturevalue(dataset)
    ranked = run("rank", "--dataset", dataset, *f"--benchmark llama2-70b --scenario Server --json {options}".split())
    expected = [row["result_id"] for row in json.loads(ranked.stdout)]
    assert expected and [row["result_id"] for row in answer(dataset, title)] == expected


@pytest.mark.parametrize("command", re.findall(r"^inferledger (.*)", COMPARING + SIZING + VERSUS, re.MULTILINE))
def test_command_on_the_demo(demo_dataset, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("prices.csv").write_text(re.search(r"```csv\n(.*?)```", COMPARING, re.DOTALL)[1])
    Path("my-run").write_text(summary_log(Run("Server", 120, 290)))
    text = run(*shlex.split(command), "--dataset", demo_dataset).stdout
    assert "Fictional Comet" in text and "Synthetic data" in text and "matches no accelerator" not in text
