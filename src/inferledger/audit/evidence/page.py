"""A pack's page. It is made from the pack's rows alone, so ``verify`` can make it again.

The page of a pack of an earlier format must come out byte for byte as that format had it.
"""

from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
import polars as pl

from inferledger.audit.evidence import claim, qualifiers
from inferledger.audit.evidence.archive import source_member
from inferledger.audit.evidence.pack import Contents
from inferledger.audit.evidence.plan import check_plan
from inferledger.audit.evidence.ratios import Ratio, lane_ratios
from inferledger.audit.lineage.trace import NO_FIGURES, shown, traced_values
from inferledger.audit.verification.published import Published, rows_of
from inferledger.build.versions import catalog_version, code_version
from inferledger.catalog.round_history import rule_changes
from inferledger.curate.caveats import with_caveats
from inferledger.curate.links import permalink
from inferledger.curate.parsed_round import Origin
from inferledger.derived.lanes import model_and_tier
from inferledger.release.manifest import RoundEntry, sha256
from inferledger.schema import RESULTS, SYSTEMS, label_of
from inferledger.schema.frames import Tables
from inferledger.styles import document_styles

Section = dict[str, Any]

_HERE = Path(__file__).parent
_EARLIER_TEMPLATES = {1: "page_format_1.html", 2: "page_format_2.html"}
_SEVERITIES = {"error": 0, "warning": 1, "info": 2}
_UNITS = {column.name: column.unit for column in (*RESULTS.columns, *SYSTEMS.columns)}
_NOT_COMPARED_IN_FORMAT_2 = ("Accuracy target", "Latency", "Generation length", "Public id", "Started", "Target load")


def page_version() -> str:
    """Changes whenever the same rows could give another page."""
    own = sorted([*_HERE.glob("*.py"), *_HERE.glob("*.html")])
    used = ("audit/verification/published", "audit/lineage/trace", "analysis/contrast", "analysis/qualifiers")
    files = [*own, *(_HERE.parents[1] / f"{name}.py" for name in used)]
    versions = code_version() + catalog_version() + document_styles()
    return sha256(versions.encode() + b"".join(map(Path.read_bytes, files)))[:16]


def results_with_caveats(published: Published) -> pl.DataFrame:
    """A release from before ``caveats`` has its doubts only in ``findings``."""
    results = published.tables["results"]
    if "caveats" in published.absent_columns["results"]:
        return with_caveats(results, published.tables["findings"])
    return results


def render_page(published: Published, contents: Contents, styles: str) -> bytes:
    """The pages of formats 1 and 2 have styles of their own."""
    tables = published.tables | {"results": results_with_caveats(published)}
    sections = {name: _section(published, contents, rows_of(tables, [name])) for name in contents.result_ids}
    ratios = lane_ratios(tables["results"], tables["systems"], contents.result_ids)
    template = _template(_EARLIER_TEMPLATES.get(contents.pack_format, "page.html"))
    return template.render(
        manifest=published.manifest,
        styles=styles,
        sections=list(sections.values()),
        ratios=[_ratio_section(ratio, sections, contents.pack_format) for ratio in ratios],
        label_of=label_of,
        lanes=tables["results"]["lane_id"].n_unique(),
        copy_of=lambda round_name, path: quote(source_member(round_name, path)),
        unverified=qualifiers.UNVERIFIED,
    ).encode()


def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["shown"] = partial(shown, digits=9)
    environment.tests["web_address"] = lambda url: bool(url) and url.startswith(("https://", "http://"))
    return environment.get_template(name)


def _section(published: Published, contents: Contents, tables: Tables) -> Section:
    """``tables`` hold one result."""
    result, system = tables["results"].row(0, named=True), tables["systems"].row(0, named=True)
    entry, files = published.manifest.rounds[result["round"]], tables["source_files"].to_dicts()
    values = traced_values(result, tables["lineage"].to_dicts(), files, None)
    figures = [value for value in values if value.column_name not in NO_FIGURES]
    retrieved = contents.retrieved.get(result["round"], "an unknown day")
    worst_first = pl.col("severity").replace_strict(_SEVERITIES, default=0)
    subject = result["benchmark"] if contents.pack_format == 1 else claim.what_ran(result)
    was_read = "configuration_match" not in published.absent_columns["results"]
    return {
        "result": result,
        "entry": entry,
        "headline": claim.headline(result, subject),
        "cautions": claim.cautions(result),
        "qualifiers": qualifiers.of_score(result, tables["accuracy"].to_dicts()),
        "plan": check_plan(contents.plan, result, system),
        "findings": tables["findings"].sort(worst_first, "code", "finding_id").to_dicts(),
        "compliance": tables["compliance"].to_dicts(),
        "score": figures[0],
        "read": [value for value in figures[1:] if value.column_name not in claim.DERIVED_COLUMNS],
        "derived": [value for value in figures if value.column_name in claim.DERIVED_COLUMNS],
        "files": files,
        "footnote": claim.footnote(result, subject, entry, retrieved, synthetic=published.manifest.synthetic),
        "number": contents.result_ids.index(result["result_id"]) + 1,
        "model": model_and_tier(result),
        "further_cautions": claim.further_cautions(result),
        "run": qualifiers.of_run(result, configurations_were_read=was_read) if _has_whole_record(published) else {},
        "configuration": qualifiers.of_configuration(result) if was_read else {},
        "links": _links(result, entry),
        "hardware": qualifiers.of_hardware(system) if _has_whole_record(published) else {},
    }


def _links(result: qualifiers.Row, entry: RoundEntry) -> list[tuple[str, str, str | None]]:
    """The label, path and address of each thing that it takes to repeat the run."""
    origin = Origin(result["round"], entry.repository or "", entry.commit, entry.web_url)
    paths = {label_of(column): result[column] for column in ("instructions_path", "configuration_path", "code_path")}
    return [(label, path, permalink(origin, path)) for label, path in paths.items() if path]


def _has_whole_record(published: Published) -> bool:
    """An older release's nulls would read as "not stated", though its files were never asked."""
    return "engine" not in published.absent_columns["results"]


def _ratio_section(ratio: Ratio, sections: dict[str, Section], pack_format: int) -> Section:
    a, b = sections[ratio.a_result_id], sections[ratio.b_result_id]
    differences = _differences_of_format_2(a, b) if pack_format == 2 else _differences(ratio)
    later_rules = tuple(rule.change for rule in rule_changes() if rule.first_pack_format > pack_format)
    notes = [note for note in ratio.notes if not note.endswith(later_rules)]
    return {"a": a, "b": b, "figures": ratio.figures, "notes": notes, "differences": differences}


def _differences(ratio: Ratio) -> dict[str, list[str]]:
    return {
        label_of(name): [qualifiers.stated(value, _UNITS.get(name)) for value in values.values()]
        for name, values in ratio.differences.items()
    }


def _differences_of_format_2(a: Section, b: Section) -> dict[str, list[str]]:
    """That format compared the words of the two claims."""
    of_a, of_b = (section["qualifiers"] | section["run"] | section["hardware"] for section in (a, b))
    compared = [name for name in of_a if name not in _NOT_COMPARED_IN_FORMAT_2]
    return {name: [of_a[name], of_b[name]] for name in compared if of_a[name] != of_b[name]}
