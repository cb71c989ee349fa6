"""Where a user's runs stand, for people to read."""

from inferledger.analysis.placing.answer import (
    Placement,
    Placements,
    figures_table,
    headline,
    latencies_table,
    not_placed,
)
from inferledger_cli.answers.parts import print_closing, print_columns, print_headline
from inferledger_cli.output import cell, say, wrapped


def print_placements(placements: Placements, *, verbose: bool) -> None:
    """A note that holds for every run is printed once, at the end."""
    runs = placements.runs
    shared_notes = [note for note in runs[0].notes if all(note in run.notes for run in runs)]
    for run in runs:
        print_headline(headline(run))
        if verbose or len(runs) > 1 or placements.skipped:
            say(wrapped(f"Log: {run.log}"))
        if verbose:
            _print_details(run)
        _print_findings(run)
        for note in run.notes:
            if note not in shared_notes:
                say(wrapped(note))
        say()
    print_closing([*shared_notes, *not_placed(placements)], say, verbose=verbose)


def _print_details(run: Placement) -> None:
    figures = {
        "samples/s": run.samples_per_second,
        "tokens/s": run.tokens_per_second,
        "tokens per sample": run.measured_tokens_per_sample,
    }
    say(wrapped(f"Lane: {run.lane_id}"))
    if measured := [f"{cell(figure)} {unit}" for unit, figure in figures.items() if figure is not None]:
        say(f"Measured: {', '.join(measured)}")
    say()


def _print_findings(run: Placement) -> None:
    print_columns(figures_table(run))
    if run.latencies:
        say()
        print_columns(latencies_table(run))
    say("\nUnlike an official run:" if run.differences else "\nNo setting that the log records departs from the rules.")
    for difference in run.differences:
        say(wrapped(difference.message, indent="  "))
