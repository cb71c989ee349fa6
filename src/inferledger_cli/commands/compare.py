import click

from inferledger_cli.options import option, reading_options, verbose_option
from inferledger_cli.output import print_json


@click.command("compare")
@click.argument("a")
@click.argument("b")
@option("--force", is_flag=True, envvar="INFERLEDGER_COMPARE_FORCE", help="Compare results of different lanes too.")
@verbose_option
@reading_options
def command(*, a: str, b: str, force: bool, verbose: bool, dataset: str, release_id: str | None, as_json: bool) -> None:
    """Compare two results: in total, per accelerator and per sample.

    Ratios are A over B. The gap in tokens/s is split into throughput and generation length, and every qualifier
    that differs is listed. A and B are each a result_id, an upstream URL, or words that match one result.
    For two accelerators, use `versus`.

    \b
    Example:
      inferledger compare "v6.0 RedHat 8xH200 whisper" "v6.0 Dell H200_NVL whisper"
    """
    from dataclasses import asdict

    import inferledger
    from inferledger.analysis.caveats import NOT_VERIFIED
    from inferledger_cli.answers.comparison import print_comparison

    comparison = inferledger.compare(inferledger.open(dataset, release_id), a, b, force=force)
    if as_json:
        print_json(asdict(comparison) | {"notes": [*comparison.notes, NOT_VERIFIED]})
    else:
        print_comparison(comparison, verbose=verbose)
