import gzip
import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import jsonschema
import pytest
from referencing import Registry, Resource

import inferledger
from inferledger.schema import TABLES
from support.cli import run

REPOSITORY = ("https://example.invalid", "mirror/inference_results_v6.0")


@pytest.fixture(autouse=True)
def no_client_settings(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("OPENLINEAGE")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def events(dataset):
    return [json.loads(line) for line in run("export", "openlineage").stdout.splitlines()]


def test_one_run_reads_the_commits_and_writes_every_table(dataset, events):
    release, (start, complete) = inferledger.open(dataset), events
    assert (start["eventType"], complete["eventType"], start["run"]) == ("START", "COMPLETE", complete["run"])
    versions = {(d["namespace"], d["name"]): d["facets"]["version"]["datasetVersion"] for d in complete["inputs"]}
    assert versions[REPOSITORY] == release.manifest.rounds["v6.0"].commit
    for output, table in zip(complete["outputs"], TABLES.values(), strict=True):
        assert output["name"] == str(dataset / "releases" / release.id / f"{table.name}.parquet")
        assert output["facets"]["symlinks"]["identifiers"][0]["name"] == str(dataset / table.name)
        assert [field["name"] for field in output["facets"]["schema"]["fields"]] == table.column_names
        assert output["outputFacets"]["outputStatistics"]["rowCount"] == release.table(table.name).height
    assert json.loads(run("export", "openlineage").stdout.splitlines()[1]) == complete
    assert json.loads(run("export", "openlineage", "--release", 1).stdout.splitlines()[0])["run"] != start["run"]


@pytest.mark.parametrize(
    ("location", "namespace", "prefix"),
    [
        ("s3://bucket/mlperf", "s3://bucket", "mlperf/"),
        ("gs://bucket", "gs://bucket", ""),
        ("az://box/a/b", "abfss://box@acme.dfs.core.windows.net", "a/b/"),
    ],
)
def test_a_table_in_a_bucket_is_named_by_its_object_key(dataset, monkeypatch, location, namespace, prefix):
    from inferledger.audit.lineage.openlineage import release_events

    monkeypatch.setenv("AZURE_STORAGE_ACCOUNT_NAME", "acme")
    release = inferledger.open(dataset)
    release.dataset.store.location = location  # Only its name: the files are still read from the disk.
    output = release_events(release, "jobs")[1].outputs[0]
    assert (output.namespace, output.name) == (namespace, f"{prefix}releases/{release.id}/leaderboard.parquet")


def test_column_lineage_leads_to_log_keys_and_to_fields_that_exist(dataset, events):
    datasets = events[1]["inputs"] + events[1]["outputs"]
    declared = {(d["namespace"], d["name"], f["name"]) for d in datasets for f in d["facets"]["schema"]["fields"]}
    edges = {
        (Path(d["name"]).stem, column, (source["namespace"], source["name"], source["field"])): source[
            "transformations"
        ]
        for d in datasets
        for column, inputs in d["facets"].get("columnLineage", {"fields": {}})["fields"].items()
        for source in inputs["inputFields"]
    }
    assert {source for *_, source in edges} <= declared
    results = ("file", str((dataset / "latest" / "results.parquet").resolve()))
    assert edges["results", "score", (*REPOSITORY, "result_tokens_per_second")][0]["subtype"] == "IDENTITY"
    (step,) = edges["results", "tokens_per_second_per_accelerator", (*results, "accelerator_count")]
    assert step["description"] == "tokens_per_second / accelerator_count"
    assert edges["results", "power_watts", (*REPOSITORY, "power_end")][0]["type"] == "INDIRECT"
    assert ("rankings", "lane_id", (*results, "lane_id")) in edges


def having(required, optional=None):
    return {"type": "object", "required": list(required), "properties": required | (optional or {})}


def each(items):
    return {"type": "array", "items": items}


TEXT, COUNT = {"type": "string"}, {"type": "integer"}
URI = {"type": "string", "pattern": r"^[a-z][a-z0-9+.-]*:[-\w.~:/?#@!$&'()*+,;=%]+$"}
NAMED = {"namespace": TEXT, "name": TEXT}
INPUT_FIELD = having(
    NAMED | {"field": TEXT}, {"transformations": each(having({"type": {"enum": ["DIRECT", "INDIRECT"]}}))}
)
FACETS = {
    "type": "object",
    "additionalProperties": False,
    "patternProperties": {"": having({"_producer": URI, "_schemaURL": URI})},
    "properties": {
        "schema": having({"fields": each(having({"name": TEXT}, {"type": TEXT, "description": TEXT}))}),
        "columnLineage": having({"fields": {"additionalProperties": having({"inputFields": each(INPUT_FIELD)})}}),
        "documentation": having({"description": TEXT}),
        "version": having({"datasetVersion": TEXT}),
        "symlinks": having({"identifiers": each(having(NAMED | {"type": TEXT}))}),
        "outputStatistics": having({"rowCount": COUNT}, {"size": COUNT}),
    },
}
DATASETS = each(having(NAMED, {"facets": FACETS, "outputFacets": FACETS}))
RUN_EVENT = having(
    {
        "eventTime": {"type": "string", "pattern": r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$"},
        "producer": URI,
        "schemaURL": URI,
        "run": having({"runId": {"type": "string", "format": "uuid"}}),
        "job": having(NAMED),
    },
    {"eventType": {"enum": ["START", "COMPLETE"]}, "inputs": DATASETS, "outputs": DATASETS},
)
"""What OpenLineage 2-0-2 and its facets require of the parts that we send, restated: the client ships no schemas."""


def test_events_and_facets_are_valid(events):
    """With INFERLEDGER_TEST_OPENLINEAGE_SPEC set to the `spec` folder of OpenLineage's repository, against that too."""
    restated = jsonschema.Draft202012Validator(RUN_EVENT, format_checker=jsonschema.FormatChecker())
    for event in events:
        restated.validate(event)
        assert not restated.is_valid(event | {"run": {"runId": "no uuid"}})
    if folder := os.environ.get("INFERLEDGER_TEST_OPENLINEAGE_SPEC"):
        check_against_published_schemas(events, folder)


def check_against_published_schemas(events, folder):
    files = [json.loads(path.read_text()) for path in Path(folder).rglob("*.json")]
    registry = Registry().with_resources((f["$id"], Resource.from_contents(f)) for f in files if "$id" in f)

    def validator(url):
        return jsonschema.Draft202012Validator(
            {"$ref": url}, registry=registry, format_checker=jsonschema.FormatChecker()
        )

    for event in events:
        validator(event["schemaURL"]).validate(event)
        assert not validator(event["schemaURL"]).is_valid(event | {"run": {"runId": "no uuid"}})
        for dataset in event["inputs"] + event["outputs"]:
            for facet in (dataset["facets"] | dataset.get("outputFacets", {})).values():
                validator(facet["_schemaURL"]).validate(facet)


def test_the_client_sends_them_only_where_it_is_told_to(events, monkeypatch):
    assert "OPENLINEAGE_URL" in run("export", "openlineage", "--send", code=2).stderr
    received, status = [], [201]

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            received.append(json.loads(gzip.decompress(body) if self.headers["Content-Encoding"] else body))
            self.send_response(status[0])
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(os, "environ", os.environ.copy())  # The client writes to it.
        os.environ["OPENLINEAGE_URL"] = f"http://user:s3cret@127.0.0.1:{server.server_port}"
        try:
            run("export", "openlineage", "--send")
            assert [(e["eventType"], e["outputs"]) for e in received] == [
                (e["eventType"], e["outputs"]) for e in events
            ]
            status[0] = 403
            refusal = run("export", "openlineage", "--send", code=1).stderr
        finally:
            server.shutdown()
    assert "403" in refusal
    assert "s3cret" not in refusal


def test_a_missing_extra_is_named(dataset, monkeypatch):
    monkeypatch.setitem(sys.modules, "openlineage.client", None)
    monkeypatch.delitem(sys.modules, "inferledger.audit.lineage.openlineage", raising=False)
    assert "inferledger[openlineage]" in run("export", "openlineage", code=1).stderr
