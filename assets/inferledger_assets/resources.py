"""The source, the dataset and the warehouse. They are plain objects, so that no credential enters Dagster's storage."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from inferledger.build import steps
from inferledger.build.endpoints import follows_endpoints
from inferledger.build.intake import Intake, take_in
from inferledger.build.settings import Settings
from inferledger.build.snapshot import FetchedRound, ParsedFiles
from inferledger.errors import SourceError
from inferledger.release.dataset import Dataset
from inferledger.release.local_facts import local_entries
from inferledger.release.manifest import RoundEntry
from inferledger.release.publish import Comparer
from inferledger.schema.frames import Tables

if TYPE_CHECKING:
    from inferledger.warehouse.session import Load


@dataclass(frozen=True)
class SourceResource:
    """Where the rounds come from, and the cache of what has been fetched."""

    settings: Settings

    def fetch(self, name: str, ref: str | None, cohorts: Mapping[str, str] = {}) -> FetchedRound:
        return steps.fetch_round(self.settings, name, ref, cohorts)

    def fetch_as_published(self, name: str, entry: RoundEntry | None) -> FetchedRound:
        if entry is None or entry.inputs_digest is None:
            raise SourceError(f"The latest release has no rows of {name}. Run it without as_published.")
        return steps.fetch_as_published(self.settings, name, entry)

    def parse(self, fetched: FetchedRound) -> ParsedFiles:
        return steps.parse_files(self.settings, fetched)


class DatasetResource(Dataset):
    """The dataset that releases go to, and what it accepts."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.out)
        self._settings = settings
        self.allows_shrinking = settings.allow_shrink

    def entries(self) -> dict[str, RoundEntry]:
        """What the latest release holds of each round."""
        return local_entries(self.latest())

    def follows_endpoints(self) -> bool:
        return follows_endpoints(self._settings)

    def take_in(self, round_names: Iterable[str], tables_of: Callable[[str], Tables], compare: Comparer) -> Intake:
        return take_in(self._settings, round_names, tables_of, compare)


@dataclass(frozen=True)
class WarehouseResource:
    """The database or lakehouse that is kept at the latest release."""

    url: str = field(repr=False)
    schema: str | None = None

    def load(self, dataset: Dataset, progress: Callable[[str], None]) -> "Load":
        from inferledger.warehouse.load import load_release

        return load_release(dataset, self.url, schema=self.schema, progress=progress)
