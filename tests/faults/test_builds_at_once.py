"""Two builds into one dataset. Neither's round is lost."""

import threading
import time

import pytest

from inferledger.build.settings import Settings
from inferledger.release.dataset import Dataset
from inferledger_pipelines.build import build
from support import children
from support.children import PATIENCE, Child
from support.cli import run
from support.datasets import assert_tidy, history, rates

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("children")]


def start_both(site):
    site.push("v5.1", 50)
    return [Child(children.command, *site.call(rounds=[name])) for name in ("v5.1", "v6.0")]


def assert_both_published(site, builds):
    for code, stderr in [child.result() for child in builds]:
        assert code == 0, stderr
    assert rates(site.out) == {"v5.1": 50, "v6.0": 200}
    assert_tidy(site.out)


def test_on_disk(site):
    with Dataset(site.out).store.lock("publish"):
        builds = start_both(site)
        deadline = time.monotonic() + PATIENCE
        while len(list(site.cache.glob("work/artifacts/v*/round_report-*"))) < 2:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        assert len(history(site.out)) == 1
    assert_both_published(site, builds)


def test_in_a_bucket(site, s3):
    def swap_together(request):
        if request == ("PUT", "latest.json") and s3.requests.count(request) <= 2:
            together.wait(PATIENCE)

    together, s3.before, site.out = threading.Barrier(2), swap_together, s3.url()
    assert_both_published(site, start_both(site))
    assert s3.requests.count(("PUT", "latest.json")) == 3


def build_with_a_pause(site, rounds, meanwhile):
    """`meanwhile` runs after the rounds have been checked, before they are published."""
    settings = Settings(site.server.url, dict.fromkeys(rounds), out=str(site.out), cache=site.cache)
    return build(settings, lambda text: text == "publishing" and meanwhile())


def test_the_same_round_twice_makes_one_release(site):
    outcome = build_with_a_pause(site, ["v6.0"], site.build)
    assert (outcome.is_new, outcome.failures, len(history(site.out))) == (False, {}, 2)


def test_a_correction_is_not_undone_by_a_slower_build_that_saw_no_change(site):
    def correct():
        site.push("v6.0", 300)
        site.build()

    site.build()
    site.push("v5.1", 50)
    outcome = build_with_a_pause(site, ["v5.1", "v6.0"], correct)
    assert (rates(site.out), outcome.failures) == ({"v5.1": 50, "v6.0": 300}, {})


def test_a_cache_cleared_during_a_build_loses_no_round_silently(site):
    outcome = build_with_a_pause(site, ["v6.0"], lambda: run("cache", "clear", "--cache", site.cache))
    assert (list(outcome.failures), rates(site.out)) == (["v6.0"], {"v6.0": 100})
    site.recovers()


def test_a_build_takes_in_only_its_own_rounds(site):
    def interrupt():
        raise KeyboardInterrupt

    site.push("v5.1", 50)
    with pytest.raises(KeyboardInterrupt):
        build_with_a_pause(site, ["v5.1"], interrupt)
    site.recovers()
