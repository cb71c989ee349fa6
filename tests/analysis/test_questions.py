"""What holds for every question: names, doubts, private trees, and the Python functions."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import polars as pl
import pytest

import inferledger
from inferledger.catalog.findings import caveat_wording
from inferledger.demo.logs import Run, summary_log
from inferledger.errors import UsageError
from support.cli import run
from support.releases import republish

LLAMA = {"benchmark": "llama2-70b", "scenario": "Server"}
FAST = "v6.0/closed/Acme/results/fast/llama2-70b-99.9/Server"
CODE, WORDS = min(caveat_wording().items())


@pytest.fixture
def copy(market, tmp_path):
    return shutil.copytree(market, tmp_path / "dataset", symlinks=True)


@pytest.fixture(scope="module", params=["in its column", "only in findings, as in an older release"])
def doubted(market, tmp_path_factory, request):
    """The market, with a doubt on its fastest llama2-70b Server run."""
    dataset = shutil.copytree(market, tmp_path_factory.mktemp("doubted") / "dataset", symlinks=True)
    release = inferledger.open(dataset)
    results, findings = release.table("results"), release.table("findings")
    if request.param == "in its column":
        republish(dataset, results=results.with_columns(caveats=pl.when(result_id=FAST).then(pl.lit(CODE))))
    else:
        doubt = findings.head(1).with_columns(code=pl.lit(CODE), result_id=pl.lit(FAST))
        republish(dataset, results=results.drop("caveats", "engine", "power_mode"), findings=doubt)
    (dataset / "summary.txt").write_text(summary_log(Run("Server", 300, 280)))
    return dataset


@pytest.mark.parametrize(
    "command",
    [
        "rank --benchmark llama2-70b --scenario Server",
        "size --benchmark llama2-70b --rate 500",
        "versus B200 GB200",
        "matrix --scenario Server",
        "place summary.txt --benchmark llama2-70b --accelerator B200 --count 8",
        f"compare {FAST} 'rack Server'",
        f"lineage {FAST}",
        "lineage '6.0-fast llama2-70b-99.9' --column score",
        "lineage --value '108k tokens/s'",
    ],
)
def test_a_doubt_is_in_words_beside_the_number_and_in_the_json(doubted, command, monkeypatch):
    monkeypatch.chdir(doubted)
    arguments = [*shlex.split(command), "--dataset", doubted]
    assert WORDS in " ".join(run(*arguments).stdout.split())
    assert f'caveats": "{CODE}"' in run(*arguments, "--json").stdout


def test_a_result_in_doubt_has_a_mark_where_it_stands_first(doubted):
    ranked = run("rank", "--benchmark", "llama2-70b", "--scenario", "Server", "--dataset", doubted).stdout
    assert re.findall(r"^(\d) +!", ranked, re.MULTILINE) == ["1"]
    assert WORDS in run("matrix", "--scenario", "Server", "--csv", "--dataset", doubted).stdout


@pytest.mark.parametrize(
    "name", ["6.0-fast llama2-70b-99.9 Server", "v6.0-fast server LLAMA2-70B-99.9", "B200 llama2-70b-99.9 Server"]
)
def test_a_result_is_named_by_what_rank_prints(market, name):
    assert inferledger.compare(inferledger.open(market), name, "rack Server").a["result_id"] == FAST


def test_an_option_given_twice_means_both_or_is_refused(market):
    options = ["--dataset", market, "--benchmark", "llama2-70b", "--scenario", "Server", "--count", 1]
    rows = json.loads(run("rank", *options, "--round", "v5.0", "--round", "v6.0", "--json").stdout)
    assert [row["round"] for row in rows] == ["v6.0", "v5.0"]
    assert "2 lanes" in run("rank", *options, "--round", "v4.0", "--round", "v6.0", code=2).stderr
    assert "--scenario" in run("rank", *options, "--scenario", "Offline", code=2).stderr
    with pytest.raises(UsageError, match="Give --round once"):
        inferledger.matrix(inferledger.open(market), round=["v5.0", "v6.0"])


def test_an_empty_ranking_says_which_round_has_the_accelerator(market):
    ranking = inferledger.rank(inferledger.open(market), round="v5.0", accelerator="B200", **LLAMA)
    assert ranking.rows.is_empty()
    assert "B200 has such runs in v6.0: give one with --round." in ranking.notes


def test_energy_orders_by_measured_joules_and_says_how_few_have_them(copy):
    joules = pl.col("system_id").replace_strict({"fast": 30.0, "single": 20.0}, default=None)
    republish(copy, results=inferledger.open(copy).table("results").with_columns(joules_per_sample=joules))
    done = run(
        "rank", "--dataset", copy, "--benchmark", "llama2-70b", "--scenario", "Server", "--by", "energy", "--json"
    )
    assert [row["system_id"] for row in json.loads(done.stdout)] == ["single", "fast"]
    assert "2 of the lane's 6 runs measured power" in done.stderr


def test_a_private_tree_is_marked_and_is_not_the_default_round(copy, rounds, tmp_path):
    rounds.add("Us/ours", 9000, scenario="Server", round="v7.0")
    for path, text in rounds.files["v7.0"].items():
        (tmp_path / "tree" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "tree" / path).write_text(text)
    run("build", "--repo", f"v7.0={tmp_path / 'tree'}", "--out", copy)
    release = inferledger.open(copy)
    default = inferledger.rank(release, **LLAMA)
    assert default.rounds == ["v6.0"] and "v7.0 is unofficial, and is used only with --round v7.0." in default.notes
    assert "v7.0" not in inferledger.size(release, benchmark="llama2-70b", rate=5).rows["round"]
    assert inferledger.matrix(release).round == "v6.0"
    named = run("rank", "--dataset", copy, "--round", "v7.0", "--round", "v6.0", "--lane", default.lane_id).stdout
    assert named.startswith("In v6.0, v7.0 (unofficial)")
    rows = re.split(r"\n(?=[-\d] )", named.split("\n\n")[1])
    assert ["ours" in row for row in rows if "unofficial" in row] == [True], named
    assert (inferledger.news(release).round, inferledger.news(release, round="v7.0").missing_rounds[-1]) == (
        "v6.0",
        "v6.1",
    )


def test_a_systems_column_is_traced_both_ways_or_said_to_be_newer_than_the_release(demo_dataset, tmp_path):
    dataset = shutil.copytree(demo_dataset, tmp_path / "demo", symlinks=True)
    release, result = inferledger.open(dataset), "v6.0 Novax4 99.9 Server"
    (cooling,) = inferledger.lineage(release, result, "cooling").values
    assert cooling.value == "liquid"
    dependents = inferledger.dependents(release, f"v6.0/{cooling.inputs[0].path}").filter(column_name="cooling")
    assert dependents.select("table_name", "row_key", "line").rows() == [
        ("systems", "v6.0/closed/Fictional_Foundry/Novax4", cooling.inputs[0].line)
    ]
    differences = inferledger.compare(release, result, "v6.0 Quillx8 99.9 Server").differences
    assert (differences["cooling"], differences["engine"]["b"]) == ({"a": "liquid", "b": "air"}, "SGLang")
    republish(dataset, systems=release.table("systems").drop("cooling"))
    refused = run("lineage", result, "--column", "cooling", "--dataset", dataset, code=2)
    assert "made before systems had cooling" in refused.stderr


def test_a_misspelt_filter_is_an_error(market):
    with pytest.raises(TypeError, match="There is no filter max_ttft"):
        inferledger.rank(inferledger.open(market), max_ttft=5, **LLAMA)


def test_importing_the_package_loads_no_polars():
    subprocess.run([sys.executable, "-c", "import sys, inferledger; assert 'polars' not in sys.modules"], check=True)


@pytest.mark.parametrize("name", [name for name in inferledger.__all__ if name.islower() and name[0] != "_"])
def test_public_functions_are_documented(name):
    function = getattr(inferledger, name)
    assert function.__doc__ and "return" in function.__annotations__
