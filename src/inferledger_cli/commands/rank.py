from pathlib import Path
from typing import Any

import click

from inferledger.errors import UsageError
from inferledger_cli.options import option, reading_options
from inferledger_cli.output import print_json, progress


@click.command("rank")
# INFERLEDGER_ROUND belongs to `build`, where it is a list that may name refs.
@option("--round", envvar="INFERLEDGER_RANK_ROUND", metavar="ROUND", help="Default: the newest.")
@option("--benchmark", metavar="NAME", help="A family, such as llama2-70b, or an official name, such as bert-99.")
@option("--scenario", metavar="NAME", help="Offline, Server, Interactive, SingleStream or MultiStream.")
@option("--division", type=click.Choice(["closed", "open", "network"], case_sensitive=False), help="Default: closed.")
@option("--model", metavar="NAME", help="The model's directory. In the open division, each model is a lane.")
@option("--lane", metavar="LANE_ID", help="A lane_id, in place of benchmark, scenario, division and model.")
@option("--tier", "--accuracy-tier", "tier", metavar="TIER", help="Only this accuracy tier, such as 99.9.")
@option(
    "--availability",
    type=click.Choice(["available", "preview", "rdi", "any"], case_sensitive=False),
    multiple=True,
    help="May be repeated. Default: available.",
)
@option(
    "--accelerator",
    "accelerators",
    multiple=True,
    metavar="NAME",
    help="Only accelerators with these words in their name, such as H200. May be repeated.",
)
@option(
    "--count",
    "--accelerator-count",
    "count",
    type=click.IntRange(0, 10**9),
    metavar="N",
    help="Only systems with this many accelerators.",
)
@option("--precision", metavar="TYPE", help="Only this declared precision, such as fp8.")
@option("--max-ttft-ms", type=float, metavar="MS", help="The most p99 time to first token.")
@option("--max-tpot-ms", type=float, metavar="MS", help="The most p99 time per output token.")
@option("--include-invalid", is_flag=True, help="Keep runs that are not valid.")
@option("--include-unofficial", is_flag=True, help="Keep results that the round's own table lacks or contradicts.")
@option("--best-per-accelerator", is_flag=True, help="Keep only the best run on each accelerator.")
@option(
    "--prices",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Add costs, from your CSV with the columns accelerator and price_per_hour.",
)
@option("--cheapest-first", is_flag=True, help="With --prices, order by cost per thousand samples.")
@reading_options
def command(
    availability: tuple[str, ...],
    best_per_accelerator: bool,
    prices: Path | None,
    cheapest_first: bool,
    dataset: str,
    release_id: str | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Rank one lane's runs by samples/s per accelerator.

    SingleStream and MultiStream are ranked by score. By default only closed, Available and valid results count,
    and none that the round's own table lacks or contradicts. A run that is filed twice is listed once.

    --json prints rows of `results`, best first, and says on stderr what was left out.

    \b
    Example:
      inferledger rank --benchmark llama2-70b --scenario Server --best-per-accelerator
    """
    import inferledger
    from inferledger.analysis.ranking import rank
    from inferledger.analysis.selection import Selection
    from inferledger_cli.ranking_text import print_ranking, print_remarks

    if cheapest_first and prices is None:
        raise UsageError("--cheapest-first needs your prices: there are none built in. Give them with --prices FILE.")
    selection = Selection(availability=() if "any" in availability else availability or ("available",), **choices)
    release = inferledger.open(dataset, release_id)
    ranking = rank(release, selection, best_per_accelerator=best_per_accelerator)
    if prices is not None:
        from inferledger.analysis.cost import with_costs
        from inferledger.analysis.price_file import read_prices

        ranking = with_costs(release, ranking, read_prices(prices), cheapest_first=cheapest_first)
    if as_json:
        print_json(ranking.rows.to_dicts())
        print_remarks(ranking, progress)
    else:
        print_ranking(ranking)
