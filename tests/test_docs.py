import re
from pathlib import Path

import pytest
from docs.generate import pages

from inferledger.catalog.findings import finding_kinds

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


def test_generated_pages_are_current():
    assert [path.name for path, text in pages().items() if path.read_text() != text] == [], "run: make docs"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?://|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []


def test_every_documented_finding_code_is_raised_somewhere():
    code = "".join(
        path.read_text() for folder in ("harness", "curate") for path in ROOT.glob(f"src/inferledger/{folder}/**/*.py")
    )
    assert [name for name in finding_kinds() if f'"{name}"' not in code] == []
