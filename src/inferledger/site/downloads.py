"""The page of downloads, with the dictionary and the list of releases."""

import json
import re
from importlib.resources import files

import humanize
import jinja2
from markupsafe import Markup, escape

from inferledger.analysis.caveats import NOT_VERIFIED, release_caveats
from inferledger.release.dataset import Release
from inferledger.schema import LEADERBOARD, RESULTS
from inferledger.site.croissant import CROISSANT, croissant, title_of
from inferledger.styles import document_styles
from inferledger.warehouse.layout import WarehouseTable

DOWNLOADS = "downloads.html"


def downloads_page(release: Release, tables: list[WarehouseTable], site_url: str | None) -> bytes:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {"number": "{:,}".format, "size": humanize.naturalsize, "prose": _with_code}
    page = environment.from_string((files("inferledger.site") / DOWNLOADS).read_text(encoding="utf-8")).render(
        title=title_of(release),
        styles=document_styles(),
        release=release,
        tables=sorted(tables, key=lambda table: (table.name != LEADERBOARD.name, table.name != RESULTS.name)),
        history=list(release.history()),
        pruned=release.dataset.retention()[1].pruned,
        caveats=list(release_caveats(release, [])),
        not_verified=NOT_VERIFIED,
        croissant=CROISSANT,
        metadata=json.loads(croissant(release, tables, site_url)),
        site_url=site_url,
    )
    return page.encode()


def _with_code(description: str) -> Markup:
    """Descriptions put names between backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(description))))
