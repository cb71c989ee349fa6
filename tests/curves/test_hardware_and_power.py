"""The accelerators and the provisioned power of a point. The made-up system has 2 nodes of 4, at 6 kW each."""

import pytest

from inferledger.demo.curves import MadeUpCurve
from support.curves import codes, curated, point, put

POWER, SYSTEM = "system_power.json", "system_desc.json"
PARTS = "node_sets.0.components"
ONE_NODE = [{"system_node_ensemble_id": 0, "nodes": 1}]
SCALE_OUT = {
    "present": True,
    "cabling": "passive",
    "nics": {"count_per_node": 4, "counted": True},
    "switches": [{"model": "NVIDIA SN5610", "count": 2}],
}
PUBLISHED = {"node_sets.0.power_method": "published_system", "node_sets.0.published_power": {"value_w": 10200}}
RACK = {
    "node_sets.0.power_method": "node_scaling",
    "node_sets.0.published_power": {"value_kw": 135},
    "node_sets.0.nodes_in_published_rack": 18,
}
UNRATED = {
    f"{PARTS}.cpu": {"model": "NVIDIA Grace 72-core", "count_per_node": 2},
    f"{PARTS}.accelerator": {"model": "NVIDIA GB300", "count_per_node": 4},
}
BANDWIDTH = {
    "method": "bandwidth_estimate",
    "aggregate_bandwidth_tbps": 7.5,
    "energy_per_bit_pj": {"value_pj": 5, "source_type": "mlc_default"},
}
SWITCHED = {"method": "declared_tdp", "switch_count": 2, "tdp_per_switch": {"value_w": 100}}


def with_one_node_at_48(power_changes=None):
    documents = put(MadeUpCurve().documents(), "r48/point.yaml", "nodes_used", ONE_NODE)
    for place, value in (power_changes or {}).items():
        put(documents, POWER, place, value)
    return documents


def test_accelerators_are_those_used_at_each_point_whatever_the_name_says():
    tables = curated(put(with_one_node_at_48(), SYSTEM, "system_name", "NVL72"))
    points = tables["curve_points"].sort("concurrency")
    assert points["accelerator_count"].to_list() == [8, 8, 4, 8, 8, 8, 8]
    row = point(tables, 48)
    assert row["provisioned_accelerator_count"] == 8
    assert row["tokens_per_second_per_accelerator"] == row["tokens_per_second"] / 4
    assert row["tokens_per_second_per_kw"] == row["tokens_per_second"] / 6


@pytest.mark.parametrize("info", [[], [{"accelerator_model_name": "N/A", "accelerators_per_node": None}]])
def test_a_system_with_no_accelerator_has_power_and_no_rate_for_each(info):
    tables = curated(put(MadeUpCurve(per_node=0).documents(), SYSTEM, "node_types.0.accelerator_info", info))
    columns = ("accelerator", "accelerator_count", "tokens_per_second_per_accelerator", "provisioned_kw")
    assert set(tables["curve_points"].select(columns).rows()) == {(None, 0, None, 1.8)}
    assert tables["curve_findings"].is_empty()


def test_several_kinds_of_node_are_added_up_and_have_no_rate_for_each():
    documents = with_one_node_at_48()
    other = {"system_node_ensemble_id": 1, "number_of_nodes": 3}
    other["accelerator_info"] = [{"accelerator_model_name": "NVIDIA B200", "accelerators_per_node": 8}]
    for path, document in documents.items():
        if path.endswith(SYSTEM):
            document["node_types"].append(other)
        elif path.endswith(POWER):
            rated = {"power_method": "published_system", "published_power": {"value_kw": 14}}
            document["node_sets"].append({"system_node_ensemble_id": 1, "nodes_provisioned": 3} | rated)
    row = point(curated(documents), 48)
    assert (row["accelerator"], row["accelerator_count"], row["provisioned_kw"]) == ("mixed", 28, 48)
    assert row["tokens_per_second_per_accelerator"] is None
    undivided = curated(put(documents, POWER, "declared_provisioned_power", {"value_kw": 50}))
    assert (point(undivided, 8)["provisioned_kw"], point(undivided, 48)["provisioned_kw"]) == (50, None)


