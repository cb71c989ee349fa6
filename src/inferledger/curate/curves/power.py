"""A point's provisioned power: the ratings of the nodes that it used, added up as the rules do. None is measured."""

import re
from collections.abc import Iterator, Sequence

from inferledger.catalog.curves import curve_rules, default_watts
from inferledger.curate.curves.drafts import Point
from inferledger.curate.curves.fields import Fields, UnsettledError
from inferledger.curate.curves.hardware import node_type_id, nodes_used
from inferledger.curate.curves.terms import Term, total

_WATTS_PER_KW = Term.constant("1000")
_BITS_PER_BYTE = Term.constant("8")
_CORES_IN_NAME = re.compile(r"(\d{1,4})[\s-]*core")
_STATED_TOTAL = "provisioned_power_kw"
_DECLARED_TOTAL = "declared_provisioned_power"
_ROUNDING_KW = 0.0051


def read_power(point: Point) -> None:
    with point.or_finding("point_power_unknown"):
        node_sets = point.power.items("node_sets")
        provisioned = [node_set.count("nodes_provisioned") for node_set in node_sets]
        _compare_with_description(point, node_sets, provisioned)
        kilowatts, is_estimated = _kilowatts(point, node_sets, provisioned, nodes_used(point, node_sets, provisioned))
        if kilowatts.value < 0.01:
            raise point.power.unsettled("node_sets", "add up to no power")
        point.numbers["provisioned_kw"] = kilowatts.rounded(2)
        point.numbers["tokens_per_second_per_kw"] = point.numbers["tokens_per_second"] / kilowatts.rounded(2)
        point.cells["is_power_estimated"] = is_estimated


def _kilowatts(
    point: Point, node_sets: Sequence[Fields], provisioned: Sequence[Term], used: Sequence[Term]
) -> tuple[Term, bool | None]:
    """The power, and whether it rests on a default. A published total comes first, and the submitter's own sum last."""
    file, ratings = point.power, _Ratings(point)
    if file.has(_DECLARED_TOTAL):
        whole = ratings.watts(file, _DECLARED_TOTAL) / _WATTS_PER_KW
        return _share(file, whole, provisioned, used), ratings.is_estimated
    try:
        per_node = [ratings.node_watts(node_set) for node_set in node_sets]
        switches = list(ratings.switch_watts())
    except UnsettledError as error:
        if not file.has(_STATED_TOTAL):
            raise
        point.find("point_power_as_stated", f"the stated total can't be checked: {error}", error.path, error.line)
        is_estimated = {"true": True, "false": False}.get(file.word("mlc_estimated_power") or "")
        return _share(file, file.number(_STATED_TOTAL), provisioned, used), is_estimated

    def power_of(nodes: Sequence[Term]) -> Term:
        shares_of_switches = [watts * total(nodes) / total(provisioned) for watts in switches]
        return total([*map(Term.__mul__, nodes, per_node), *shares_of_switches]) / _WATTS_PER_KW

    stated, summed = file.value(_STATED_TOTAL), power_of(provisioned).value
    if stated is not None and abs(stated - summed) > _ROUNDING_KW:
        raise file.unsettled(_STATED_TOTAL, f"is {stated:g}, but the ratings add up to {summed:.2f}")
    return power_of(used), ratings.is_estimated


def _share(file: Fields, whole: Term, provisioned: Sequence[Term], used: Sequence[Term]) -> Term:
    shares = {nodes.value / of.value for nodes, of in zip(used, provisioned, strict=True)}
    if len(shares) > 1:
        raise file.unsettled("node_sets", "are used unevenly, and have only one total between them")
    return whole if shares == {1} else whole * used[0] / provisioned[0]


def _compare_with_description(point: Point, node_sets: Sequence[Fields], provisioned: Sequence[Term]) -> None:
    described = point.numbers.get("provisioned_accelerator_count")
    per_node = [node_set.value("components.accelerator.count_per_node") for node_set in node_sets]
    if described and None not in per_node:
        powered = sum(nodes.value * (count or 0) for nodes, count in zip(provisioned, per_node, strict=True))
        if powered != described.value:
            message = f"the power file has {powered:g} accelerators, and the point's description {described.value:g}"
            point.find_at("point_hardware_doubtful", message, point.power, "node_sets")


