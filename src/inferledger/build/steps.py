"""The steps that read a round's source, or Endpoints'. Each opens it anew, as steps may run on different machines."""

from collections.abc import Mapping

from inferledger.build.endpoints import endpoints_location
from inferledger.build.settings import Settings
from inferledger.build.snapshot import FetchedRound, ParsedFiles, SelectedFiles, Snapshot, digest_of, select_files
from inferledger.curate.parsed_round import Origin, ParsedRound
from inferledger.errors import SourceError
from inferledger.release import kept_sources
from inferledger.release.dataset import Dataset
from inferledger.release.manifest import RoundEntry
from inferledger.rounds import ENDPOINTS, repository_name
from inferledger.sources import DEFAULT_BASE, Source, Tree, locate, open_source
from inferledger.sources.cohorts import find_cohorts


def open_round(settings: Settings, name: str) -> Source:
    if name == ENDPOINTS:
        return open_source(endpoints_location(settings), settings.cache)
    return open_source(settings.repos.get(name) or locate(settings.source, name), settings.cache)


def origin_of(settings: Settings, name: str, source: Source, commit: str | None) -> Origin:
    base = settings.permalink_base
    return Origin(name, source.repository, commit, f"{base}/{repository_name(name)}" if base else source.web_url)


def fetch_round(settings: Settings, name: str, ref: str | None = None, cohorts: Mapping[str, str] = {}) -> FetchedRound:
    """The round at ``ref``, or else at its pin, or else at its head. Endpoints' ``cohorts`` go with its ``ref``."""
    source = open_round(settings, name)
    if name == ENDPOINTS and ref is None:
        head = find_cohorts(source)
        commit, cohorts = head.commit, head.cohorts
    else:
        commit = source.resolve(ref or settings.ref_of(name))
    return _fetch(source, origin_of(settings, name, source, commit), cohorts)


def fetch_as_published(settings: Settings, name: str, entry: RoundEntry) -> FetchedRound:
    """The round at its recorded commit, from its recorded location or else from this build's source."""
    origin = Origin(name, entry.repository or "", entry.commit, entry.web_url)
    try:
        if entry.location is None:
            raise SourceError(f"The release records no location for {name}.")
        fetched = _fetch(_reopen(settings, name, entry.location), origin, entry.cohorts, replaces=entry)
    except SourceError:
        if entry.commit is None or settings.source == DEFAULT_BASE:
            raise
        fetched = _fetch(open_round(settings, name), origin, entry.cohorts, replaces=entry)
    if entry.commit is None and fetched.snapshot.inputs_digest != entry.inputs_digest:
        raise SourceError(f"{entry.location} has no commits, and no longer gives the files that were read.")
    return fetched


def parse_files(settings: Settings, fetched: FetchedRound) -> ParsedFiles:
    from inferledger.curate.parsing import parse_layout, parse_round

    snapshot = fetched.snapshot

    def parse(commit: str | None, files: SelectedFiles) -> ParsedRound:
        tree = _tree(settings, snapshot, commit)
        if commit is None:
            _require_same(snapshot, select_files(snapshot.round, tree).digest)
        elif tree.fetch(set(files.blob_ids.values())) != set(files.unavailable):
            raise SourceError(f"{snapshot.location} gained or lost files while it was being read. Build again.")
        if snapshot.round == ENDPOINTS:
            return parse_layout(files.layout, files.blob_ids, tree.read)
        return parse_round(snapshot.round, files.layout, files.blob_ids, tree.read)

    cohort_files = {name: parse(snapshot.cohorts[name], files) for name, files in fetched.cohort_files.items()}
    return ParsedFiles(snapshot, parse(snapshot.origin.commit, fetched.files), cohort_files)


def owes_sources(settings: Settings, dataset: Dataset, inputs_digest: str) -> bool:
    return settings.keep_sources and not kept_sources.has_all(dataset.store, inputs_digest)


def keep_sources(settings: Settings, dataset: Dataset, snapshot: Snapshot) -> None:
    """Copy the files that were read into the dataset, if the settings ask for that."""
    if owes_sources(settings, dataset, snapshot.inputs_digest):
        commits = {snapshot.origin.commit, *snapshot.cohorts.values()}
        trees = {commit: _tree(settings, snapshot, commit) for commit in commits}
        files = {commit: select_files(snapshot.round, tree) for commit, tree in trees.items()}
        cohort_files = {name: files[commit] for name, commit in snapshot.cohorts.items()}
        _require_same(snapshot, digest_of(files[snapshot.origin.commit], cohort_files))
        blobs = (blob for commit, tree in trees.items() for blob in tree.read(set(files[commit].blob_ids.values())))
        kept_sources.keep(dataset.store, snapshot.inputs_digest, (blob.data for blob in blobs if blob.data is not None))


def _fetch(
    source: Source, origin: Origin, cohorts: Mapping[str, str], replaces: RoundEntry | None = None
) -> FetchedRound:
    files = select_files(origin.round, source.tree(origin.commit))
    cohort_files = {name: select_files(origin.round, source.tree(commit)) for name, commit in cohorts.items()}
    unavailable = {blob for each in (files, *cohort_files.values()) for blob in each.unavailable}
    digest = digest_of(files, cohort_files)
    snapshot = Snapshot(origin, source.location, digest, len(unavailable), replaces, dict(cohorts))
    return FetchedRound(snapshot, files, cohort_files)


def _reopen(settings: Settings, name: str, recorded: str) -> Source:
    return open_source(settings.with_credentials(name, recorded), settings.cache)


def _tree(settings: Settings, snapshot: Snapshot, commit: str | None) -> Tree:
    return _reopen(settings, snapshot.round, snapshot.location).tree(commit)


def _require_same(snapshot: Snapshot, digest: str) -> None:
    if digest != snapshot.inputs_digest:
        raise SourceError(f"{snapshot.location} changed while it was being read. Build again.")
