import json
import os
import pickle
import re
import shutil
import subprocess
import sys

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import inferledger
from inferledger.schema import TABLES
from support.cli import run
from support.datasets import contents, history, publish_round
from support.histories import all_changes, oldest_first
from support.releases import republish


def export(dataset, folder, *arguments, code=0):
    return run("export", "site", "--dataset", dataset, "--out", folder, *arguments, code=code)


def test_a_served_site_is_a_dataset_with_its_history(four, host):
    folder, url = host
    releases = oldest_first(four)
    run("releases", "prune", "--keep", 2, "--dataset", four)
    export(four, folder, "--url", url)
    assert [path for path in folder.rglob("*") if path.is_symlink()] == []
    assert history(url) == history(four)
    assert_frame_equal(inferledger.open(url).changes_since(1), all_changes(releases))
    assert_frame_equal(inferledger.open(url, "3").table("results"), releases[2].table("results"))
    assert "was pruned" in run("query", "FROM results", "--release", 1, "--dataset", url, code=1).stderr
    assert list(pd.read_parquet(f"{url}/latest/results.parquet")["score"]) == list(
        releases[3].table("results")["score"]
    )


def test_the_pages_link_to_each_other_and_to_every_file(four, tmp_path):
    republish(four, extra=pl.DataFrame({"a": [1]}))
    export(four, site := tmp_path / "site")
    assert 'href="downloads.html"' in (site / "index.html").read_text()
    page = (site / "downloads.html").read_text()
    links = set(re.findall(r'<a href="([^"]+)"', page))
    assert {"index.html", "croissant.json", "latest/extra.parquet", *(f"latest/{t}.parquet" for t in TABLES)} <= links
    assert [link for link in links if not (f'id="{link[1:]}"' in page or (site / link).is_file())] == []
    assert all(f"<code>{name}</code></td>" in page for table in TABLES.values() for name in table.column_names)
    assert "A later column, it&#39;s {{ new }}." in page
    assert re.findall(r"latest/(\w+)\.parquet", page)[:4] == [*["leaderboard"] * 3, "results"]


def test_the_site_of_a_release_from_before_leaderboard_offers_only_the_files_that_it_has(four, tmp_path):
    republish(four, leaderboard=None)
    export(four, site := tmp_path / "site")
    page = (site / "downloads.html").read_text()
    assert "leaderboard.parquet" not in page + (site / "croissant.json").read_text()
    assert "<code>inferledger load</code> adds it" in page


def test_an_earlier_site_ends_up_as_a_new_one_and_keeps_a_users_files(four, tmp_path):
    republish(four, extra=pl.DataFrame({"a": [1]}))
    export(four, updated := tmp_path / "updated")
    (updated / "CNAME").write_text("mine")
    republish(four, extra=None)
    run("releases", "prune", "--keep", 1, "--dataset", four)
    export(four, updated)
    export(four, fresh := tmp_path / "fresh")
    (fresh / "CNAME").write_text("mine")
    assert contents(updated) == contents(fresh)


def test_nothing_is_written_over_that_would_be_lost(four, tmp_path):
    export(four, site := tmp_path / "site")
    (mine := tmp_path / "mine").mkdir()
    (mine / "index.html").write_text("mine")
    publish_round(tmp_path / "another", "v6.0", 1.0)
    before = contents(tmp_path)
    assert "has index.html" in export(four, mine, code=2).stderr
    assert "no site of inferledger's" in export(four, four, code=2).stderr
    assert "nor one before it" in export(four, site, "--release", 2, code=2).stderr
    assert "nor one before it" in export(tmp_path / "another", site, code=2).stderr
    assert "hunter2" not in export(four, tmp_path / "new", "--url", "https://me:hunter2@127.0.0.1/", code=2).stderr
    assert contents(tmp_path) == before


def test_only_the_exported_release_has_to_be_whole(four, tmp_path, caplog):
    third = oldest_first(four)[2]
    (four / third.key("lineage.parquet")).write_bytes(b"PAR1")
    assert "is damaged" in export(four, tmp_path / "site", "--release", 3, code=1).stderr
    assert not (tmp_path / "site").exists()
    export(four, tmp_path / "site")
    assert f"{third.key('lineage.parquet')} is left out" in caplog.text


def test_restoring_gives_the_dataset_back_or_fails(four, host, tmp_path):
    folder, url = host
    restored = tmp_path / "restored"
    assert "--start" in run("site", "restore", url, "--dataset", restored, code=1).stderr
    run("site", "restore", url, "--start", "--dataset", restored)
    run("releases", "pin", 1, "--dataset", four)
    run("releases", "prune", "--keep", 1, "--dataset", four)
    export(four, folder)
    run("site", "restore", url, "--start", "--dataset", restored)
    assert contents(restored / "releases") == contents(four / "releases")
    listed = [json.loads(run("releases", "--json", "--dataset", place).stdout) for place in (four, restored)]
    assert listed[0] == listed[1]

    shutil.rmtree(folder / "releases" / history(four)[1])
    assert "lacks release" in run("site", "restore", url, "--dataset", tmp_path / "again", code=1).stderr


READ_WITH_MLCROISSANT = """
import pickle, sys, mlcroissant
described = mlcroissant.Dataset(sys.argv[1])
pickle.dump({name: list(described.records(name)) for name in sys.argv[2:]}, sys.stdout.buffer)
"""


@pytest.mark.slow
def test_mlcroissant_reads_every_table_from_the_server(demo_dataset, host, tmp_path):
    """In a process of its own, because the logging that it sets up would later close pytest's captured stderr."""
    folder, url = host
    export(demo_dataset, folder, "--url", url)
    release = inferledger.open(demo_dataset)
    command = [sys.executable, "-c", READ_WITH_MLCROISSANT, f"{url}/croissant.json", *release.table_names]
    environment = os.environ | {"CROISSANT_CACHE": str(tmp_path / "downloads")}
    records = pickle.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)
    for name in release.table_names:
        rows = [{key.partition("/")[2]: _plain(value) for key, value in record.items()} for record in records[name]]
        assert rows == release.table(name).to_dicts(), name


def _plain(value):
    return value.decode() if isinstance(value, bytes) else None if pd.isna(value) else value
