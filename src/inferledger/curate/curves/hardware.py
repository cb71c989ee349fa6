"""The nodes and accelerators that a point used, which may be fewer than its system has."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inferledger.catalog.accelerators import Accelerator, identify_accelerator
from inferledger.curate.curves.drafts import Point
from inferledger.curate.curves.fields import Fields
from inferledger.curate.curves.terms import Term, total
from inferledger.harness.curve_files import EMPTY_LIST

_NODE_TYPE_ID = "system_node_ensemble_id"


class _Fitting(NamedTuple):
    """One kind of accelerator in one type of node."""

    per_node: Term
    declared: str | None
    accelerator: Accelerator


def read_hardware(point: Point) -> None:
    with point.or_finding("point_hardware_doubtful"):
        node_types = point.system.items("node_types")
        fittings = [list(_fittings(node_type)) for node_type in node_types]
        fitted = [fitting for each in fittings for fitting in each if fitting.per_node.value]
        _name_accelerator(point, fitted)

        per_node = [total(fitting.per_node for fitting in each) for each in fittings]
        provisioned = [node_type.count("number_of_nodes") for node_type in node_types]
        point.numbers["provisioned_accelerator_count"] = total(map(Term.__mul__, provisioned, per_node))
        count = total(map(Term.__mul__, nodes_used(point, node_types, provisioned), per_node))
        point.numbers["accelerator_count"] = count
        is_one_kind = all(fitting.accelerator.kind in ("single", "none") for fitting in fitted)
        if count.value and is_one_kind and point.cells["accelerator"] != "mixed":
            point.numbers["tokens_per_second_per_accelerator"] = point.numbers["tokens_per_second"] / count


def nodes_used(point: Point, groups: Sequence[Fields], provisioned: Sequence[Term]) -> list[Term]:
    """How many nodes the point used of each group of like nodes. The rules count all of one that it doesn't name."""
    used = list(provisioned)
    if not point.settings.has("nodes_used") or point.settings.text("nodes_used") == EMPTY_LIST:
        return used
    unnamed = dict(enumerate(map(node_type_id, groups)))
    for entry in point.settings.items("nodes_used"):
        positions = [position for position, name in unnamed.items() if name == node_type_id(entry)]
        if len(positions) != 1:
            raise entry.unsettled(_NODE_TYPE_ID, "is repeated, or doesn't name one type of node of the system")
        (position,) = positions
        del unnamed[position]
        used[position] = entry.count("nodes")
        if used[position].value > provisioned[position].value:
            raise entry.unsettled("nodes", f"is more than the system's {provisioned[position].value:.0f}")
    return used


def node_type_id(group: Fields) -> float | str | None:
    """What ties the three files' accounts of some nodes together. ``0`` and ``0.0`` are one id."""
    number = group.value(_NODE_TYPE_ID)
    return group.text(_NODE_TYPE_ID) if number is None else number


def _fittings(node_type: Fields) -> Iterator[_Fitting]:
    if node_type.has("accelerators_per_node") and not node_type.has("accelerator_info[0]"):
        entries = [node_type]
    elif node_type.text("accelerator_info") == EMPTY_LIST:
        yield _Fitting(node_type.read_as("accelerator_info", 0), None, identify_accelerator(None))
        return
    else:
        entries = node_type.items("accelerator_info")
    for entry in entries:
        declared = entry.text("accelerator_model_name")
        accelerator = identify_accelerator(declared, entry.text("accelerator_memory_capacity"))
        if declared and accelerator.kind == "none":
            if entry.value("accelerators_per_node"):
                raise entry.unsettled("accelerators_per_node", f"counts {declared[:40]!r}, which is no accelerator")
            per_node = entry.read_as("accelerator_model_name", 0)
        else:
            per_node = entry.count("accelerators_per_node", may_be_zero=declared is None)
        yield _Fitting(per_node, declared, accelerator)


def _name_accelerator(point: Point, fitted: Sequence[_Fitting]) -> None:
    names = {fitting.accelerator.name for fitting in fitted}
    point.cells["accelerator"] = "mixed" if len(names) > 1 else next(iter(names), None)
    point.declared_accelerators = [fitting.declared for fitting in fitted if fitting.declared]
    for fitting in fitted:
        if not fitting.accelerator.known:
            source = fitting.per_node.inputs[0]
            point.find(
                "accelerator_unknown", f"{fitting.declared} is not in the catalog", point.system.path, source.line
            )
