"""What two results may differ in, beside their figures."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from inferledger.derived.differences import hosts_differ, software_differs
from inferledger.derived.fairness import LIMITS
from inferledger.release.dataset import Release

Differences = dict[str, dict[str, object]]
"""Each qualifier that differs, with its ``a`` and ``b``."""

_OF_SYSTEMS = (
    *("accelerator_stated_watts", "accelerator_interconnect", "host_interconnect", "host_networking", "cooling"),
    *("host_memory_gb", "host_cores_per_processor"),
)
QUALIFIERS = (
    *("round", "division", "benchmark", "model", "model_variant", "accuracy_tier", "workload", "scenario"),
    *("derived_from_scenario", "score_unit", "score_statistic", "harness", "token_basis", *LIMITS),
    *("availability", "is_valid", "official_status", "meets_accuracy_target", "suite", "organization", "system_name"),
    *("accelerator", "accelerator_count", "node_count", "power_mode", "host_processor", *_OF_SYSTEMS),
    *("precision", "input_precision", "weights", "weight_transformations", "is_retrained"),
    *("software", "engine", "engine_version"),
    *("run_started_at", "loadgen_version", "target_samples_per_second", "min_duration_ms"),
)
MAIN_QUALIFIERS = (
    *("accuracy_tier", "derived_from_scenario", "harness", *LIMITS, "availability", "is_valid", "official_status"),
    *("organization", "accelerator_count", "node_count", "power_mode", "accelerator_stated_watts"),
    *("accelerator_interconnect", "cooling", "host_processor", "precision", "is_retrained", "engine", "software"),
)
"""Those that may bear on a ratio between two accelerators in one lane and round."""
_JUDGES = {"host_processor": hosts_differ, "software": software_differs}


def with_system_qualifiers(release: Release, results: pl.DataFrame) -> pl.DataFrame:
    """For rows of ``read_results``."""
    facts = release.table("systems").select("system_key", *(name for name in _OF_SYSTEMS if name not in results))
    return results.join(facts, on="system_key", how="left", validate="m:1", maintain_order="left")


def differences(a: Mapping[str, Any], b: Mapping[str, Any], names: Sequence[str] = QUALIFIERS) -> Differences:
    """One host or one software stack that is spelled in two ways is no difference."""
    spelled_otherwise = [name for name, differ in _JUDGES.items() if differ(a, b) is False]
    differing = [name for name in names if a[name] != b[name] and name not in spelled_otherwise]
    return {name: {"a": a[name], "b": b[name]} for name in differing}
