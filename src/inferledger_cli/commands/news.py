import click

from inferledger.errors import UsageError
from inferledger_cli.options import option, reading_options, verbose_option
from inferledger_cli.output import print_json, say


@click.command("news")
# INFERLEDGER_ROUND belongs to `build`, where it is a list that may name refs.
@option(
    "--round",
    "round_name",
    metavar="ROUND",
    envvar="INFERLEDGER_NEWS_ROUND",
    help="Default: the newest official round.",
)
@option("--markdown", "as_markdown", is_flag=True, help="Print Markdown.")
@verbose_option
@reading_options
def command(
    *, round_name: str | None, as_markdown: bool, verbose: bool, dataset: str, release_id: str | None, as_json: bool
) -> None:
    """Say what a round brought.

    That is its first appearances, its records in total and per accelerator, the largest like-for-like gains, and the
    Preview systems that returned. It is set against the earlier rounds of the dataset, and says which are missing.

    \b
    Example:
      inferledger news --round v6.0 --markdown > v6.0.md
    """
    from dataclasses import asdict

    import inferledger
    from inferledger.analysis.caveats import NOT_VERIFIED
    from inferledger.analysis.news.markdown import news_markdown
    from inferledger_cli.answers.news import print_news

    if as_markdown and as_json:
        raise UsageError("Give --markdown or --json, not both.")
    news = inferledger.news(inferledger.open(dataset, release_id), round=round_name)
    if as_json:
        print_json(asdict(news) | {"notes": [*news.notes, NOT_VERIFIED]})
    elif as_markdown:
        say(news_markdown(news, every_gain=verbose))
    else:
        print_news(news, verbose=verbose)
