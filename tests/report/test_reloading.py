"""Whatever a reader chooses in a view is in its address. The views and their controls are found, and not listed."""

import re
from collections import defaultdict
from urllib.parse import parse_qs

import pytest

import inferledger
from inferledger.report.script import WEB
from support.browsers import Chromium
from support.curve_market import market_files, with_curves
from support.histories import releases
from support.releases import republish

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report")]

CANDIDATES_PER_VIEW = 4
# In the order of use. A list may draw its view anew, which would hide what an earlier control failed to note.
# The boxes in a table's rows are prices, which stay out of the address on purpose.
CONTROLS = {
    "buttons": "main button, main summary, #theme, #terms:not([hidden]) summary",
    "boxes": "main input:not([type=checkbox], [type=radio], td *), main textarea",
    "ticks": "main input:is([type=checkbox], [type=radio])",
    "lists": "main select",
}
_USE_NEXT = """async ([selector, used]) => {
    const nameOf = (node) => node.id || `${node.parentNode.closest("[id]")?.id}: ${node.textContent.slice(0, 80)}`;
    const isNew = (node) => !node.disabled && !used.includes(nameOf(node));
    const control = [...document.querySelectorAll(selector)].find(isNew);
    if (!control) return null;
    const name = nameOf(control);
    if (control.matches("select")) {
        control.selectedIndex = (control.selectedIndex + 1) % control.length;
        control.dispatchEvent(new Event("change", { bubbles: true }));
    } else if (control.matches("button, summary, [type=checkbox], [type=radio]")) {
        control.click();
    } else {
        const wordOfARow = document.querySelector("main tbody a")?.textContent.match(/\\p{L}+/u)?.[0];
        control.value = control.inputMode ? "1,250" : (wordOfARow ?? "a");
        for (const event of ["input", "change"]) control.dispatchEvent(new Event(event, { bubbles: true }));
    }
    await new Promise((done) => setTimeout(done, 5));
    return name;
}"""
_ENTRIES = """() => Object.fromEntries([...document.querySelectorAll("main input[id]:not(td *)")].map(
    (box) => [box.id, box.type === "checkbox" ? box.checked : box.value]
))"""
_LOOK = """() => ({
    text: document.querySelector("main").innerText.replaceAll("Copied", "Copy").split("\\n"),
    values: [...document.querySelectorAll("main :is(input, select, textarea)")].map((box) => [box.value, box.checked]),
    open: [...document.querySelectorAll("details")].map((part) => part.open),
    sorted: [...document.querySelectorAll("th")].map((heading) => heading.ariaSort),
    background: getComputedStyle(document.body).backgroundColor,
})"""


def declared_views():
    table = re.search(r"const VIEWS = \{(.*?)\};", WEB.joinpath("main.js").read_text(), re.DOTALL)[1]
    return re.findall(r"^\s*(\w+)", table, re.MULTILINE)


def view_of(address):
    settings = parse_qs(address.partition("#")[2])
    return settings.get("view", ["lane"])[0]


def busiest_addresses(report):
    """For each view that links lead to, the address with the most controls among the first that were met."""
    report.enter("#search", "a")
    waiting, control_counts = ["#view=overview", *report.links("#offers a")], defaultdict(dict)
    report.enter("#search", "")
    while waiting:
        address = waiting.pop(0)
        met = control_counts[view_of(address)]
        if address not in met and len(met) < CANDIDATES_PER_VIEW:
            met[address] = len(report.open(address).texts(", ".join(CONTROLS.values())))
            waiting += report.links("a[href^='#'][href*='=']")
    return {view: max(met, key=met.get) for view, met in control_counts.items()}


@pytest.fixture(scope="module")
def full_dataset(demo_dataset, tmp_path_factory):
    """The demo, with curves and with changes, so that every view has something to show."""
    folder = tmp_path_factory.mktemp("full")
    releases(folder / "changed", 2)
    dataset = with_curves(demo_dataset, folder / "dataset", market_files())
    republish(dataset, changes=inferledger.open(folder / "changed").table("changes"))
    return dataset


@pytest.fixture(scope="module", params=["full", "corpus"])
def explored(request, chromium, page_of):
    report = Chromium(chromium).load(page_of(request.getfixturevalue(f"{request.param}_dataset")))
    addresses = busiest_addresses(report)
    if request.param == "full":
        assert set(addresses) == set(declared_views())
    yield report, addresses
    report.close()


def use_each(report, selector):
    """Uses each control once, and returns their names. None may end on an error page or clear another's entry."""
    view, used = view_of(report.page.url), []
    while True:
        before = report.call(_ENTRIES)
        name = report.call(_USE_NEXT, [selector, used])
        if name is None:
            return used
        used.append(name)
        assert report.wait().texts("h1") != ["Not in this release"], name
        if view_of(report.call("() => location.hash")) != view:
            report.page.go_back()
        after = report.wait().call(_ENTRIES)
        assert [box for box in before if box != name and after.get(box, before[box]) != before[box]] == [], name


@pytest.mark.parametrize("view", declared_views())
def test_a_view_is_the_same_after_back_and_a_reload(explored, view):
    report, addresses = explored
    if view not in addresses:
        pytest.skip(f"This release has nothing for the view {view}.")
    report.open(addresses[view])
    for kind, selector in CONTROLS.items():
        used = use_each(report, selector)
        assert used or kind != "buttons"
        if not used:
            continue
        look = report.call(_LOOK)
        report.open(view="coverage" if view == "glossary" else "glossary").page.go_back()
        assert report.wait().call(_LOOK) == look, f"Back, after the {kind} {used}"
        report.page.reload()
        assert report.wait().call(_LOOK) == look, f"A reload, after the {kind} {used}"