class _Ratings:
    """Reads a power file's ratings, and notes whether any was one of MLCommons' defaults."""

    def __init__(self, point: Point) -> None:
        self.file, self.system = point.power, point.system
        self.scale_out = point.power.within("scale_out")
        self.has_scale_out = self.scale_out.word("present") == "true"
        self.is_estimated = False

    def watts(self, part: Fields, name: str, default: float | None = None) -> Term:
        if not part.has(name):
            if default is None:
                raise part.unsettled(name, "is missing, and MLCommons has no default for it")
            self.is_estimated = True
            return part.from_catalog(name, default, "MLCommons' default rating, in watts")
        rating = self._rating(part, name)
        return rating.number("value_kw") * _WATTS_PER_KW if rating.has("value_kw") else rating.number("value_w")

    def node_watts(self, node_set: Fields) -> Term:
        """A published figure already has the cooling in it and, unless the file says otherwise, the network cards."""
        method = node_set.word("power_method")
        if method == "component_sum":
            return total([*self._processors(node_set), *self._scale_up(node_set), *self._cards()]) * self._overhead()
        if method not in ("published_system", "node_scaling"):
            raise node_set.unsettled("power_method", "is none that the rules have")
        published = self.watts(node_set, "published_power")
        if method == "node_scaling":
            published /= node_set.count("nodes_in_published_rack")
        left_out = self._cards() if self.scale_out.text("nics.excluded_from_published_power") else ()
        return total([published, *(watts * self._overhead() for watts in left_out)])

    def switch_watts(self) -> Iterator[Term]:
        for switch in self.scale_out.items("switches") if self.has_scale_out else ():
            default = default_watts("switch", f"{switch.text('model')} {self.scale_out.text('cabling')}")
            yield switch.count("count") * self.watts(switch, "power_per_switch", default)

    def _rating(self, part: Fields, name: str) -> Fields:
        rating = part.within(name)
        self.is_estimated |= rating.word("source_type") == "mlc_default"
        return rating

    def _processors(self, node_set: Fields) -> Iterator[Term]:
        components = node_set.within("components")
        if components.has("combined_cpu_accelerator"):
            yield self.watts(components, "combined_cpu_accelerator")
            return
        for kind in ("cpu", "accelerator"):
            part = components.within(kind)
            count = part.count("count_per_node", may_be_zero=kind == "accelerator")
            if count.value:
                model = part.word("model") or ""
                needs_cores = kind == "cpu" and not part.has("tdp_per_unit")
                default = default_watts(kind, model, self._cores(node_set, model) if needs_cores else None)
                yield count * self.watts(part, "tdp_per_unit", default)

    def _cores(self, node_set: Fields, cpu_model: str) -> float | None:
        for node_type in self.system.items("node_types") if self.system.has("node_types[0]") else ():
            is_same = node_type_id(node_type) == node_type_id(node_set)
            if is_same and (cores := node_type.value("host_processor_core_count")):
                return cores
        named = _CORES_IN_NAME.search(cpu_model)
        return int(named[1]) if named else None

    def _scale_up(self, node_set: Fields) -> Iterator[Term]:
        network = node_set.within("components.scale_up_network")
        method = network.word("method")
        if method == "declared_tdp":
            yield network.count("switch_count", may_be_zero=True) * self.watts(network, "tdp_per_switch")
        elif method == "bandwidth_estimate":
            # Whatever its name suggests, the bandwidth is in terabytes a second.
            terabits = network.number("aggregate_bandwidth_tbps", may_be_zero=True) * _BITS_PER_BYTE
            yield terabits * self._rating(network, "energy_per_bit_pj").number("value_pj")
        elif method != "none":
            raise network.unsettled("method", "is none that the rules have")

    def _cards(self) -> Iterator[Term]:
        cards = self.scale_out.within("nics")
        if self.has_scale_out and cards.word("counted") == "true":
            count = cards.count("count_per_node", may_be_zero=True)
            yield count * self.watts(cards, "tdp_per_nic", default_watts("nic", ""))

    def _overhead(self) -> Term:
        cooling = self.file.word("cooling") or ""
        if cooling not in curve_rules().overhead:
            raise self.file.unsettled("cooling", "is neither liquid nor air")
        return self.file.from_catalog("overhead", curve_rules().overhead[cooling], f"The factor for {cooling} cooling")
