from typing import Any

import click

from inferledger_cli.numbers import NUMBER, parse_number
from inferledger_cli.options import option, reading_options, verbose_option
from inferledger_cli.output import print_json, progress
from inferledger_cli.question_options import filter_options, prices_option


def _share(text: str) -> float:
    """A bare 20 or 1.2 could be a percentage, a factor or a share, so it is refused."""
    number = parse_number(text.strip().removesuffix("%"))
    if "%" in text:
        return number / 100
    if number >= 1:
        raise ValueError(f"{text} could be a percentage or a factor. For a fifth more, write 20% or 0.2.")
    return number


@click.command("size")
@option("--rate", type=NUMBER, metavar="N", help="The load, in samples (requests) per second.")
@option("--tokens-per-second", type=NUMBER, metavar="N", help="The load, in output tokens per second for all users.")
@option("--users", type=NUMBER, metavar="N", help="The load, in users who each have a request in flight.")
@option("--min-tokens-per-user", type=NUMBER, metavar="T", help="The tokens per second that 99 in 100 answers reach.")
@option("--headroom", type=_share, default="0", metavar="SHARE", help="Size for this much more, such as 20% or 0.2.")
@filter_options(
    "size",
    repeatable=["round", "scenario"],
    round="Default: every official round that scores the benchmark as the newest does.",
    scenario="Default: Server and Interactive. Offline sizes batch work.",
)
@prices_option
@verbose_option
@reading_options
def command(dataset: str, release_id: str | None, as_json: bool, verbose: bool, **choices: Any) -> None:
    """Say how many accelerators serve a load within a latency budget.

    Give the load with one of --rate, --tokens-per-second and --users. Each accelerator is sized in whole copies of the
    measured system that needs the fewest. One that has no run within the budget is listed with its nearest miss.
    Nothing is interpolated, and the figures hold for the benchmark's prompts and tuning.

    --json prints a row for each accelerator, fewest first, and the remarks on stderr.

    \b
    Examples:
      inferledger size --benchmark llama2-70b --rate 500 --max-ttft-ms 500
      inferledger size --benchmark gpt-oss-120b --users 2,000 --min-tokens-per-user 50
    """
    import inferledger
    from inferledger_cli.answers.sizing import print_remarks, print_sizing

    sizing = inferledger.size(inferledger.open(dataset, release_id), **choices)
    if as_json:
        print_json(sizing.rows.to_dicts())
        progress(sizing.summary)
        print_remarks(sizing, progress, verbose=verbose)
    else:
        print_sizing(sizing, verbose=verbose)
