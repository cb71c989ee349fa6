import pytest

from inferledger.demo.logs import Run
from inferledger.derived.lanes import lanes
from support.trees import curate, only_row, result


@pytest.mark.parametrize(
    ("round_name", "task"),
    [("v0.7", "3d-unet-brats"), ("v1.1", "3d-unet-brats"), ("v2.0", "3d-unet"), ("v7.0", "3d-unet")],
)
@pytest.mark.parametrize("model", ["3d-unet-99", "3d-unet-99.9"])
def test_a_benchmark_that_changed_its_task_has_lanes_for_each(round_name, task, model):
    row = only_row(result(f"closed/Acme/results/box/{model}/Offline", Run("Offline", 50)), round_name)
    assert row["lane_id"] == f"closed/{task}/Offline/samples_per_second/throughput"
    assert (row["benchmark"], row["benchmark_family"]) == (model, "3d-unet")


@pytest.mark.parametrize(("round_name", "on"), [("v1.0", " on BraTS 2019"), ("v2.0", "")])
def test_the_title_of_a_former_task_names_its_data_set(round_name, on):
    tables = curate(result("closed/Acme/results/box/3d-unet-99/Offline", Run("Offline", 50)), round_name)
    assert lanes(tables["results"])["title"].item() == f"3D U-Net (99% tier){on}, Offline, closed division, samples/s"
