"""A release as OpenLineage events, made with the official client."""

import os
import uuid
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from inferledger.audit.lineage.columns import Edge, column_lineage
from inferledger.errors import InferledgerError, UsageError
from inferledger.release.dataset import Release
from inferledger.release.local_facts import publishable
from inferledger.schema import ALL_TABLES
from inferledger.urls import redact

try:
    from openlineage.client import OpenLineageClient
    from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
    from openlineage.client.facet_v2 import column_lineage_dataset as columns
    from openlineage.client.facet_v2 import (
        dataset_version_dataset,
        documentation_dataset,
        output_statistics_output_dataset,
        schema_dataset,
        symlinks_dataset,
    )
    from openlineage.client.naming.dataset import ABFSS
    from openlineage.client.serde import Serde
except ImportError as error:
    raise InferledgerError("This takes the OpenLineage client: pip install 'inferledger[openlineage]'.") from error

_JOB = "inferledger.build"
_CATALOG = ("inferledger", "catalog")

_Name = tuple[str, str]
"""A dataset's namespace and name."""


def release_events(release: Release, namespace: str) -> list[RunEvent]:
    """START and COMPLETE of the run that published it. The same release always gives the same events."""
    producer = f"urn:inferledger:{release.manifest.package_version}"
    lineage = column_lineage(release)
    repositories = {name: entry for name, entry in release.manifest.parts.items() if entry.inputs_digest}
    versions = {_repository(release, name): entry.commit or entry.inputs_digest for name, entry in repositories.items()}
    versions[_CATALOG] = "+".join(sorted({entry.catalog_version or "" for entry in repositories.values()}))
    fields: dict[_Name, set[str]] = defaultdict(set)
    for edge in (edge for table in lineage.values() for edges in table.values() for edge in edges):
        fields[_origin(release, edge)].add(edge.field)
    inputs = []
    for name, version in versions.items():
        keys = [schema_dataset.SchemaDatasetFacetFields(key) for key in sorted(fields[name])]
        facets = {
            "version": dataset_version_dataset.DatasetVersionDatasetFacet(version or "", producer=producer),
            "schema": schema_dataset.SchemaDatasetFacet(keys, producer=producer),
        }
        inputs.append(InputDataset(*name, facets=facets))
    outputs = [_output(release, table, lineage.get(table, {}), producer) for table in release.stored_names]
    run, job = Run(str(uuid.uuid5(uuid.NAMESPACE_URL, f"urn:inferledger:release:{release.id}"))), Job(namespace, _JOB)
    time = release.manifest.created_at
    return [
        RunEvent(eventType=state, eventTime=time, producer=producer, run=run, job=job, inputs=inputs, outputs=written)
        for state, written in ((RunState.START, []), (RunState.COMPLETE, outputs))
    ]


def as_json_lines(events: Iterable[RunEvent]) -> str:
    return "".join(Serde.to_json(event) + "\n" for event in events)


def send(events: Iterable[RunEvent]) -> None:
    """Through the transport that the client's own settings choose."""
    try:
        client = OpenLineageClient()
        if client.transport.kind == "noop" or (client.transport.kind == "console" and not client.config.transport):
            raise UsageError("No OpenLineage transport is on. Set OPENLINEAGE_URL, or write an openlineage.yml.")
        for event in events:
            client.emit(event)
        if not client.close():
            raise InferledgerError("Not all OpenLineage events were delivered. Try again.")
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise InferledgerError(
            f"The events can't be sent ({redact(str(error)):.300}). Check OPENLINEAGE_URL or openlineage.yml."
        ) from error


def _split(location: str) -> _Name:
    """As OpenLineage names datasets: the scheme and host, then the path."""
    url = urlsplit(location)
    if "://" not in location or url.scheme == "file":
        return "file", str(Path(url.path if url.scheme == "file" else location).absolute())
    if url.scheme == "az" and (account := os.environ.get("AZURE_STORAGE_ACCOUNT_NAME")):
        azure = ABFSS(url.netloc, account, url.path.strip("/"))
        return azure.get_namespace(), azure.get_name()
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}", url.path.strip("/")


def _repository(release: Release, round_name: str) -> _Name:
    entry = publishable(release.manifest.parts[round_name])
    location = entry.web_url or entry.location or ""
    return _split(location) if "://" in location else ("git", location or entry.repository or round_name)


def _table(release: Release, table: str) -> _Name:
    """The path or object key of its file, which is the name that a job that reads it reports."""
    return _in_dataset(release, release.key(f"{table}.parquet"))


def _in_dataset(release: Release, key: str) -> _Name:
    return _split(f"{release.dataset.store.location.rstrip('/')}/{key}")


def _origin(release: Release, edge: Edge) -> _Name:
    if edge.round:
        return _repository(release, edge.round)
    return _table(release, edge.table) if edge.table else _CATALOG


def _output(release: Release, table: str, lineage: dict[str, list[Edge]], producer: str) -> OutputDataset:
    declared, file = ALL_TABLES.get(table), release.manifest.files[f"{table}.parquet"]
    described = {column.name: column.description for column in declared.columns} if declared else {}
    fields = [
        schema_dataset.SchemaDatasetFacetFields(name, str(dtype).lower(), described.get(name))
        for name, dtype in release.scan_stored(table).collect_schema().items()
    ]
    description = ("Synthetic data. " if release.manifest.synthetic else "") + (
        declared.description if declared else ""
    )
    over_all_releases = symlinks_dataset.Identifier(*_in_dataset(release, table), type="TABLE")
    facets: dict[str, Any] = {
        "symlinks": symlinks_dataset.SymlinksDatasetFacet([over_all_releases], producer=producer),
        "schema": schema_dataset.SchemaDatasetFacet(fields, producer=producer),
        "version": dataset_version_dataset.DatasetVersionDatasetFacet(release.id, producer=producer),
        "documentation": documentation_dataset.DocumentationDatasetFacet(description, producer=producer),
    }
    if traced := {f.name: _inputs(release, lineage[f.name]) for f in fields if lineage.get(f.name)}:
        facets["columnLineage"] = columns.ColumnLineageDatasetFacet(traced, producer=producer)
    statistics = output_statistics_output_dataset.OutputStatisticsOutputDatasetFacet(
        file.rows, file.size_bytes, producer=producer
    )
    return OutputDataset(*_table(release, table), facets=facets, outputFacets={"outputStatistics": statistics})


def _inputs(release: Release, edges: list[Edge]) -> columns.Fields:
    steps: dict[tuple[str, str, str], list[columns.Transformation]] = defaultdict(list)
    for edge in edges:
        if edge.is_context:
            step = columns.Transformation("INDIRECT", "CONDITIONAL")
        else:
            step = columns.Transformation("DIRECT", "IDENTITY" if edge.is_copy else "TRANSFORMATION", edge.formula)
        if step not in (known := steps[*_origin(release, edge), edge.field]):
            known.append(step)
    return columns.Fields([columns.InputField(*name, transformations=each) for name, each in steps.items()])
