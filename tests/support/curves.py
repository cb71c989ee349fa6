"""Curating made-up or real Endpoints files, with no repository."""

from inferledger.curate.curves.layout import find_curve_layout
from inferledger.curate.curves.tables import Branch, curate_curves
from inferledger.curate.parsed_round import Origin
from inferledger.curate.parsing import parse_layout
from inferledger.demo.curves import as_text
from inferledger.sources.interface import Blob, blob_id


def as_bytes(path, content):
    text = as_text(path, content) if isinstance(content, dict) else content
    return text.encode() if isinstance(text, str) else text


def branch(files, name=None):
    """Each file is bytes, text, or a document to write."""
    data = {path: as_bytes(path, content) for path, content in files.items()}
    layout = find_curve_layout(data)
    blobs = {blob_id(each): Blob(blob_id(each), len(each), each, None) for each in data.values()}
    blob_ids = {path: blob_id(data[path]) for path in layout.roles}
    parsed = parse_layout(layout, blob_ids, lambda wanted: [blobs[each] for each in wanted])
    return Branch(name, Origin("endpoints", "endpoints_results", f"commit-{name}", "https://example.invalid/r"), parsed)


def curated(files):
    return curate_curves([branch(files)])


def put(documents, ending, place, value):
    """Set a value, such as ``node_types.0.number_of_nodes``, in each file whose path has that ending."""
    paths = [path for path in documents if path.endswith(ending)]
    assert paths
    for path in paths:
        *outer, last = (int(part) if part.isdigit() else part for part in place.split("."))
        holder = documents[path]
        for part in outer:
            holder = holder[part]
        holder[last] = value
    return documents


def point(tables, users):
    return tables["curve_points"].filter(concurrency=users).row(0, named=True)


def codes(tables):
    """The findings' codes, but for the note that a made-up accelerator is not in the catalog."""
    return set(tables["curve_findings"]["code"]) - {"accelerator_unknown"}
