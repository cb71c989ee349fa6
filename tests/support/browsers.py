"""Reading the report in Chromium or Firefox."""

import socket
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlencode

import pytest

from support.programs import program

_SHOWN = """async () => {
    const main = () => document.querySelector("main");
    const isShown = () => main()?.dataset.address === location.hash && main().ariaBusy === "false";
    const deadline = Date.now() + 120_000;
    while (!isShown() && !main()?.querySelector(".failure")) {
        if (Date.now() > deadline) return "The view never appeared. The page's script may not parse.";
        await new Promise((done) => setTimeout(done, 5));
    }
    return main().querySelector(".failure")?.textContent ?? null;
}"""
_ROWS = """(selector) => {
    const showAll = () => document.querySelector(`${selector} .more button`);
    while (showAll()) showAll().click();
    return [...document.querySelectorAll(`${selector} tbody tr`)].map((row) => ({
        text: row.textContent,
        figures: [...row.querySelectorAll("a.figure")].map((link) => [link.getAttribute("href"), link.textContent]),
        cells: Object.fromEntries([...row.cells].map((cell) => [cell.dataset.column, cell.firstChild?.textContent])),
    }));
}"""


class Reader:
    """What both browsers can do. A subclass has `load(url)` and `call(function, argument)`."""

    url = None

    def open(self, address="", **settings):
        given = {name: value for name, value in settings.items() if value is not None}
        self.call("(address) => { location.hash = address; }", address or f"#{urlencode(given)}")
        return self.wait()

    def wait(self):
        assert self.call(_SHOWN) is None
        return self

    def texts(self, selector):
        return self.call("(css) => [...document.querySelectorAll(css)].map((node) => node.textContent)", selector)

    def text(self, selector):
        (only,) = self.texts(selector)
        return only

    def links(self, selector):
        return self.call("(css) => [...document.querySelectorAll(css)].map((a) => a.getAttribute('href'))", selector)

    def figures(self, selector):
        """The figures that link to a source, as (result_id, column, text)."""
        links = f"{selector} a.figure"
        return [_figure(*pair) for pair in zip(self.links(links), self.texts(links), strict=True)]

    def rows(self, selector):
        """A table's rows, all shown. Each has its `text`, its `figures`, and the first text in each of its `cells`."""
        return [row | {"figures": [_figure(*pair) for pair in row["figures"]]} for row in self.call(_ROWS, selector)]

    def enter(self, selector, text):
        script = """([css, text]) => {
            document.querySelector(css).value = text;
            document.querySelector(css).dispatchEvent(new Event("input"));
        }"""
        self.call(script, [selector, text])


def _figure(href, text):
    settings = dict(parse_qsl(href.removeprefix("#")))
    return settings["id"], settings["column"], text


def shown_as(text):
    """Equal to any number that rounds to this text."""
    digits = text.rstrip("\N{MULTIPLICATION SIGN}%").replace(",", "").replace("\N{MINUS SIGN}", "-")
    decimals = len(digits.partition(".")[2])
    return pytest.approx(float(digits), abs=0.5001 * 10**-decimals)


class Chromium(Reader):
    """Offline. `close` checks that the page asked for nothing but itself, and logged no error."""

    def __init__(self, browser, width=1280, **options):
        self.page = browser.new_page(viewport={"width": width, "height": 900}, offline=True, **options)
        self.requests, self.problems = [], []
        self.page.set_default_timeout(60_000)
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("console", lambda message: message.type == "error" and self.problems.append(message.text))

    def load(self, url):
        self.url = url.partition("#")[0]
        self.page.goto(url)
        return self.wait()

    def call(self, function, argument=None):
        return self.page.evaluate(function, argument)

    def close(self):
        self.page.close()
        assert self.problems == []
        assert {url.partition("#")[0] for url in self.requests if not url.startswith(("data:", "blob:"))} == {self.url}


class Firefox(Reader):
    """Through Marionette, since Playwright drives only its own build of Firefox."""

    def __init__(self, driver):
        self.driver = driver

    def load(self, url):
        self.url = url.partition("#")[0]
        self.driver.navigate(url)
        return self.wait()

    def call(self, function, argument=None):
        return self.driver.execute_script(f"return ({function})(arguments[0]);", [argument], sandbox=None)

    def close(self):
        self.driver.navigate("about:blank")


@contextmanager
def running_firefox(folder):
    from marionette_driver.marionette import Marionette

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = {"prefs": {"network.dns.disabled": True}, "app_args": ["--offline"], "gecko_log": str(folder / "log")}
    driver = Marionette(bin=program("firefox-esr"), headless=True, port=port, workspace=str(folder), **options)
    try:
        driver.start_session()
        driver.set_window_rect(width=1280, height=900)
        yield driver
    finally:
        driver.quit(in_app=False, clean=True)
        driver.cleanup()
