from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inferledger_cli import verification_summary
from inferledger_cli.numbers import WholeNumber
from inferledger_cli.options import option, reading_options
from inferledger_cli.output import print_json, printable, progress, say
from inferledger_cli.source_options import locations, source_options

if TYPE_CHECKING:
    from inferledger.audit.evidence.writing import Evidence


@click.command("evidence")
@click.argument("results", metavar="RESULT...", nargs=-1, required=True)
@option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="pack.zip",
    envvar="INFERLEDGER_EVIDENCE_OUT",
    show_default=True,
    help="The pack to write. An earlier pack is replaced; any other file is not.",
)
@option("--scenario", metavar="SCENARIO", help="The planned deployment's scenario, such as Interactive.")
@option("--precision", metavar="TYPE", help="The planned deployment's precision, such as fp8.")
@option("--accelerator-count", type=WholeNumber(0, 10**9), metavar="N", help="The planned number of accelerators.")
@option("--interconnect", metavar="LINK", help="The planned link between accelerators, such as NVLink or PCIe.")
@source_options
@reading_options
def command(
    *,
    results: tuple[str, ...],
    out: Path,
    scenario: str | None,
    precision: str | None,
    accelerator_count: int | None,
    interconnect: str | None,
    source: str | None,
    repos: tuple[str, ...],
    cache: Path | None,
    dataset: str,
    release_id: str | None,
    as_json: bool,
) -> None:
    """Pack results with their source files, rows, hashes and one readable page.

    The page gives each claim with its qualifiers, its caveats and a footnote for quoting it. For results of one
    lane, it gives the ratio of the first to each other one. Given a planned deployment, it says where a result
    doesn't match. `inferledger verify pack.zip` checks a pack with no network.
    """
    import inferledger
    from inferledger.analysis.lookup import find_result
    from inferledger.audit.evidence.plan import parse_plan
    from inferledger.audit.evidence.writing import write_evidence

    plan = parse_plan(scenario, precision, accelerator_count, interconnect)
    release = inferledger.open(dataset, release_id)
    result_ids = [find_result(release, text) for text in results]
    evidence = write_evidence(release, result_ids, out, locations(source, repos, cache), plan)
    for problem in evidence.verification.problems[:3]:
        progress(f"Warning: the pack won't verify cleanly. {verification_summary.describe(problem)}")
    if as_json:
        print_json(
            {
                "pack": out,
                "release": release.id,
                "synthetic": release.manifest.synthetic,
                "sources": evidence.sources,
                "source_files": evidence.source_files,
                "verdict": evidence.verification.verdict,
                "results": [
                    result._asdict() | {"plan": [check._asdict() for check in result.plan]}
                    for result in evidence.results
                ],
                "ratios": [
                    ratio._asdict() | {"figures": [figure._asdict() for figure in ratio.figures]}
                    for ratio in evidence.ratios
                ],
            }
        )
        return
    for name, where in evidence.sources.items():
        progress(f"Read {name} from {where}")
    for line in _summary(evidence):
        say(printable(line))
    kind = "synthetic " if release.manifest.synthetic else ""
    say(f"\nWrote {out}, with {evidence.source_files:,} {kind}source files. Unpack it and open index.html.")


def _summary(evidence: "Evidence") -> Iterator[str]:
    from inferledger.audit.evidence.qualifiers import NOT_STATED, UNVERIFIED
    from inferledger.catalog.findings import caveats_in_words
    from inferledger.schema import label_of

    for result in evidence.results:
        yield result.result_id
        yield from (f"  in doubt: {words}" for words in caveats_in_words(result.caveats))
        for check in result.plan:
            actual = "doesn't state it" if check.measured == NOT_STATED else f"has {check.measured}"
            verdict = "matches" if check.matches else f"doesn't match: the result {actual}"
            yield f"  planned {check.aspect} {check.planned} {verdict}"
    for ratio in evidence.ratios:
        yield from ("", f"A over B, derived and {UNVERIFIED}", f"  A  {ratio.a_result_id}", f"  B  {ratio.b_result_id}")
        yield from (f"  {figure.ratio:,.3f}  {label_of(figure.column)}" for figure in ratio.figures)
        yield from (f"  {note}" for note in ratio.notes)
