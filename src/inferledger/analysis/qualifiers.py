"""What two results may differ in, beside their figures."""

from collections.abc import Sequence

import polars as pl

from inferledger.derived.differences import Row, hosts_differ, precisions_differ, software_differs
from inferledger.derived.fairness import LIMITS
from inferledger.schema import configuration

Differences = dict[str, dict[str, object]]
"""Each qualifier that differs, with its ``a`` and ``b``."""

_WHAT_RAN = (
    *("round", "division", "benchmark", "model", "model_variant", "workload", "scenario"),
    *("score_unit", "score_statistic", "token_basis", "suite", "system_name", "accelerator"),
)
CONFIGURATION = tuple(column.name for column in configuration.SETTINGS)
"""How the run was configured. Each is null unless a configuration is tied to the run, and sets it."""
MAIN_QUALIFIERS = (
    *("accuracy_tier", "derived_from_scenario", "harness", *LIMITS, "availability", "is_valid", "official_status"),
    *("organization", "accelerator_count", "node_count", "power_mode", "accelerator_stated_watts"),
    *("accelerator_interconnect", "cooling", "host_processor", "precision", "is_retrained", "engine", "software"),
    *CONFIGURATION,
)
"""Those that may bear on a ratio between two accelerators in one lane and round, which ``versus`` shows too."""
_DETAILS = (
    *("meets_accuracy_target", "host_interconnect", "host_networking", "host_memory_gb", "host_cores_per_processor"),
    *("input_precision", "weights", "weight_transformations", "engine_version"),
    *("run_started_at", "loadgen_version", "target_samples_per_second", "min_duration_ms", "configuration_match"),
)
QUALIFIERS = (*_WHAT_RAN, *MAIN_QUALIFIERS, *_DETAILS)
"""Columns of ``results`` or ``systems``. One that is named here is listed by ``compare`` and in evidence packs."""
_JUDGES = {"host_processor": hosts_differ, "software": software_differs, "precision": precisions_differ}
"""The derived tables' own tests of whether two spellings mean one thing."""


def with_system_qualifiers(results: pl.DataFrame, systems: pl.DataFrame) -> pl.DataFrame:
    """For rows that have been through ``with_conditions``."""
    facts = systems.select("system_key", *(name for name in QUALIFIERS if name not in results))
    return results.join(facts, on="system_key", how="left", validate="m:1", maintain_order="left")


def differences(a: Row, b: Row, among: Sequence[str] = QUALIFIERS) -> Differences:
    """One host, software stack or precision that is spelled in two ways is no difference."""
    spelled_otherwise = [name for name, differ in _JUDGES.items() if differ(a, b) is False]
    differing = [name for name in among if a[name] != b[name] and name not in spelled_otherwise]
    return {name: {"a": a[name], "b": b[name]} for name in differing}
