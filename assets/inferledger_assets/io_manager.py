"""The IO manager, which keeps each asset's latest value in the work store."""

import io
from typing import Any

import dagster as dg
import msgspec
import polars as pl

from inferledger.build.outcomes import Outcome, Outcomes
from inferledger.build.settings import Settings
from inferledger.build.snapshot import FetchedRound, ParsedFiles
from inferledger.build.work import WorkStore, decode, encode
from inferledger.errors import DatasetError
from inferledger.rounds import ENDPOINTS
from inferledger_assets.failures import plain_failures


class _Frame(msgspec.Struct, tag=True):
    arrow: bytes


_Stored = FetchedRound | ParsedFiles | _Frame | str


class WorkIOManager(dg.IOManager):
    def __init__(self, settings: Settings) -> None:
        self._work = WorkStore(settings)
        self._outcomes = Outcomes(settings)
        self._just_made: dict[tuple[str, str], object] = {}
        """The last record that was stored, by run and key. The next step usually wants it, and decoding is slow."""

    def handle_output(self, context: dg.OutputContext, obj: object) -> None:
        key = self._key(context.asset_key, context.asset_partition_key if context.has_asset_partitions else None)
        with plain_failures():
            if isinstance(obj, Outcome):
                self._outcomes.write(obj)
                return
            if isinstance(obj, pl.DataFrame):
                obj.write_ipc(arrow := io.BytesIO(), compression="lz4")
                obj = _Frame(arrow.getvalue())
            else:
                self._just_made = {(context.run_id, key): obj}
            self._work.store.write(key, encode(obj), durable=False)

    def load_input(self, context: dg.InputContext) -> object:
        """An unpartitioned value that is absent is None, since each step that takes one can do without it."""
        if context.dagster_type.typing_type is ByRound:
            return ByRound(self, context.asset_key)
        with plain_failures():
            if not context.has_asset_partitions:
                return self.read(context.asset_key, None)
            name = context.asset_partition_key
            just_made = self._just_made.pop((context.step_context.run_id, self._key(context.asset_key, name)), None)
            return ByRound(self, context.asset_key)[name] if just_made is None else just_made

    def read(self, asset: dg.AssetKey, round_name: str | None) -> Any:
        value = decode(self._work.store.read(self._key(asset, round_name)), _Stored)
        return pl.read_ipc(value.arrow) if isinstance(value, _Frame) else value

    def _key(self, asset: dg.AssetKey, round_name: str | None) -> str:
        return self._work.key(asset.to_user_string(), round_name)


class ByRound:
    """An asset of the rounds or of Endpoints, as the release step is given it. Only what is asked for is read."""

    def __init__(self, values: WorkIOManager, asset: dg.AssetKey) -> None:
        self._values = values
        self._asset = asset

    def __getitem__(self, round_name: str) -> Any:
        partition = None if round_name == ENDPOINTS else round_name
        if (value := self._values.read(self._asset, partition)) is None:
            raise DatasetError(
                f"The work store has no {self._asset.to_user_string()} of {round_name} that this version of the code "
                "made. Build the round again, from its first step."
            )
        return value
