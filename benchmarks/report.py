"""The report's size, and how soon it shows a view."""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

import click
from playwright.sync_api import Browser, Page, sync_playwright

import inferledger
from benchmarks.scoreboard import Scoreboard
from inferledger.report import write_report

_MB = 1e6
_REPEATS = 3

# The page sets aria-busy while it draws. The frame after that is the one that the reader sees.
_SECONDS_UNTIL_DRAWN = """async (address) => {
    const start = address ? performance.now() : 0;
    if (address) location.hash = address;
    const main = document.querySelector("main");
    const isDrawn = () => main.ariaBusy === "false" && (!address || main.dataset.address === location.hash);
    while (!isDrawn()) await new Promise((done) => setTimeout(done));
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return (performance.now() - start) / 1000;
}"""


class Timings(NamedTuple):
    result_count: int
    megabytes: float
    writing: float
    first_view: float
    changes: dict[str, float]
    """The seconds until each view is drawn, the first time that it is asked for."""

    def slowest_change(self) -> tuple[str, float]:
        return max(self.changes.items(), key=lambda change: change[1])


def real_rounds(board: Scoreboard, dataset: Path, scratch: Path) -> None:
    """Only the size has a bound here. first_view.py sets the first view against that of an earlier page."""
    megabytes = growth(dataset, scratch).megabytes
    board.row("report", f"{megabytes:5.2f} MB, at most 15", megabytes <= 15)


def growth(dataset: Path, scratch: Path) -> Timings:
    """Print the figures of a dataset of any size."""
    with sync_playwright() as playwright:
        timings = _timings(playwright.chromium.launch(executable_path=shutil.which("chromium")), dataset, scratch)
    view, seconds = timings.slowest_change()
    click.echo(
        f"     report of {timings.result_count:,} results: {timings.megabytes:.1f} MB, written in "
        f"{timings.writing:.1f} s; first view {timings.first_view:.2f} s; a change of view "
        f"{statistics.median(timings.changes.values()):.2f} s at the median, {seconds:.2f} s at most ({view})"
    )
    return timings


def _timings(browser: Browser, dataset: Path, scratch: Path) -> Timings:
    release, path = inferledger.open(dataset), scratch / "report.html"
    start = time.perf_counter()
    write_report(release, path)
    writing = time.perf_counter() - start
    results, addresses = release.table("results"), _addresses(dataset)
    visits = [visit(browser, path, addresses) for _ in range(_REPEATS)]
    changes = {view: min(seconds[view] for _, seconds in visits) for view in addresses}
    return Timings(results.height, path.stat().st_size / _MB, writing, min(first for first, _ in visits), changes)


def _addresses(dataset: Path) -> dict[str, str]:
    """One of each view, with the largest lane, and the accelerator that has the most results."""
    results = inferledger.open(dataset).table("results")
    round_name, lane, _ = results.group_by("round", "lane_id").len().sort("len", "round", "lane_id").row(-1)
    accelerator = results["accelerator"].drop_nulls().mode().sort()[0]
    views = {
        "lane": {"round": round_name, "lane": lane},
        "result": {"id": results["result_id"][-1]},
        "system": {"key": results["system_key"].mode().sort()[0]},
        "accelerator": {"name": accelerator},
    }
    views |= {view: {} for view in ("accelerators", "trend", "versus", "size", "coverage", "findings", "overview")}
    return {view: "#" + urlencode({"view": view, **settings}) for view, settings in views.items()}


def visit(browser: Browser, path: Path, addresses: dict[str, str]) -> tuple[float, dict[str, float]]:
    """In a new tab: the seconds to the first view, and then to each of these."""
    page: Page = browser.new_page(viewport={"width": 1280, "height": 900}, offline=True)
    page.goto(path.resolve().as_uri(), timeout=300_000)
    first = page.evaluate(_SECONDS_UNTIL_DRAWN)
    changes = {view: page.evaluate(_SECONDS_UNTIL_DRAWN, address) for view, address in addresses.items()}
    page.close()
    return first, changes


@click.command()
@click.argument("dataset", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--bounds/--no-bounds", default=True, help="Judge it as the dataset of the real rounds, or only time it.")
def main(dataset: Path, bounds: bool) -> None:
    """Measure the report of DATASET. Exits with 1 if a figure misses its bound."""
    board = Scoreboard()
    with tempfile.TemporaryDirectory(prefix="inferledger-benchmark-") as scratch:
        if bounds:
            real_rounds(board, dataset, Path(scratch))
        else:
            growth(dataset, Path(scratch))
    sys.exit(1 if board.misses else 0)


if __name__ == "__main__":
    main()
