from typing import Any

import click

from inferledger_cli.numbers import NUMBER
from inferledger_cli.options import option, reading_options, verbose_option
from inferledger_cli.output import print_json, progress
from inferledger_cli.question_options import prices_option


@click.command("curves")
@option("--model", metavar="NAME", help="Such as gpt-oss-120b. Without it, the models are listed if there are several.")
@option("--min-tokens-per-user", type=NUMBER, metavar="T", help="The least speed, on each curve's official axis.")
@option("--users", type=NUMBER, metavar="N", help="Count the whole systems that serve this many users at once.")
@option(
    "--by",
    type=click.Choice(["total", "accelerator", "kw"], case_sensitive=False),
    envvar="INFERLEDGER_CURVES_BY",
    help="The best has the most tokens/s in total, per accelerator or per provisioned kW. Default: total.",
)
@prices_option
@verbose_option
@reading_options
def command(dataset: str, release_id: str | None, as_json: bool, verbose: bool, **choices: Any) -> None:
    """Say what each system serves at a speed per user, from MLPerf Endpoints.

    Each curve gives its best measured point that is that fast. Nothing is interpolated, and curves of different data
    sets or axes are ranked apart. The dataset needs `inferledger build --endpoints` once.

    --json prints a row of curve_points for each curve that is fast enough, best first, and the remarks on stderr.

    \b
    Examples:
      inferledger curves --model gpt-oss-120b --min-tokens-per-user 100
      inferledger curves --model gpt-oss-120b --min-tokens-per-user 100 --users 10,000
    """
    import inferledger
    from inferledger_cli.answers.curves import print_curves, print_remarks

    answer = inferledger.curves(inferledger.open(dataset, release_id), **choices)
    if as_json:
        print_json(answer.rows.to_dicts())
        print_remarks(answer, progress, verbose=verbose)
    else:
        print_curves(answer, verbose=verbose)
