import pytest
from playwright.sync_api import sync_playwright

from inferledger.report import write_report
from support.programs import program


class Report:
    """A report in the browser."""

    def __init__(self, page, url):
        self.page, self.url = page, url
        self.requests, self.problems = [], []
        page.set_default_timeout(120_000)
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on("console", lambda message: message.type == "error" and self.problems.append(message.text))

    def wait(self):
        self.page.wait_for_selector("main[aria-busy=false]")

    def pick(self, **choices):
        for name, value in choices.items():
            if self.page.input_value(f"#{name}") != value:
                self.page.select_option(f"#{name}", value)
                self.wait()

    def text(self, selector):
        return self.page.locator(selector).text_content()

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def drawn(self, chart, axis):
        return self.page.evaluate(f"find('#{chart} .chart').data.flatMap(trace => trace.{axis})")

    def hover(self, chart, index=0):
        point = self.page.locator(f"#{chart} .point").nth(index)
        point.scroll_into_view_if_needed()
        box = point.bounding_box()
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        self.page.wait_for_selector(f"#{chart} .hovertext")

    def click(self, chart, index=0):
        self.hover(chart, index)
        self.page.mouse.down()
        self.page.mouse.up()
        self.page.wait_for_selector("#source[open]")


@pytest.fixture(scope="module")
def browser():
    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, timeout=300_000)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a release's report, offline. It must ask for nothing but itself, and log no error."""
    reports = []

    def show(release, address="", width=1280, **options):
        write_report(release, path := tmp_path / f"{len(reports)}.html")
        page = browser.new_page(viewport={"width": width, "height": 900}, offline=True, **options)
        reports.append(report := Report(page, path.as_uri()))
        page.goto(report.url + address)
        report.wait()
        return report

    yield show
    for report in reports:
        report.page.close()
        assert report.problems == []
        assert {url.partition("#")[0] for url in report.requests if not url.startswith("data:")} == {report.url}
