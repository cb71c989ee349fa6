from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from inferledger.errors import DatasetError
from inferledger_cli import verification_summary
from inferledger_cli.options import option, reading_options
from inferledger_cli.output import print_json, progress
from inferledger_cli.settling import from_anywhere, settling_commands, source_arguments
from inferledger_cli.source_options import locations, source_options, typed_places

if TYPE_CHECKING:
    from inferledger.release.dataset import Release


@click.command("verify")
@click.argument("subject", metavar="[RESULT | PACK.zip]", required=False)
@source_options
@option("--offline", is_flag=True, help="Check the release's own files alone, and read no source.")
@reading_options
@click.pass_context
def command(
    context: click.Context,
    *,
    subject: str | None,
    source: str | None,
    repos: tuple[str, ...],
    cache: Path | None,
    offline: bool,
    dataset: str,
    release_id: str | None,
    as_json: bool,
) -> None:
    """Check a release, one result or an evidence pack against its sources.

    It checks the files' hashes, finds each value on its line at the recorded commit, and computes every table
    again. It exits with 1 on a mismatch, and also if a source can't be reached. A pack needs no network and no
    dataset; add --source to check its files against upstream too, and --dataset to learn what has happened to its
    results since. A point of MLPerf Endpoints is checked together with all the other points.

    \b
    Examples:
      inferledger verify
      inferledger verify 8xMI355X_2xEPYC_9575F/gpt-oss-120b/Server --source ./mirror
      inferledger verify pack.zip --dataset ./dataset
    """
    import zipfile

    import inferledger
    from inferledger.analysis.lookup import find_result
    from inferledger.audit.lineage.points import find_point
    from inferledger.audit.verification.verify import verify_release
    from inferledger.rounds import ENDPOINTS

    if offline and typed_places():
        raise click.UsageError("--offline reads no source. Drop it, or drop --source and --repo.")
    places = None if offline else locations(source, repos, cache)
    where = source_arguments(places.source, dict(places.repos)) if places else ["--offline"]
    if subject and (subject.lower().endswith(".zip") or zipfile.is_zipfile(subject)):
        from inferledger.audit.evidence.verify_pack import verify_pack

        latest = _dataset_for_pack(context, dataset, release_id)
        verification = verify_pack(Path(subject), places, latest)
        of_release = ["--dataset", from_anywhere(dataset) if latest else "DATASET", "--release", verification.release]
        settle = settling_commands(verification, [*of_release, *where], [from_anywhere(subject), *where])
    else:
        release = inferledger.open(dataset, release_id)
        point = None if subject is None else find_point(release, subject)
        result_id = None if subject is None else point or find_result(release, subject)
        verification = verify_release(release, places, ENDPOINTS if point else result_id, progress)
        of_release = ["--dataset", from_anywhere(dataset), "--release", release.id]
        settle = settling_commands(verification, [*filter(None, [result_id]), *of_release, *where])
    if as_json:
        print_json(verification_summary.as_json(verification, settle))
    else:
        verification_summary.print_summary(verification, settle)
    context.exit(0 if verification.verdict == "passed" else 1)


def _dataset_for_pack(context: click.Context, dataset: str, release_id: str | None) -> "Release | None":
    """A pack needs no dataset, so only one that is asked for on the command line has to be there."""
    import inferledger

    try:
        return inferledger.open(dataset, release_id)
    except DatasetError:
        if release_id or context.get_parameter_source("dataset") is ParameterSource.COMMANDLINE:
            raise
        return None
