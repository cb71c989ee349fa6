"""How soon any report shows its first view, by the same measure as report.py."""

import shutil
import statistics
import sys
from pathlib import Path

import click
from playwright.sync_api import sync_playwright

from benchmarks.report import visit
from benchmarks.scoreboard import Scoreboard

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_BOUND = 1.2


@click.command()
@click.argument("page", type=_FILE)
@click.option("--baseline", type=_FILE, help="An earlier version's report of the same rounds.")
@click.option("--repeats", type=click.IntRange(1), default=9, show_default=True)
def main(page: Path, baseline: Path | None, repeats: int) -> None:
    """Time the first view of PAGE. Exits with 1 if its best time is over a fifth above the baseline's."""
    seconds: dict[Path, list[float]] = {path: [] for path in (page, baseline) if path}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        # The pages take turns, so that a busy moment of the machine slows both.
        for path in list(seconds) * repeats:
            first_view, _ = visit(browser, path, {})
            seconds[path].append(first_view)
    for path, times in seconds.items():
        click.echo(f"{path}: {min(times):.3f} s at best, {statistics.median(times):.3f} s at the median")
    board = Scoreboard()
    if baseline:
        board.ratio("first view", min(seconds[page]), min(seconds[baseline]), "x baseline", _BOUND)
    sys.exit(1 if board.misses else 0)


if __name__ == "__main__":
    main()
