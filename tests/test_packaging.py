"""The wheel, unpacked outside the checkout, with the development packages out of reach."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import inferledger
from inferledger.revision import revision
from support.repos import commit_files
from support.trees import small_round

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
PACKAGES = {"inferledger", "inferledger_assets", "inferledger_cli", "inferledger_expectations", "inferledger_pipelines"}
PROGRAM = """
import sys
checkout, installed = sys.argv.pop(1), sys.argv.pop(1)
sys.path[:] = [installed, *(path for path in sys.path if not path.startswith(checkout) or "site-packages" in path)]
extras = "pytest hypothesis moto playwright deltalake pyiceberg adbc_driver_postgresql openlineage dagster_celery"
sys.modules.update(dict.fromkeys(extras.split()))
import inferledger_cli.main
assert inferledger_cli.main.__file__.startswith(installed)
inferledger_cli.main.main()
"""


def test_the_wheel_runs_demo_and_build(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.name.startswith(f"inferledger-{inferledger.__version__}-")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(installed := tmp_path / "installed")
    assert {path.name for path in installed.iterdir() if path.suffix != ".dist-info"} == PACKAGES

    commit_files(tmp_path / "base/inference_results_v6.0", small_round())
    for arguments in (["demo"], ["build", "--source", "base"]):
        subprocess.run([sys.executable, "-c", PROGRAM, ROOT, installed, *arguments], cwd=tmp_path, check=True)
    assert inferledger.open(tmp_path / "demo-dataset").manifest.synthetic
    assert inferledger.open(tmp_path / "dataset").manifest.package_commit == revision().commit
    assert inferledger.open(tmp_path / "dataset").table("results").height == 2
