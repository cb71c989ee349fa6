"""An export into a folder replaces only what an export wrote."""

import pytest
import yaml

from inferledger.errors import InferledgerError
from inferledger.storage.export_folder import write_export
from support.cli import run
from support.datasets import contents


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("csv", "results.csv"),
        pytest.param("expectations", "results.json", marks=pytest.mark.slow),
        pytest.param("data-docs", "index.html", marks=pytest.mark.slow),
    ],
)
def test_a_users_file_is_replaced_only_on_request(demo_dataset, tmp_path, kind, name):
    (out := tmp_path / "out").mkdir()
    (out / name).write_text("mine")
    assert name in run("export", kind, "--dataset", demo_dataset, "--out", out, code=2).stderr
    assert [(path.name, path.read_text()) for path in out.iterdir()] == [(name, "mine")]
    run("export", kind, "--dataset", demo_dataset, "--out", out, "--replace")
    assert (out / name).read_text() != "mine"


def test_an_exported_file_is_brought_up_to_date_until_it_is_edited(four, tmp_path):
    def export(table, release, code=0):
        return run("export", "csv", table, "--release", release, "--dataset", four, "--out", out, code=code)

    out = tmp_path / "out"
    export("results", 1)
    export("systems", 1)
    export("results", 3)
    assert "v5.1" in (out / "results.csv").read_text()
    (out / "results.csv").write_text((out / "results.csv").read_text() + "my note\n")
    before = contents(out)
    assert "edited" in export("results", 4, code=2).stderr
    assert contents(out) == before


def test_the_next_export_finishes_one_that_failed_half_way(tmp_path):
    write_export(tmp_path, {"a": b"1", "c": b"1"})
    (tmp_path / "b").mkdir()
    with pytest.raises(InferledgerError, match="Can't write"):
        write_export(tmp_path, {"a": b"2", "b": b"2", "c": b"2"})
    write_export(tmp_path, {"a": b"3", "c": b"3"})
    assert [(tmp_path / name).read_bytes() for name in "ac"] == [b"3", b"3"]


@pytest.fixture
def export_project(demo_dataset, tmp_path):
    def export(*arguments, code=0):
        return run("export", "dbt", "--project", tmp_path / "dbt", "--dataset", demo_dataset, *arguments, code=code)

    return export


def test_a_dbt_project_keeps_its_schema_and_does_without_a_deleted_profile(export_project, tmp_path):
    def place():
        (source,) = yaml.safe_load((tmp_path / "dbt/models/sources.yml").read_text())["sources"]
        return source.get("database"), source["schema"]

    export_project("--schema", "lake.mlperf")
    (tmp_path / "dbt/profiles.yml").unlink()
    before = contents(tmp_path / "dbt")
    export_project()
    assert (place(), contents(tmp_path / "dbt")) == (("lake", "mlperf"), before)
    export_project("--schema", "other")
    assert place() == (None, "other")


def test_no_edit_of_the_dbt_sources_is_lost(export_project, tmp_path):
    export_project()
    path = tmp_path / "dbt/models/sources.yml"
    document = yaml.safe_load(path.read_text())
    document["sources"][0] |= {"schema": "typed_in", "tables": [{"name": "results", "description": "My words."}]}
    document["sources"].append({"name": "mine"})
    path.write_text(edited := yaml.safe_dump(document))
    said = export_project().stdout
    ours, mine = yaml.safe_load(path.read_text())["sources"]
    assert (ours["schema"], mine) == ("typed_in", {"name": "mine"}) and len(ours["tables"]) > 1
    (copy,) = path.parent.glob("*.bak")
    assert copy.read_text() == edited and copy.name in said

    path.write_text("sources: [")
    assert "sources.yml" in export_project(code=2).stderr
    assert path.read_text() == "sources: ["
