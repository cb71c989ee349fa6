from typing import Any

import click

from inferledger_cli.options import option, reading_options, verbose_option
from inferledger_cli.output import print_json, progress
from inferledger_cli.question_options import filter_options, prices_option


@click.command("rank")
@filter_options("rank", repeatable=["round"])
@option(
    "--by",
    type=click.Choice(["performance", "energy", "cost"], case_sensitive=False),
    default="performance",
    envvar="INFERLEDGER_RANK_BY",
    help="The order. energy is measured joules per sample, and cost needs --prices. Default: performance.",
)
@option("--best-per-accelerator", is_flag=True, help="Keep only the best run on each accelerator.")
@option("--best-per-system", is_flag=True, help="Keep only the best run of each system.")
@prices_option
@verbose_option
@reading_options
def command(*, dataset: str, release_id: str | None, as_json: bool, verbose: bool, **choices: Any) -> None:
    """Rank one lane's runs by samples/s per accelerator.

    SingleStream and MultiStream are ranked by score. By default only closed, Available and valid results count,
    and none that the round's own table lacks or contradicts. A run that is filed twice is listed once.

    --json prints rows of `results`, best first, and says on stderr what was left out.

    \b
    Example:
      inferledger rank --benchmark llama2-70b --scenario Server --best-per-accelerator
    """
    import inferledger
    from inferledger_cli.answers.ranking import print_ranking, print_remarks

    ranking = inferledger.rank(inferledger.open(dataset, release_id), **choices)
    if as_json:
        print_json(ranking.rows.to_dicts())
        print_remarks(ranking, progress)
    else:
        print_ranking(ranking, verbose=verbose)
