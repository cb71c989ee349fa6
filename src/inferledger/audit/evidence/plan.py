"""A planned deployment, and where a result is not like it."""

from typing import NamedTuple

import msgspec

from inferledger.audit.evidence.qualifiers import SCENARIO_MEANINGS, Row, stated
from inferledger.audit.lineage.trace import shown
from inferledger.catalog.precision import known_precision
from inferledger.catalog.spellings import interconnect
from inferledger.curate.layout import scenario_named
from inferledger.errors import UsageError
from inferledger.schema import SCENARIOS


class Plan(msgspec.Struct, frozen=True):
    """What is None is not compared."""

    scenario: str | None = None
    precision: str | None = None
    accelerator_count: int | None = None
    interconnect: str | None = None


class PlanCheck(NamedTuple):
    aspect: str
    planned: str
    measured: str
    matches: bool
    consequence: str


def parse_plan(scenario: str | None, weights: str | None, accelerator_count: int | None, link: str | None) -> Plan:
    if scenario is not None and scenario_named(scenario) is None:
        raise UsageError(f"{scenario!r} is no scenario. Choose among {', '.join(SCENARIOS)}.")
    if weights is not None and known_precision(weights) is None:
        raise UsageError(f"{weights!r} is no known precision. Write it like fp8, fp4, int8 or bf16.")
    if link is not None and interconnect(link) is None:
        raise UsageError(f"{link!r} is no known interconnect. Write it like NVLink, Infinity Fabric or PCIe.")
    return Plan(
        scenario and scenario_named(scenario),
        weights and known_precision(weights),
        accelerator_count,
        link and interconnect(link),
    )


def check_plan(plan: Plan, result: Row, system: Row) -> list[PlanCheck]:
    """What the result doesn't state can't be said to match."""
    actual = {**result, "interconnect": system["accelerator_interconnect"]}
    consequences = {
        "scenario": f"In {result['scenario']}, {SCENARIO_MEANINGS.get(result['scenario'])}. "
        f"In {plan.scenario}, {SCENARIO_MEANINGS.get(plan.scenario or '')}.",
        "precision": "Speed and accuracy both depend on the precision.",
        "accelerator_count": "Throughput need not grow in proportion to the count.",
        "interconnect": "The link matters where a model is split over accelerators, which the files don't declare.",
    }
    checks = []
    for aspect, planned in msgspec.structs.asdict(plan).items():
        if planned is not None:
            matches = actual[aspect] == planned
            why = "" if matches else consequences[aspect]
            checks.append(PlanCheck(aspect.replace("_", " "), shown(planned), stated(actual[aspect]), matches, why))
    return checks
