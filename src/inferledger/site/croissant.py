"""A release described in Croissant 1.0, the metadata that dataset search engines and ML tools read."""

import json

from inferledger.analysis.caveats import NOT_VERIFIED
from inferledger.release.dataset import Release
from inferledger.warehouse.layout import WarehouseTable

CROISSANT = "croissant.json"
_LICENSE = "https://www.apache.org/licenses/LICENSE-2.0"
"""That of inferledger, and of each results repository that names one."""
_TYPES = {
    "string": "sc:Text",
    "int64": "sc:Integer",
    "float64": "sc:Float",
    "bool": "sc:Boolean",
    "timestamp": "sc:DateTime",
}
_TERMS = ("citeAs", "column", "extract", "field", "fileObject", "key", "recordSet", "source")
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: f"cr:{term}" for term in _TERMS},
}


def title_of(release: Release) -> str:
    return "Synthetic results for a demonstration" if release.manifest.synthetic else "MLPerf Inference results"


def croissant(release: Release, tables: list[WarehouseTable], site_url: str | None) -> bytes:
    """The files are those under the release's id, since their hashes would not hold for ``latest/``."""
    base = f"{site_url}/" if site_url else ""
    origin = (
        "Every submitter and number is made up."
        if release.manifest.synthetic
        else "Public data of MLCommons and the submitters, as tables in which each number leads to its source line."
    )
    dataset = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": "inferledger",
        "description": f"{title_of(release)}. {origin} {NOT_VERIFIED}",
        "url": base or "index.html",
        "creator": {"@type": "sc:Organization", "name": "inferledger"},
        "license": _LICENSE,
        "version": f"{release.manifest.sequence}.0.0",
        "identifier": release.id,
        "datePublished": release.published_at.date().isoformat(),
        "citeAs": f"{title_of(release)}, inferledger release {release.id}.",
        "distribution": [_file(release, f"{table.name}.parquet", base) for table in tables],
        "recordSet": [_record_set(table) for table in tables],
    }
    return json.dumps(dataset, indent=2).encode() + b"\n"


def _file(release: Release, name: str, base: str) -> dict[str, object]:
    entry = release.manifest.files[name]
    return {
        "@type": "cr:FileObject",
        "@id": name,
        "name": name,
        "contentUrl": base + release.key(name),
        "contentSize": f"{entry.size_bytes} B",
        "encodingFormat": "application/x-parquet",
        "sha256": entry.sha256,
    }


def _record_set(table: WarehouseTable) -> dict[str, object]:
    fields = [
        {
            "@type": "cr:Field",
            "@id": f"{table.name}/{field.name}",
            "name": field.name,
            "description": field.description,
            "dataType": _TYPES[field.type],
            "source": {"fileObject": {"@id": f"{table.name}.parquet"}, "extract": {"column": field.name}},
        }
        for field in table.fields
    ]
    return {
        "@type": "cr:RecordSet",
        "@id": table.name,
        "name": table.name,
        "description": table.description,
        "key": [{"@id": f"{table.name}/{name}"} for name in table.key],
        "field": fields,
    }