@pytest.mark.parametrize(
    "nodes_used",
    [[{"system_node_ensemble_id": 0, "nodes": 3}], [{"system_node_ensemble_id": 5, "nodes": 1}], 1, [None]],
)
def test_nodes_that_the_system_lacks_leave_the_count_and_the_power_unknown(nodes_used):
    row = point(curated(put(MadeUpCurve().documents(), "r48/point.yaml", "nodes_used", nodes_used)), 48)
    assert (row["accelerator_count"], row["provisioned_kw"], row["caveats"]) == (None, None, "point_hardware_doubtful")


@pytest.mark.parametrize("description", ["{", {}, {"node_types": [{"number_of_nodes": 2}]}, {"node_types": [{}] * 99}])
def test_an_unusable_description_keeps_the_row_and_is_no_system_of_cpus(description):
    documents = MadeUpCurve().documents() | {f"{MadeUpCurve().curve_id}/r48/{SYSTEM}": description}
    row = point(curated(documents), 48)
    assert (row["accelerator_count"], row["provisioned_kw"], row["caveats"]) == (None, 12, "point_hardware_doubtful")


def test_a_power_file_that_counts_other_accelerators_is_a_caveat():
    tables = curated(with_one_node_at_48({"node_sets.0.nodes_provisioned": 18}))
    assert point(tables, 8)["caveats"] == "point_hardware_doubtful"


@pytest.mark.parametrize(
    ("changes", "whole", "one_node", "is_estimated"),
    [
        ({}, 12, 6, False),
        ({"cooling": "liquid", "provisioned_power_kw": 10.4}, 10.4, 5.2, False),
        (RACK, 15, 7.5, False),
        (RACK | {"node_sets.0.published_power": {"value_kw": 227}}, 25.22, 12.61, False),
        (PUBLISHED, 20.4, 10.2, False),
        (UNRATED, 18.6, 9.3, True),
        ({f"{PARTS}.cpu": {"model": "AMD EPYC 96-core", "count_per_node": 2}}, 13.2, 6.6, True),
        ({f"{PARTS}.scale_up_network": BANDWIDTH}, 12.9, 6.45, True),
        ({f"{PARTS}.scale_up_network": SWITCHED}, 12.6, 6.3, False),
        ({f"{PARTS}.combined_cpu_accelerator": {"value_kw": 5}}, 15, 7.5, False),
        ({"scale_out": SCALE_OUT}, 14.7, 7.35, True),
        (PUBLISHED | {"scale_out": SCALE_OUT}, 22.2, 11.1, True),
        ({"declared_provisioned_power": {"value_kw": 11}}, 11, 5.5, False),
        ({"node_sets.0.system_node_ensemble_id": 0.0}, 12, 6, False),
    ],
)
def test_power_is_added_up_as_the_rules_do(changes, whole, one_node, is_estimated):
    tables = curated(with_one_node_at_48(changes))
    assert (point(tables, 8)["provisioned_kw"], point(tables, 48)["provisioned_kw"]) == (whole, one_node)
    assert (point(tables, 8)["is_power_estimated"], codes(tables)) == (is_estimated, set())


@pytest.mark.parametrize(
    "changes",
    [
        {f"{PARTS}.accelerator": {"model": "NVIDIA H200", "count_per_node": 4}},
        {f"{PARTS}.cpu": {"model": "Intel Xeon", "count_per_node": 2}},
        {f"{PARTS}.accelerator.tdp_per_unit": {"value_w": 0}},
        {f"{PARTS}.scale_up_network": None},
        {"cooling": "passive"},
        {"provisioned_power_kw": 9},
        {"scale_out": SCALE_OUT | {"switches": [{"model": "Other", "count": 1}]}},
        {"node_sets": []},
    ],
)
def test_power_that_is_not_settled_is_null(changes):
    tables = curated(with_one_node_at_48(changes))
    columns = ("provisioned_kw", "tokens_per_second_per_kw", "is_power_estimated", "caveats")
    assert set(tables["curve_points"].select(columns).rows()) == {(None, None, None, None)}
    assert codes(tables) == {"point_power_unknown"}


def test_a_stated_total_that_cannot_be_checked_is_used_and_told():
    tables = curated(with_one_node_at_48({f"{PARTS}.accelerator.tdp_per_unit": None, "provisioned_power_kw": 13}))
    assert (point(tables, 48)["provisioned_kw"], codes(tables)) == (6.5, {"point_power_as_stated"})
