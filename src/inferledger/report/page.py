"""Putting the page together. Everything is inlined, and its policy lets the browser fetch nothing."""

import base64
import hashlib
from collections.abc import Iterator
from pathlib import Path

import jinja2

from inferledger.analysis.caveats import NOT_VERIFIED, release_caveats
from inferledger.release.dataset import Release
from inferledger.report.blocks import Block, packed
from inferledger.report.core import core_block, numbered_results, numbered_systems
from inferledger.report.curves import curve_blocks
from inferledger.report.details import result_blocks, system_blocks
from inferledger.report.duels import versus_block
from inferledger.report.footnotes import footnotes_block
from inferledger.report.release_facts import changes_block, checks_block, findings_block
from inferledger.report.round_news import news_blocks
from inferledger.report.script import WEB, joined_script, joined_styles
from inferledger.report.sizing import sizing_block
from inferledger.report.trends import trends_block
from inferledger.storage.output import write_output


def write_report(release: Release, out: Path, *, downloads: str | None = None, metadata: object = None) -> None:
    """The same release gives the same bytes. ``downloads`` is the address of a page for the header to link to.

    ``metadata`` is JSON-LD, which search engines index only where a page embeds it.
    """
    script = joined_script()
    never_built = [name for name, entry in release.manifest.rounds.items() if not entry.results]
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    page = environment.from_string((WEB / "page.html").read_text(encoding="utf-8")).render(
        manifest=release.manifest,
        caveats=list(release_caveats(release, [])),
        never_built=never_built,
        not_verified=NOT_VERIFIED,
        downloads=downloads,
        metadata=metadata,
        logo=(WEB / "logo.svg").read_text(encoding="utf-8").strip(),
        style=joined_styles(),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        blocks={name: packed(block) for name, block in _blocks(release)},
    )
    write_output(out, page.encode())


def _blocks(release: Release) -> Iterator[tuple[str, Block]]:
    systems = numbered_systems(release)
    results = numbered_results(release, systems)
    yield "core", core_block(release, results, systems)
    yield "versus", versus_block(release, results)
    yield "sizing", sizing_block(release, results)
    yield "footnotes", footnotes_block(release, results)
    yield "trends", trends_block(release, results)
    yield from news_blocks(release, results)
    yield "checks", checks_block(release)
    yield "findings", findings_block(release, results, systems)
    yield "changes", changes_block(release, results)
    yield from curve_blocks(release)
    yield from system_blocks(release, systems)
    yield from result_blocks(release, results)
