"""One curve, from its points' files: what it is of, and its points' numbers."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from inferledger.catalog.availability import availability
from inferledger.catalog.curves import CurveModel, curve_rules, dataset_name, model_name
from inferledger.catalog.organizations import organization
from inferledger.curate.curves.accuracy import check_curve_accuracy, read_accuracy
from inferledger.curate.curves.drafts import Curve, Point
from inferledger.curate.curves.hardware import read_hardware
from inferledger.curate.curves.power import read_power
from inferledger.curate.curves.regions import check_regions
from inferledger.curate.curves.speeds import basis_of, read_speeds, read_throughput
from inferledger.curate.draft import is_positive
from inferledger.schema.curves import AGENTIC_BASIS, CURVES, SINGLE_TURN_BASIS

T = TypeVar("T")

_VERSION_IN_ID = re.compile(r"(\d+\.\d+)\.\d+\.")
_AVAILABILITY_FIELDS = ("system_availability_status", "publication_status", "availability_status")


def read_curve(curve: Curve, *, has_older_files: bool) -> None:
    """Fills the cells of the curve and its points. A curve that gives no row is left with no ``points``."""
    if reason := _why_unread(curve, has_older_files=has_older_files):
        curve.filed_points.clear()
        curve.find("curve_format_unread", reason)
    for point in curve.filed_points:
        read_throughput(point)
    if not curve.points:
        return
    _describe(curve)
    basis, model = _basis_and_gates(curve)
    curve.cells["interactivity_basis"] = basis
    for point in curve.points:
        point.cells["region"] = point.settings.word("region")
        point.cells["model_precision"] = (_declared(point, "model_precision") or "").lower() or None
        point.cells["software"] = point.system.text("serving_framework")
        read_speeds(point, basis)
        read_hardware(point)
        read_power(point)
        read_accuracy(point, model, is_agentic=basis == AGENTIC_BASIS)
    _name_accelerator(curve)
    highest = _agreed(curve, "max_supported_concurrency", map(_highest_concurrency, curve.points))
    check_curve_accuracy(curve, model, check_regions(curve, highest, is_agentic=basis == AGENTIC_BASIS))


def _why_unread(curve: Curve, *, has_older_files: bool) -> str | None:
    version, read = _VERSION_IN_ID.match(curve.directory.split("/")[1]), curve_rules().version
    if version and version[1] != read:
        return f"the id is of v{version[1]}, and only v{read} is read"
    if (has_older_files or not version) and not any(point.system.values for point in curve.filed_points):
        return f"the curve is in a format older than v{read}: no point has a system_desc.json"
    return None


def _describe(curve: Curve) -> None:
    submitter, public_id, _, system, model = curve.directory.split("/")
    points = curve.points
    datasets = [text for point in points if (text := point.settings.text("dataset"))]
    models = (model_name(text) for point in points if (text := point.settings.text("model_name")))
    division = _agreed(curve, "division", ((_declared(point, "division") or "").lower() for point in points))
    _agreed(curve, "model", [model_name(model), *(name for name in models if name in curve_rules().models)])
    curve.cells |= {
        "curve_id": curve.directory,
        "public_id": public_id,
        "submitter": submitter,
        "organization": _organization(curve, submitter, system),
        "benchmark_version": f"v{curve_rules().version}",
        "model": model_name(model),
        "declared_model": model,
        "dataset": _agreed(curve, "data set", map(dataset_name, datasets)),
        "declared_dataset": next(iter(datasets), None),
        "system_name": _commonest(point.system.text("system_name") for point in points) or system,
        "division": division if division in CURVES.column("division").allowed else None,
        "availability": _agreed(curve, "availability", map(_availability, points)),
        "review_status": "unknown",
        "target_cohort": _commonest(point.settings.text("target_cohort") for point in points),
    }
    for column in ("division", "availability"):
        if curve.cells[column] is None:
            curve.find("curve_category_unknown", f"the {column} is missing, or none that the rules have")


def _organization(curve: Curve, submitter: str, system: str) -> str:
    rules = curve_rules()
    if submitter.lower() not in rules.placeholder_submitters:
        return organization(submitter)
    declared = _commonest(point.system.text("submitter_org_names") for point in curve.points)
    name = organization(declared or rules.organizations.get(f"{submitter}/{system}", submitter))
    origin = "the system's description" if declared else "the catalog" if name != submitter else "the directory"
    curve.find("curve_submitter_unnamed", f"the directory {submitter} names no one; {name} is from {origin}")
    return name


def _basis_and_gates(curve: Curve) -> tuple[str, CurveModel | None]:
    """The load that was run decides the axis. A model's gates hold only for its own kind of load."""
    name = str(curve.cells["model"])
    model = curve_rules().models.get(name)
    usual = AGENTIC_BASIS if model and model.agentic else SINGLE_TURN_BASIS
    basis = _commonest(basis_of(point) for point in curve.points if point.is_paced) or usual
    if model is None or basis != usual:
        kind = "an agentic" if basis == AGENTIC_BASIS else "a single-turn"
        curve.find("curve_model_unknown", f"the catalog has no gates for {name} as {kind} model")
        return basis, None
    return basis, model


def _name_accelerator(curve: Curve) -> None:
    names = {name for point in curve.points if (name := point.cells.get("accelerator"))}
    declared = {name for point in curve.points for name in point.declared_accelerators}
    curve.cells["accelerator"] = "mixed" if len(names) > 1 else next(iter(names), None)
    curve.cells["declared_accelerator"] = "; ".join(sorted(declared)) or None


def _declared(point: Point, name: str) -> str | None:
    """A field that ``point.yaml`` owns, and that the system's description may also have."""
    return point.settings.text(name) or point.system.text(name)


def _highest_concurrency(point: Point) -> float | None:
    declared = (file.value("max_supported_concurrency") for file in (point.settings, point.system))
    return next(filter(is_positive, declared), None)


def _availability(point: Point) -> str | None:
    return availability(next(filter(None, map(point.system.text, _AVAILABILITY_FIELDS)), None))


def _commonest(values: Iterable[T | None]) -> T | None:
    counts = Counter(value for value in values if value)
    return max(counts, key=counts.__getitem__, default=None)


def _agreed(curve: Curve, what: str, values: Iterable[T | None]) -> T | None:
    stated = [value for value in values if value]
    if len(set(stated)) > 1:
        spellings = ", ".join(sorted({str(value)[:40] for value in stated}))
        curve.find("curve_points_disagree", f"the {what} is given as {spellings}")
    return _commonest(stated)
