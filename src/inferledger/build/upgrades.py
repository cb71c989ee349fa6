"""Rounds that older code or an older catalog made, and that nobody asked for."""

from collections.abc import Container, Mapping

from inferledger.build.builder import Builder
from inferledger.build.snapshot import Snapshot
from inferledger.build.versions import catalog_version, code_version
from inferledger.curate.parsed_round import Origin
from inferledger.errors import SourceError
from inferledger.release.manifest import RoundEntry
from inferledger.sources import DEFAULT_BASE, open_source


def outdated_rounds(published: Mapping[str, RoundEntry], skip: Container[str]) -> dict[str, RoundEntry]:
    current = (code_version(), catalog_version())
    return {
        name: entry
        for name, entry in published.items()
        if name not in skip and entry.inputs_digest and (entry.code_version, entry.catalog_version) != current
    }


def recorded_snapshot(builder: Builder, round_name: str, entry: RoundEntry) -> Snapshot:
    """The round at its recorded commit, from its recorded location or else from this build's ``--source``."""
    origin = Origin(round_name, entry.repository or "", entry.commit, entry.web_url)
    try:
        snapshot = builder.snapshot_of(builder.source_at(round_name, entry.location or ""), origin)
    except SourceError:
        if entry.commit is None or builder.settings.source == DEFAULT_BASE:
            raise
        snapshot = builder.snapshot_of(open_source(builder.location(round_name), builder.settings.cache), origin)
    if entry.commit is None and snapshot.inputs_digest != entry.inputs_digest:
        raise SourceError(f"{entry.location} has no commits, and no longer gives the files that were read.")
    return snapshot
