import json
import shutil

import frictionless
import pytest

from inferledger.build.settings import Settings
from inferledger.demo.repository import write_repository
from inferledger.release.dataset import Dataset
from inferledger.schema import TABLES
from inferledger_pipelines.build import build
from support import trees

pytestmark = pytest.mark.xdist_group("datapackage")


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """Two tiny releases, since frictionless is slow. Only the second has changes and permalinks."""
    root = tmp_path_factory.mktemp("datapackage")
    for rate, base in ((100.0, None), (110.0, "https://example.com/results")):
        source = root / f"source-{rate}"
        source.mkdir()
        write_repository(source / "inference_results_v6.0.git", trees.small_round(rate))
        settings = Settings(source=str(source), out=str(root / "out"), cache=root / "cache", permalink_base=base)
        assert not build(settings).failures
    return [root / "out" / "releases" / release.id for release in Dataset(root / "out").history()]


@pytest.mark.slow
def test_each_release_is_a_valid_data_package(folders):
    assert len(folders) == 2
    for folder in folders:
        report = frictionless.validate(str(folder / "datapackage.json"))
        assert report.flatten(["type", "message"]) == []
        assert json.loads((folder / "datapackage.json").read_text())["$schema"].endswith("/2.0/datapackage.json")
        assert {task.name for task in report.tasks} == set(TABLES)


@pytest.mark.slow
def test_a_wrong_description_would_be_noticed(folders, tmp_path):
    folder = shutil.copytree(folders[0], tmp_path / "copy")
    package = json.loads((folder / "datapackage.json").read_text())
    del package["resources"][1:]
    package["resources"][0]["schema"]["primaryKey"] = ["round"]
    (folder / "datapackage.json").write_text(json.dumps(package))
    assert frictionless.validate(str(folder / "datapackage.json")).flatten(["type"]) == [["primary-key"]]
