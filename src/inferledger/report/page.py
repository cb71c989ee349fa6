"""Putting the page together. Everything is inlined, and its policy lets the browser fetch nothing."""

import base64
import gzip
import hashlib
from importlib.resources import files
from pathlib import Path

import jinja2
import msgspec

from inferledger.analysis.caveats import NOT_VERIFIED, release_caveats
from inferledger.release.dataset import Release
from inferledger.release.declared import declared
from inferledger.report.lanes import lane_data
from inferledger.report.overview import overview
from inferledger.storage.output import write_output

_SCRIPTS = ("text.js", "source.js", "charts.js", "lane.js", "picker.js")


def write_report(release: Release, out: Path) -> None:
    """The same release gives the same bytes."""
    plotly = (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
    results = declared(release, "results")
    scripts = [_inline(plotly), _inline("\n".join(['"use strict";', *map(_asset, _SCRIPTS)]))]
    data = gzip.compress(msgspec.json.encode(lane_data(release, results)), compresslevel=6, mtime=0)
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["number"] = "{:,}".format
    page = environment.from_string(_asset("page.html")).render(
        manifest=release.manifest,
        caveats=list(release_caveats(release, release.manifest.rounds)),
        not_verified=NOT_VERIFIED,
        style=_asset("page.css"),
        scripts=scripts,
        script_hashes=[base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts],
        data=base64.b64encode(data).decode(),
        **overview(release, results),
    )
    write_output(out, page.encode())


def _asset(name: str) -> str:
    return (files("inferledger.report") / "web" / name).read_text(encoding="utf-8")


def _inline(script: str) -> str:
    """As the browser will read it, since the policy holds its hash."""
    return script.replace("\r\n", "\n").replace("</script", "<\\/script")
