from pathlib import Path

import click

from inferledger_cli import build_summary
from inferledger_cli.options import cache_option, is_debugging, json_option, option
from inferledger_cli.output import print_json, progress


@click.command("build")
@option(
    "--round",
    "rounds",
    multiple=True,
    metavar="ROUND[@REF]",
    help="A round, at a commit, branch or tag if given. Repeatable. Default: every round at the source.",
)
@option("--pin", "pins", multiple=True, metavar="ROUND@REF", help="Hold a round at a ref, without selecting it.")
@option(
    "--source",
    metavar="BASE",
    help="A URL or folder that holds inference_results_<round>. Default: https://github.com/mlcommons.",
)
@option(
    "--repo",
    "repos",
    multiple=True,
    metavar="ROUND=LOCATION",
    help="One round's own git URL, clone, bundle or plain folder. It selects the round. Repeatable.",
)
@option(
    "--out",
    default="./dataset",
    envvar=["INFERLEDGER_OUT", "INFERLEDGER_DATASET"],
    show_default=True,
    metavar="DATASET",
    help="The dataset: a folder, or an s3://, gs:// or az:// URL.",
)
@cache_option
@option("--permalink-base", metavar="URL", help="Link to URL/inference_results_<round>/blob/..., as for GitHub.")
@option("--keep-sources", is_flag=True, help="Store the files that were read in the dataset, for later audits.")
@option("--allow-shrink", is_flag=True, help="Accept a round that loses over 5% of its results.")
@json_option
@click.pass_context
def command(
    context: click.Context,
    *,
    rounds: tuple[str, ...],
    pins: tuple[str, ...],
    source: str | None,
    repos: tuple[str, ...],
    out: str,
    cache: Path | None,
    permalink_base: str | None,
    keep_sources: bool,
    allow_shrink: bool,
    as_json: bool,
) -> None:
    """Fetch, parse and validate rounds, and publish a release.

    Rounds that are not asked for stay in the dataset. If nothing has changed, no release is made.
    """
    from inferledger.build import settings
    from inferledger.sources import DEFAULT_BASE
    from inferledger_pipelines.build import build

    chosen = settings.Settings(
        source=DEFAULT_BASE if source is None else source,
        rounds=settings.parse_rounds(rounds),
        pins=settings.parse_pins(pins),
        repos=settings.parse_repos(repos),
        out=out,
        cache=cache or settings.default_cache(),
        permalink_base=settings.parse_permalink_base(permalink_base),
        keep_sources=keep_sources,
        allow_shrink=allow_shrink,
    )
    outcome = build(chosen, progress, debug=is_debugging(context))
    if as_json:
        print_json(build_summary.as_json(outcome))
    else:
        build_summary.print_summary(outcome)
    build_summary.print_problems(outcome)
    context.exit(1 if outcome.failures else 0)
