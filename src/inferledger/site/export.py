"""Writing a folder that any static host can serve: the dataset, its report, its downloads and its metadata."""

import json
import re
from pathlib import Path

from inferledger.errors import UsageError
from inferledger.release.dataset import LATEST, RELEASES, RETENTION, Dataset, Release
from inferledger.release.manifest import MANIFEST
from inferledger.report import write_report
from inferledger.site.copying import copy_history, require_earlier_copy
from inferledger.site.croissant import CROISSANT, croissant
from inferledger.site.downloads import DOWNLOADS, downloads_page
from inferledger.site.privacy import require_publishable
from inferledger.storage import LocalStore
from inferledger.urls import redact
from inferledger.warehouse.layout import stored_layouts
from inferledger.watch.hold import SIGHTINGS

FRONT_PAGE = "index.html"
_NEWEST = "latest"
_MARK = ".inferledger-site"
_NAMES = (FRONT_PAGE, DOWNLOADS, CROISSANT, SIGHTINGS, LATEST, _NEWEST, RELEASES, RETENTION)


def write_site(
    release: Release,
    out: Path,
    url: str | None = None,
    *,
    include_unofficial: bool = False,
    include_local_paths: bool = False,
) -> None:
    """``url`` is where the folder will be served. An earlier site there is brought up to date; other files stay."""
    site_url = _public_address(url) if url else None
    store = LocalStore(out.expanduser())
    if not store.exists(_MARK) and (taken := [name for name in _NAMES if store.exists(name)]):
        raise UsageError(f"{out} has {taken[0]}, and is no site of inferledger's. Choose an empty folder.")
    site = Dataset(store)
    require_earlier_copy(site, release)
    files = {name: release.read(name) for name in release.manifest.files} | {MANIFEST: release.manifest_bytes}
    require_publishable(release, include_unofficial=include_unofficial, include_local_paths=include_local_paths)
    tables = stored_layouts(release)
    earlier = site.latest()

    store.write(_MARK, b"")
    store.write(".nojekyll", b"")
    copy_history(release, store, allow_gaps=True)
    # Copies, since static hosts follow no links.
    for name, data in files.items():
        store.write(f"{_NEWEST}/{name}", data)
    for name in earlier.manifest.files.keys() - files.keys() if earlier else ():
        store.delete(f"{_NEWEST}/{name}")
    metadata = croissant(release, tables, site_url)
    store.write(CROISSANT, metadata)
    store.write(DOWNLOADS, downloads_page(release, tables, site_url))
    write_report(release, store.path(FRONT_PAGE), downloads=DOWNLOADS, metadata=json.loads(metadata))


def _public_address(url: str) -> str:
    address = url.strip().rstrip("/")
    if not re.fullmatch(r"https?://[^\s/#'\"][^\s#'\"]*", address) or redact(address) != address:
        raise UsageError("--url takes the site's public address, such as https://example.org/mlperf, with no password.")
    return address
