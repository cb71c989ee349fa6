"""Reading a dataset from a web server."""

import base64
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import inferledger
from inferledger.errors import DamagedReleaseError, DatasetError, PrunedReleaseError
from support.cli import run
from support.datasets import contents, history, publish_round, rates


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.server.admits(self):
            super().do_GET()
        else:
            super().send_error(self.server.refusal)

    def send_error(self, code, *details):
        super().send_error(self.server.missing if code == 404 else code, *details)

    def log_message(self, *_):
        """Keep the tests' output quiet."""


@pytest.fixture
def folder(tmp_path):
    for rate in (100, 200):
        publish_round(tmp_path / "data", "v6.0", rate)
    return tmp_path / "data"


@pytest.fixture
def web(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder.parent)) as server:
        server.admits, server.refusal, server.missing = lambda request: True, 401, 404
        server.url = f"http://127.0.0.1:{server.server_port}/data"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_it_reads_as_the_folder_does(web, folder):
    web.admits = lambda request: "//" not in request.path
    assert (rates(web.url), rates(web.url + "/", "1")) == ({"v6.0": 200}, {"v6.0": 100})
    assert run("releases", "--dataset", web.url).stdout == run("releases", "--dataset", folder).stdout


@pytest.mark.parametrize("missing", [404, 403])
def test_pruning_shows_however_the_server_says_absent(web, folder, missing):
    web.missing = missing
    assert not inferledger.open(web.url, "1").is_pruned
    run("releases", "prune", "--keep", 1, "--dataset", folder)
    with pytest.raises(PrunedReleaseError):
        rates(web.url, "1")


def test_access_that_lapses_is_not_taken_for_damage(web):
    release = inferledger.open(web.url)
    web.admits, web.refusal = lambda request: False, 403
    with pytest.raises(DatasetError, match="403 Forbidden"):
        release.table("results")


def test_a_changed_file_is_not_read(web, folder):
    old, new = (folder / "releases" / name / "results.parquet" for name in history(folder))
    new.write_bytes(old.read_bytes())
    with pytest.raises(DamagedReleaseError, match="hash"):
        rates(web.url)


@pytest.mark.parametrize("kind", ["password", "query"])
def test_credentials_are_sent_and_never_shown(web, kind):
    basic = "Basic " + base64.b64encode(b"me:hunter2/@").decode()
    web.admits = lambda request: request.headers["Authorization"] == basic or request.path.endswith("?sig=hunter2")
    url = web.url.replace("//", "//me:hunter2%2F%40@") if kind == "password" else f"{web.url}?sig=hunter2"
    assert rates(url) == {"v6.0": 200}
    assert "hunter" not in repr(inferledger.open(url))
    refused = run("releases", "--dataset", url.replace("hunter2", "hunter3"), code=1).output
    assert f"Can't read {web.url}: the server answered 401" in refused
    assert "hunter" not in refused


def test_an_address_with_no_dataset_says_so(web):
    assert f"There is no dataset at {web.url}/x" in run("releases", "--dataset", f"{web.url}/x", code=1).stderr


@pytest.mark.parametrize("call", [("pin", "1"), ("prune", "--keep", "1")])
def test_it_cannot_be_changed(web, folder, call):
    before = contents(folder)
    assert "can only be read" in run("releases", *call, "--dataset", web.url, code=2).stderr
    assert contents(folder) == before
