import json
import shutil
from datetime import timedelta, timezone

import pytest

import inferledger
from inferledger.errors import DatasetError, UsageError
from inferledger.release.dataset import Dataset
from support.cli import run
from support.datasets import history, publish_round
from support.histories import releases


@pytest.fixture
def dataset(tmp_path):
    releases(tmp_path / "d", 4)
    return tmp_path / "d"


@pytest.mark.parametrize("gone", [[0], [1], [1, 2]])
def test_the_history_is_what_is_left_when_old_folders_are_removed(dataset, gone):
    ids = history(dataset)
    for index in gone:
        shutil.rmtree(dataset / "releases" / ids[index])
    left = [name for index, name in enumerate(ids) if index not in gone]
    assert history(dataset) == left
    assert inferledger.open(dataset, left[0]).table("results").height == 2
    assert f"{ids[gone[-1]]} is damaged" in run("verify", "--dataset", dataset, code=1).output


@pytest.mark.parametrize("tail", ["latest", "latest/", "latest.json"])
def test_latest_stands_for_its_dataset(dataset, tail):
    assert inferledger.open(f"{dataset}/{tail}").id == history(dataset)[-1]


def test_a_dataset_may_itself_be_called_latest(tmp_path):
    publish_round(tmp_path / "latest", "v6.0", 100.0)
    assert (tmp_path / "latest" / "latest.json").exists()
    assert inferledger.open(tmp_path / "latest").manifest.sequence == 1


def test_one_releases_folder_points_to_the_dataset(dataset):
    with pytest.raises(DatasetError, match="folder of one release"):
        inferledger.open(dataset / "releases" / history(dataset)[0])


def test_a_time_gives_the_release_that_was_then_the_latest(dataset):
    fourth, third, second, first = Dataset(dataset).history()
    tokyo = timezone(timedelta(hours=9))
    spellings = {
        second.manifest.created_at: second,
        (second.published_at - timedelta(microseconds=1)).isoformat(): first,
        third.published_at.astimezone(tokyo).isoformat(): third,
        f"{third.published_at:%Y-%m-%d %H:%M:%S.%f} utc": third,
        f"{fourth.published_at:%Y-%m-%d}": fourth,
        f"{fourth.published_at:%Y/%m/%d}": fourth,
    }
    assert {text: inferledger.open(dataset, text).id for text in spellings} == {t: r.id for t, r in spellings.items()}
    with pytest.raises(UsageError, match="no release yet at 2020-01-01"):
        inferledger.open(dataset, "2020-01-01")
    with pytest.raises(UsageError, match="a date such as 2026-03-31"):
        inferledger.open(dataset, "03/04/2026")

    shutil.rmtree(dataset / "releases" / third.id)
    assert inferledger.open(dataset, first.manifest.created_at).id == first.id
    with pytest.raises(DatasetError, match=f"may have been {third.id}"):
        inferledger.open(dataset, third.manifest.created_at)


def test_query_keeps_columns_of_one_name_and_works_in_utc(dataset):
    sql = "SELECT 1 AS a, 2 AS a, 3 AS a_1, 4 AS a, TIMESTAMPTZ '2025-07-01 23:30:00-02' AS moment"
    (row,) = json.loads(run("query", sql, "--json", "--dataset", dataset).stdout)
    assert row == {"a": 1, "a_2": 2, "a_1": 3, "a_3": 4, "moment": "2025-07-02 01:30:00+00:00"}
