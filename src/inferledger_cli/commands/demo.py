import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inferledger_cli import build_summary
from inferledger_cli.options import is_debugging, option
from inferledger_cli.output import progress, say

if TYPE_CHECKING:
    from inferledger.release.dataset import Release


@click.command("demo")
@option(
    "--out",
    default="./demo-dataset",
    envvar="INFERLEDGER_DEMO_OUT",
    show_default=True,
    metavar="DATASET",
    help="Where to write. A dataset of real results is refused.",
)
@click.pass_context
def command(context: click.Context, out: str) -> None:
    """Run the whole pipeline on two made-up rounds. Needs no network.

    It prints a ranking and one lineage trace, and writes report.html into the dataset's folder.
    """
    from inferledger_pipelines.demo import build_demo

    say("SYNTHETIC DATA: every submitter, accelerator and number below is made up.\n")
    outcome = build_demo(out, progress, debug=is_debugging(context))
    build_summary.print_summary(outcome)
    build_summary.print_problems(outcome)
    if outcome.failures or outcome.release is None:
        context.exit(1)
    _show(outcome.release, out)


def _show(release: "Release", out: str) -> None:
    from inferledger.analysis.ranking import rank
    from inferledger.audit.lineage.forward import lineage
    from inferledger.report import write_report
    from inferledger_cli.answers.lineage import print_trace
    from inferledger_cli.answers.ranking import print_ranking

    say()
    ranking = rank(release, benchmark="llama2-70b", scenario="Server", best_per_accelerator=True)
    print_ranking(ranking, verbose=False)
    say("\nWhere the leader's figure comes from:\n")
    print_trace(lineage(release, ranking.rows["result_id"][0], "samples_per_second_per_accelerator"), expand=True)
    report = Path("report.html") if "://" in out else Path(out).expanduser() / "report.html"
    write_report(release, report)
    say(f"\nOpen {report} for the same as charts, or try:")
    say(f"  inferledger size --dataset {shlex.quote(out)} --benchmark llama2-70b --rate 500 --max-ttft-ms 1500")
    leaders = "SELECT round, benchmark, scenario, accelerator FROM leaderboard WHERE place = 1"
    say(f'  inferledger query --dataset {shlex.quote(out)} "{leaders}"')
