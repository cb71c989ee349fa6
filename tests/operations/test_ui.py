import re

import dagster as dg
import pytest

from support.dagster_home import WORKSPACE, finished_runs, machine
from support.processes import free_port, is_listening
from support.programs import program
from support.trees import small_round

pytest.importorskip("dagster_webserver")
playwright = pytest.importorskip("playwright.sync_api")


@pytest.fixture
def page():
    # Not `page.route`, which would hold every request while the test waits outside Playwright.
    options = {
        "executable_path": program("chromium"),
        "args": ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    }
    with playwright.sync_playwright() as driver, driver.chromium.launch(**options) as browser:
        page = browser.new_page(viewport={"width": 1600, "height": 1000})
        page.set_default_timeout(180_000)
        yield page


def test_a_round_is_materialised_from_the_ui_on_a_fresh_instance(page, upstream, dataset, tmp_path):
    commit, port = upstream.push("v6.0", small_round()), free_port()
    site = f"http://127.0.0.1:{port}"
    dev = machine(tmp_path / "dev", ["dagster", "dev", "-w", WORKSPACE, "-h", "127.0.0.1", "-p", port])
    with dg.DagsterInstance.from_config(dev.environment["DAGSTER_HOME"]) as instance, dev:
        dev.wait_for(lambda: is_listening(port) and instance.get_dynamic_partitions("round"), "serving")
        page.goto(f"{site}/locations/inferledger/jobs/build_and_publish")
        page.get_by_role("button", name="Materialize all").click()
        page.get_by_text("Select a partition").click()
        page.get_by_placeholder("Filter partitions").fill("v6.0")
        page.get_by_text("v6.0", exact=True).first.click()
        page.get_by_text("Launch runs to materialize").click()
        assert not upstream.requests
        page.get_by_role("button", name="Launch 1 run").click()
        (run,) = finished_runs(dev, instance, 1)
        assert run.is_success, dev.output()[-6000:]
        assert dataset.latest().manifest.rounds["v6.0"].commit == commit

        page.goto(f"{site}/assets/results?view=partitions&partition=v6.0")
        page.get_by_text(commit).wait_for()
        page.get_by_role("row", name="dagster/partition_row_count 2").wait_for()
        page.get_by_text("Show tags").click()
        version = instance.get_latest_materialization_event(dg.AssetKey("results")).asset_materialization.tags
        page.get_by_text(version["dagster/data_version"]).first.wait_for()

        page.get_by_role("tab", name="Checks").click()
        page.get_by_text("per_accelerator_adds_up").first.wait_for()
        page.get_by_text(re.compile("^Succeeded$")).first.wait_for()
