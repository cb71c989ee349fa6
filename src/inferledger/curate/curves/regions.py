"""The four regions of a curve, and what the rules ask of the points in them."""

import math

from inferledger.catalog.curves import curve_rules
from inferledger.curate.curves.drafts import Curve, Point
from inferledger.curate.curves.layout import concurrency_named
from inferledger.schema.curves import REGIONS

_MARGIN = "margin"


def check_regions(curve: Curve, highest: float | None, *, is_agentic: bool) -> dict[str, list[Point]]:
    """Gives the paced points of each region. ``highest`` is the declared ``max_supported_concurrency``."""
    paced = [point for point in curve.points if point.is_paced]
    # A point that can't be read still has its place, so that its loss moves no other point's region.
    lost = [concurrency_named(point.directory) for point in curve.filed_points if not point.numbers]
    loads = [point.concurrency for point in paced] + [load for load in lost if load]
    if highest is None:
        curve.find("curve_coverage_missed", "no point declares a usable max_supported_concurrency")
    overrides = (point.system.value("c_min_override") for point in paced)
    lowest = next((value for value in overrides if value and value >= 1), min(loads, default=1))
    ends = _region_ends(min(lowest, curve_rules().most_users_at_low_latency), highest or max(loads, default=1))

    def region_of(load: int) -> str | None:
        return next((region for region, end in ends.items() if load <= end), None)

    for point in curve.points:
        _check_point(point, region_of(point.concurrency))
    if empty := [region for region in REGIONS if region not in map(region_of, loads)]:
        curve.find("curve_coverage_missed", f"there is no point in {', '.join(empty)}")
    _check_counts(curve, highest, is_agentic=is_agentic)
    return {region: [point for point in paced if region_of(point.concurrency) == region] for region in REGIONS}


def _region_ends(lowest: float, highest: float) -> dict[str, float]:
    """Like the rules, ``round`` takes a half to the even number."""
    span = max(highest - lowest, 0)
    ends = (lowest, round(lowest + span ** (1 / 3)), round(lowest + span ** (2 / 3)), highest)
    margin = math.ceil(highest * (100 + curve_rules().margin_percent) / 100)
    return dict(zip(REGIONS, ends, strict=True)) | {_MARGIN: margin}


def _check_point(point: Point, region: str | None) -> None:
    rules, settings = curve_rules(), point.settings
    fitting = (None, "submitters_choice", region, REGIONS[-1] if region == _MARGIN else region)
    if point.is_paced and (region is None or settings.word("region") not in fitting):
        place = f"in {region}" if region else "above the curve's highest concurrency and its margin"
        point.find_at("point_region_differs", f"a concurrency of {point.concurrency} is {place}", settings, "region")
    least = rules.least_seconds_at_low_latency if region == REGIONS[0] else rules.least_seconds
    seconds = settings.value("steady_state.window.duration_s") or point.numbers["duration_s"].value
    if seconds < least:
        message = f"the measurement lasted {math.floor(seconds):,} s; the rules ask {least:,.0f} s"
        point.find_at("point_too_short", message, point.summary, "duration_ns")


def _check_counts(curve: Curve, highest: float | None, *, is_agentic: bool) -> None:
    rules = curve_rules()
    count = sum(point.is_paced for point in curve.filed_points)
    if not rules.fewest_points <= count <= rules.most_points:
        message = f"the rules ask {rules.fewest_points} to {rules.most_points} points, and the curve has {count}"
        curve.find("curve_coverage_missed", message)
    offline = [point for point in curve.points if point.offline != "none"]
    asked = 0 if is_agentic else 1
    if len(offline) > asked or (len(offline) < asked and curve.is_whole):
        curve.find("curve_coverage_missed", f"{len(offline)} points are marked as Offline; the rules ask {asked}")
    if any(point.offline == "elected" and highest not in (None, point.concurrency) for point in offline):
        curve.find("curve_coverage_missed", "the elected Offline point is not at max_supported_concurrency")
