"""How the page of downloads looks."""

import pytest
from playwright.sync_api import sync_playwright

from support.cli import run
from support.programs import program

# A width is rounded to whole pixels, and in print the last column ends at the very edge.
CELLS_OFF_THE_SCREEN = """() => [...document.querySelectorAll("td, pre")]
    .filter((cell) => cell.getBoundingClientRect().left + cell.scrollWidth > innerWidth + 1)
    .map((cell) => cell.textContent)"""
LOOK = """() => ["body", "#bar", ".card", "h1"].map((css) => {
    const { color, backgroundColor, fontFamily, borderRadius } = getComputedStyle(document.querySelector(css));
    return [color, backgroundColor, fontFamily, borderRadius];
})"""


@pytest.mark.slow
def test_it_looks_like_the_explorer_and_fits_a_phone(demo_dataset, tmp_path):
    run("export", "site", "--dataset", demo_dataset, "--out", site := tmp_path / "site")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        explorer, downloads = browser.new_page(), browser.new_page()
        explorer.goto((site / "index.html").as_uri())
        explorer.wait_for_selector(".card")
        downloads.goto((site / "downloads.html").as_uri())
        for scheme in ("light", "dark"):
            explorer.emulate_media(color_scheme=scheme)
            downloads.emulate_media(color_scheme=scheme)
            assert downloads.evaluate(LOOK) == explorer.evaluate(LOOK)
        for width, media in ((320, "screen"), (390, "screen"), (720, "screen"), (700, "print")):
            downloads.set_viewport_size({"width": width, "height": 800})
            downloads.emulate_media(media=media)
            assert downloads.evaluate(CELLS_OFF_THE_SCREEN) == [], width
