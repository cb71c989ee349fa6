import polars as pl
import pytest

from inferledger.schema.frames import LANE, RESULT
from inferledger.schema.ids import Lane, ResultDir, ResultId, SystemKey

LANES = {
    "closed/bert-99.9/Offline/samples_per_second/throughput": Lane(
        "closed", "bert-99.9", "Offline", "samples_per_second", "throughput"
    ),
    "open/resnet/SingleStream/ms/p90/mobilenet+v2": Lane("open", "resnet", "SingleStream", "ms", "p90", "mobilenet+v2"),
    "open/acme/new-model/Server/ms/p90/mine": Lane("open", "acme/new-model", "Server", "ms", "p90", "mine"),
}


@pytest.mark.parametrize(("text", "lane"), LANES.items())
def test_a_lane_has_the_same_parts_in_python_and_in_polars(text, lane):
    assert (Lane.parse(text), str(lane)) == (lane, text)
    assert pl.DataFrame({"lane_id": [text]}).select(LANE).item() == lane._asdict()


def test_a_result_id_names_its_round_and_its_system():
    text = "v6.0/Closed/Acme/results/box/bert-99/Offline"
    result = ResultId.parse(text)
    assert (result.round, str(result)) == ("v6.0", text)
    assert pl.DataFrame({"result_id": [text]}).select(RESULT).item() == result._asdict()
    assert result.system_key == SystemKey.parse("v6.0/closed/Acme/box")
    assert result.system_key.file == "closed/Acme/systems/box.json"


@pytest.mark.parametrize(
    ("path", "directory"),
    [
        ("closed/Acme/results/box/bert-99/Offline/accuracy/accuracy.txt", "closed/Acme/results/box/bert-99/Offline"),
        ("closed/Acme", "closed/Acme"),
    ],
)
def test_the_directory_of_a_longer_or_shorter_path(path, directory):
    assert str(ResultDir.parse(path)) == directory
