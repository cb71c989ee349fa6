import pytest

from inferledger.demo.logs import Run
from support.trees import only_row, result


@pytest.mark.parametrize(
    ("round_name", "task"),
    [("v0.7", "3d-unet-brats"), ("v1.1", "3d-unet-brats"), ("v2.0", "3d-unet"), ("v7.0", "3d-unet")],
)
@pytest.mark.parametrize("model", ["3d-unet-99", "3d-unet-99.9"])
def test_a_benchmark_that_changed_its_task_has_lanes_for_each(round_name, task, model):
    row = only_row(result(f"closed/Acme/results/box/{model}/Offline", Run("Offline", 50)), round_name)
    assert row["lane_id"] == f"closed/{task}/Offline/samples_per_second/throughput"
    assert (row["benchmark"], row["benchmark_family"]) == (model, "3d-unet")
