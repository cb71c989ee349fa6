"""Print each speed figure as a ratio to a baseline measured in the same run."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import click

from benchmarks import report
from benchmarks.configurations import configuration_cost
from benchmarks.delta import delta_load
from benchmarks.large_round import large_round
from benchmarks.measure import INFERLEDGER, Cost, best_of, floor, git, imported, measure
from benchmarks.questions import measure_questions
from benchmarks.scoreboard import Scoreboard
from inferledger.demo.repository import write_repository

_HEAVY = {"polars", "dagster", "great_expectations"}
_GB = 1e9


def _build_arguments(source: Path, scratch: Path) -> list[str | Path]:
    return ["build", "--source", source, "--out", scratch / "dataset", "--cache", scratch / "cache"]


def _real_rounds(board: Scoreboard, mirror: Path, scratch: Path) -> None:
    source = Path(shutil.copytree(mirror, scratch / "mirror"))
    baseline = floor(sorted(source.glob("inference_results_*.git")))
    arguments = _build_arguments(source, scratch)
    board.ratio("cold build", measure(INFERLEDGER, *arguments).seconds, baseline, "x floor", 10)
    sampled = measure(INFERLEDGER, *_build_arguments(source, scratch / "sampled"), with_memory=True)
    board.ratio("  its memory, all processes", sampled.peak_bytes, _GB, "GB", 2)
    board.ratio("nothing changed", best_of(3, INFERLEDGER, *arguments), baseline, "x floor", 1)
    board.loads_none("", imported(*arguments), _HEAVY)
    _correct_one_file(source / "inference_results_v6.0.git")
    board.ratio("one corrected file in v6.0", measure(INFERLEDGER, *arguments).seconds, baseline, "x floor", 5)

    dataset = scratch / "dataset"
    measure_questions(board, dataset, source, scratch)
    delta_load(board, dataset)
    report.real_rounds(board, dataset, scratch)


def _correct_one_file(repo: Path) -> None:
    paths = git(repo, "ls-tree", "-r", "--name-only", "HEAD", "closed/AMD/systems").splitlines()
    text = git(repo, "show", f"HEAD:{paths[0].decode()}").replace(b'"system_name": "', b'"system_name": "Corrected ')
    branch = git(repo, "symbolic-ref", "HEAD").strip()
    commit = b"commit %s\ncommitter Benchmark <benchmark@example.invalid> 0 +0000\ndata 0\nfrom %s^0\n" % (
        branch,
        branch,
    )
    git(
        repo,
        "fast-import",
        "--quiet",
        stdin=commit + b"M 100644 inline %s\ndata %d\n%s\n" % (paths[0], len(text), text),
    )


def _generated_round(results: int, scratch: Path) -> Cost:
    scratch.mkdir()
    write_repository(scratch / "inference_results_v6.0.git", large_round(results, other_paths=250_000))
    return measure(INFERLEDGER, *_build_arguments(scratch, scratch), with_memory=True)


@click.command()
@click.option(
    "--mirror",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of bare inference_results_<round>.git repositories, v6.0 among them.",
)
@click.option(
    "--whole-round",
    "whole_rounds",
    type=(str, click.Path(exists=True, file_okay=False, path_type=Path), str),
    multiple=True,
    metavar="ROUND REPOSITORY REF",
    help="A git repository of a round with its code, to measure what reading configurations adds.",
)
@click.option("--scale/--no-scale", default=True, help="Also build generated rounds of 7,000 and 70,000 results.")
def main(mirror: Path | None, whole_rounds: list[tuple[str, Path, str]], scale: bool) -> None:
    """Measure inferledger. Exits with 1 if a figure misses its bound."""
    for name in [name for name in os.environ if name.startswith("INFERLEDGER_")]:
        del os.environ[name]
    board = Scoreboard()
    board.loads_none("--help", imported("--help"), _HEAVY)
    with tempfile.TemporaryDirectory(prefix="inferledger-benchmark-") as scratch:
        if mirror:
            _real_rounds(board, mirror, Path(scratch))
        else:
            click.echo("The real rounds are skipped: give --mirror.", err=True)
        for round_name, repo, ref in whole_rounds:
            configuration_cost(board, round_name, repo, ref, Path(scratch, round_name))
        if scale:
            small, large = (_generated_round(results, Path(scratch, str(results))) for results in (7_000, 70_000))
            board.ratio("70,000 results against 7,000", large.seconds, small.seconds, "x the time", 11)
            board.ratio("  its memory, all processes", large.peak_bytes, _GB, "GB", 4)
            report.growth(Path(scratch, "70000", "dataset"), Path(scratch, "70000"))
    sys.exit(1 if board.misses else 0)


if __name__ == "__main__":
    main()
