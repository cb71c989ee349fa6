"""An operator's day, in a real browser against a real daemon."""

import json
import os
import re
import signal
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import dagster as dg
import pytest

from inferledger.warehouse.load import loaded_release
from support.dagster_home import WORKSPACE, finished_runs, machine
from support.processes import free_port, is_listening
from support.programs import program
from support.trees import SERVER, SYSTEM, small_round

pytest.importorskip("dagster_webserver")
playwright = pytest.importorskip("playwright.sync_api")
pytestmark = pytest.mark.slow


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


@pytest.fixture
def alerts(monkeypatch):
    posts = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("INFERLEDGER_WEBHOOK", f"http://127.0.0.1:{server.server_port}/")
        yield posts
        server.shutdown()


def test_an_operator_is_shown_the_truth(page, upstream, dataset, alerts, tmp_path, monkeypatch):
    warehouse = tmp_path / "warehouse.duckdb"
    monkeypatch.setenv("INFERLEDGER_WAREHOUSE", f"duckdb:///{warehouse}")
    monkeypatch.setenv("INFERLEDGER_ROUND", "v4.1 v5.1 v6.0")
    monkeypatch.setenv("INFERLEDGER_POLL_SECONDS", "10")
    monkeypatch.setenv("INFERLEDGER_RETRY_SECONDS", "3600")
    upstream.push("v5.1", small_round(50))
    good, port = upstream.push("v6.0", small_round()), free_port()
    site = f"http://127.0.0.1:{port}"
    dev = machine(tmp_path / "dev", ["dagster", "dev", "-w", WORKSPACE, "-h", "127.0.0.1", "-p", port])
    with dg.DagsterInstance.from_config(dev.environment["DAGSTER_HOME"]) as instance, dev:
        dev.wait_for(lambda: is_listening(port) and instance.get_dynamic_partitions("round"), "serving")

        # Lineage, Materialize all, while the source lacks v4.1.
        page.goto(f"{site}/asset-groups")
        page.get_by_role("button", name="Materialize all").click()
        page.get_by_role("dialog").get_by_role("button", name="All", exact=True).click()
        assert not upstream.requests
        page.get_by_role("button", name="Launch backfill").click()
        *building, publishing = finished_runs(dev, instance, 5)  # Endpoints, which is off, has a run too.
        assert [run.tags["dagster/partition"] for run in building if not run.is_success] == ["v4.1"]
        assert (publishing.job_name, publishing.is_success) == ("publish_release", True)
        assert set(dataset.latest().table("results")["round"]) == {"v5.1", "v6.0"}
        assert loaded_release(f"duckdb:///{warehouse}") == dataset.latest().id
        page.goto(f"{site}/assets/published_round?view=events")
        page.get_by_text("v4.1").first.click()
        page.get_by_role("row", name=re.compile("reason There is no repository")).wait_for()
        page.goto(f"{site}/assets/release")
        page.get_by_role("row", name=re.compile(r"failures.*inference_results_v4\.1")).wait_for()
        page.goto(f"{site}/assets/results?view=partitions&partition=v6.0")
        page.get_by_text(good).wait_for()
        page.get_by_role("row", name="dagster/partition_row_count 2").wait_for()
        page.get_by_role("tab", name="Checks").click()
        page.get_by_text("values_in_range").first.click()
        page.get_by_role("row", name=re.compile("^expect_column_values_to_be_between score above 0")).wait_for()
        page.get_by_role("tab", name="Partitions").last.click()
        page.get_by_text("Passed (2)").wait_for()

        # The sensor is switched on, and finds a correction to v5.1 and a v6.0 that has lost half its results.
        correction = upstream.push("v5.1", {SYSTEM: small_round()[SYSTEM].replace("Acme 8x", "Better 8x")})
        upstream.push("v6.0", {path: None for path in small_round() if path.startswith(SERVER)})
        page.goto(f"{site}/locations/inferledger/sensors/upstream_changes")
        page.locator("label:has(input[type=checkbox])").first.click()
        # The runs race. v5.1's release records v6.0's failure if that came first, and otherwise an eighth run does.
        dev.wait_for(lambda: dataset.latest().manifest.rounds["v6.0"].status == "failed", "a release with the failure")
        finished_runs(dev, instance, 7)
        assert [entry.commit for entry in dataset.latest().manifest.rounds.values()] == [correction, good]
        page.get_by_text(re.compile(r"v5\.1 is current.*v6\.0 is failed: .*would shrink")).first.wait_for()
        page.goto(f"{site}/assets/published_round?view=partitions&partition=v6.0")
        page.get_by_text("failed, and did not materialize").first.wait_for()
        page.goto(f"{site}/assets/published_round?view=events&partition=v6.0")
        page.get_by_text("v6.0").first.click()
        for text in ("would shrink from 2 results to 1", good):
            page.get_by_text(text).first.wait_for()
        page.goto(f"{site}/assets/release")
        page.get_by_role("row", name=re.compile(r"failures.*v6\.0.*would shrink")).wait_for()
        page.get_by_role("row", name=re.compile("^rebuilt")).wait_for()
        dev.wait_for(lambda: len(alerts) >= 2, "two alerts")
        assert [alert["round"] for alert in alerts] == ["v4.1", "v6.0"]

        # The warehouse is deleted, and the run that is to load it again loses its process.
        runs_before = len(finished_runs(dev, instance, 7))
        warehouse.unlink()
        started = dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED])
        (run,) = dev.wait_for(lambda: instance.get_runs(started), "a run for the warehouse")
        (start,) = instance.all_logs(run.run_id, of_type=dg.DagsterEventType.RUN_START)
        os.kill(start.dagster_event.pid, signal.SIGKILL)
        *earlier, last = finished_runs(dev, instance, runs_before + 2)
        assert (earlier[-1].run_id, earlier[-1].is_success, last.is_success) == (run.run_id, False, True)
        assert loaded_release(f"duckdb:///{warehouse}") == dataset.latest().id
