import json

import pytest

from inferledger.demo.logs import Run
from support.trees import DETAIL, OFFLINE, curate, findings, only_row, result

SPL = f"{OFFLINE}/performance/run_1/spl.txt"
FILES = result(OFFLINE, Run("Offline", 100, 290, watts=5800))


def clocks(directory, client=0, server=0):
    zones = {"client": client, "server": server}
    return {
        f"{directory}/performance/power/{side}.json": json.dumps({"timezone": zone}) for side, zone in zones.items()
    }


def test_only_readings_strictly_inside_the_run_count():
    tables = curate(FILES)
    columns = ["power_watts", "joules_per_sample", "joules_per_token", "energy_per_query_joules"]
    assert tables["results"].select(columns).row(0) == (5800, 58, 0.2, None)
    spans = tables["lineage"].filter(column_name="power_watts", input_kind="span")
    assert spans.select("input_value", "line", "line_end").rows() == [(5800 * 59, 5, 63), (59, 5, 63)]


@pytest.mark.parametrize(
    ("round_name", "scenario", "logged", "per_query", "per_sample"),
    [
        ("v1.1", "SingleStream", "SingleStream", 50 / 99, 50 / 99),
        ("v2.1", "SingleStream", "SingleStream", 0.5, 0.5),
        ("v2.1", "MultiStream", "SingleStream", 4, 0.5),
        ("v3.1", "MultiStream", "MultiStream", 4, 0.5),
        ("v3.1", "Offline", "SingleStream", None, 0.5),
    ],
)
def test_energy(round_name, scenario, logged, per_query, per_sample):
    directory = f"closed/Acme/results/box/resnet50/{scenario}"
    row = only_row(result(directory, Run(logged, watts=50)) | clocks(directory), round_name)
    assert (row["energy_per_query_joules"], row["joules_per_sample"]) == pytest.approx((per_query, per_sample))


@pytest.mark.parametrize("round_name", ["v1.0", "v1.1"])
def test_early_rounds_shift_the_window_by_the_clocks(round_name):
    files = FILES | {SPL: FILES[SPL].replace(" 12:", " 20:").replace(" 11:", " 19:")}
    tables = curate(files | clocks(OFFLINE, client=28800), round_name)
    assert tables["results"]["power_watts"].item() == 5800
    assert "client_timezone" in tables["lineage"]["input_name"]
    assert not findings(tables, "power_unusable")
    assert only_row(files | clocks(OFFLINE), round_name)["power_watts"] is None


@pytest.mark.parametrize("zones", [clocks(OFFLINE, client=28800), {}], ids=["zones differ", "no clock files"])
@pytest.mark.parametrize(("round_name", "watts"), [("v1.0", None), ("v1.1", 5800), ("v2.0", 5800)])
def test_times_may_be_in_utc_from_v1_1(round_name, watts, zones):
    tables = curate(FILES | zones, round_name)
    assert tables["results"]["power_watts"].item() == watts
    assert "client_timezone" not in tables["lineage"]["input_name"]
    assert len(findings(tables, "power_unusable")) == (watts is None)


def test_a_meter_with_several_channels_gives_their_total():
    channels = ",Ch1,Watts,3000.000000,Volts,230.000000,Ch2,Watts,2800.000000,Volts,230.000000\n"
    assert only_row(FILES | {SPL: FILES[SPL].replace("\n", channels)}, "v1.1")["power_watts"] == 5800


@pytest.mark.parametrize(("round_name", "watts"), [("v3.0", (5800 * 58 - 1) / 59), ("v3.1", 5800), ("v4.0", 5800)])
def test_readings_below_zero_are_dropped_from_v3_1(round_name, watts):
    tables = curate(FILES | {SPL: FILES[SPL].replace("5800.000000", "-1.000000", 1)}, round_name)
    assert tables["results"]["power_watts"].item() == pytest.approx(watts)
    assert findings(tables, "power_readings_low")[0]["line"] == 5


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("5800.0", "5,800.0"),
        lambda text: text.replace("5800.000000", '"5,800.00"'),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",Volts,230.000000", ""),
        lambda text: "".join('"{}"\n'.format(line.replace(",", '","')) for line in text.splitlines()),
        lambda text: "".join(reversed(text.splitlines(keepends=True))),
    ],
    ids=["thousands", "quoted thousands", "semicolons", "tabs", "watts alone", "all quoted", "newest first"],
)
def test_readings_that_a_spreadsheet_saved(resave):
    assert only_row(FILES | {SPL: resave(FILES[SPL])})["power_watts"] == 5800


def test_a_run_over_new_year():
    def moved(text):
        return (
            text.replace("01-15-2030 12:00", "12-31-2029 23:59")
            .replace("01-15-2030 12:01", "01-01-2030 00:00")
            .replace("01-15-2030 11:59", "12-31-2029 23:58")
        )

    assert only_row({path: moved(text) for path, text in FILES.items()})["power_watts"] == 5800


@pytest.mark.parametrize(
    "files",
    [
        FILES | {SPL: "".join(FILES[SPL].splitlines(keepends=True)[:15])},
        FILES | {SPL: "".join(FILES[SPL].splitlines(keepends=True)[50:])},
        FILES | {SPL: FILES[SPL].replace("5800.000000", "NaN", 1)},
        FILES | {SPL: FILES[SPL].replace("5800.000000", "0.000000")},
        FILES | {SPL: ""},
        {path: text for path, text in FILES.items() if not path.endswith(DETAIL)},
    ],
    ids=["cut short", "starts late", "NaN", "all zero", "empty", "no detail log"],
)
def test_readings_that_cannot_be_trusted_give_no_power(files):
    tables = curate(files)
    assert tables["results"].select("score", "power_watts").row(0) == (29000, None)
    assert findings(tables, "power_unusable")
