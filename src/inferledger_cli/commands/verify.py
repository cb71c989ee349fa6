from pathlib import Path

import click

from inferledger_cli import verification_summary
from inferledger_cli.options import option, reading_options
from inferledger_cli.output import print_json, progress
from inferledger_cli.source_options import locations, source_options, typed_places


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
    dataset; add --source to check its files against upstream too.

    \b
    Examples:
      inferledger verify
      inferledger verify 8xMI355X_2xEPYC_9575F/gpt-oss-120b/Server --source ./mirror
      inferledger verify pack.zip
    """
    import zipfile

    import inferledger
    from inferledger.analysis.lookup import find_result
    from inferledger.audit.verification.verify import verify_release

    if offline and typed_places():
        raise click.UsageError("--offline reads no source. Drop it, or drop --source and --repo.")
    places = None if offline else locations(source, repos, cache)
    if subject and (subject.lower().endswith(".zip") or zipfile.is_zipfile(subject)):
        from inferledger.audit.evidence.verify_pack import verify_pack

        verification = verify_pack(Path(subject), places)
    else:
        release = inferledger.open(dataset, release_id)
        result_id = None if subject is None else find_result(release, subject)
        verification = verify_release(release, places, result_id, progress)
    if as_json:
        print_json(verification_summary.as_json(verification))
    else:
        verification_summary.print_summary(verification)
    context.exit(0 if verification.verdict == "passed" else 1)
