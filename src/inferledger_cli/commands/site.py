import click

from inferledger_cli.options import dataset_option, option
from inferledger_cli.output import progress, say

_PATIENCE_SECONDS = 600.0


@click.group("site")
def command() -> None:
    """Keep a published site up to date from a scheduled job. `export site` writes the site itself."""


@command.command("restore")
@click.argument("url", envvar="INFERLEDGER_SITE_URL")
@option("--start", envvar="INFERLEDGER_SITE_START", is_flag=True, help="Go on if nothing is published there yet.")
@dataset_option
def restore(url: str, start: bool, dataset: str) -> None:
    """Copy the dataset of the site at URL, with its history, into --dataset. No file or pin there is lost."""
    from inferledger.release.dataset import Dataset
    from inferledger.site import copying

    release = copying.restore(Dataset(url), Dataset(dataset), start=start)
    say(f"Restored release {release.id} and those before it." if release else "There is no site yet to restore.")


@command.command("due")
@dataset_option
def due(dataset: str) -> None:
    """Print the source's rounds that may be published now, for INFERLEDGER_ROUND.

    A new round is left out for INFERLEDGER_HOLD_DAYS from when it was first found, which is noted in the dataset.
    The source and pins come from the variables of `build`.
    """
    import shlex
    from dataclasses import replace
    from datetime import UTC, datetime

    from inferledger.build.settings import Settings
    from inferledger.errors import SourceError
    from inferledger.rounds import is_round
    from inferledger.watch.hold import find_and_hold, is_new
    from inferledger.watch.policy import Policy

    settings = replace(Settings.from_environment(), out=dataset)
    found = find_and_hold(settings, Policy.from_environment().hold, datetime.now(UTC), _PATIENCE_SECONDS)
    for name, until in found.held_until.items():
        progress(f"{name} is held until {until:%Y-%m-%d %H:%M} UTC.")
    names = [name for name in found.sources if is_round(name) and name not in found.held_until]
    for name, error in found.unanswered.items():
        if is_new(name, found.sources):
            progress(f"Warning: {name}: {error}")
        else:
            names.append(name)  # It is no secret, so the build may try it and report the failure.
    if not names:
        # An empty INFERLEDGER_ROUND would mean every round.
        raise SourceError("No round can be published yet: the source has none, or only ones that are held.")
    say(shlex.join(f"{name}@{ref}" if (ref := settings.ref_of(name)) else name for name in names))
