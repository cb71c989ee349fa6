"""Made-up results of MLPerf Endpoints, in the files of its v1.0 format."""

import json
from dataclasses import dataclass
from typing import Any

import yaml

_LOADS = {
    8: "low_latency",
    16: "low_concurrency",
    48: "med_concurrency",
    96: "med_concurrency",
    256: "high_concurrency",
    512: "high_concurrency",
    1024: "high_concurrency",
}
_HIGHEST = max(_LOADS)
_SECONDS = 1500
_AGENTIC_MODEL = "kimi-k3"

Documents = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class MadeUpCurve:
    """Seven points that keep every rule. The curve is agentic if its model is ``kimi-k3``."""

    submitter: str = "Fictional_Foundry"
    accelerator: str = "Fictional Comet"
    nodes: int = 2
    per_node: int = 4
    model: str = "gpt-oss-120b"
    entry: int = 1
    top_speed: float = 320.0
    """The tokens/s that a lone user would get."""
    users_at_half_speed: float = 200.0

    @property
    def is_agentic(self) -> bool:
        return self.model == _AGENTIC_MODEL

    @property
    def dataset(self) -> str:
        return "agentic_combined" if self.is_agentic else "mlperf_gpt_oss_performance"

    @property
    def system_dir(self) -> str:
        system = f"{self.accelerator.split()[-1]}x{self.nodes * self.per_node}"
        return f"{self.submitter}/1.0.0.{self.model}.{self.dataset}.{self.entry}/results/{system}"

    @property
    def curve_id(self) -> str:
        return f"{self.system_dir}/{self.model}"

    def documents(self) -> Documents:
        """Each file's content, by path, before it is written as text."""
        documents = {f"{self.system_dir}/system_power.json": self._power()}
        for users in _LOADS:
            point = f"{self.curve_id}/r{users}"
            documents[f"{point}/point.yaml"] = self._settings(users)
            documents[f"{point}/result_summary.json"] = self._summary(users)
            documents[f"{point}/system_desc.json"] = self._description()
            documents[f"{point}/accuracy_results.json"] = self._accuracy()
        return documents

    def files(self) -> dict[str, str]:
        return {path: as_text(path, document) for path, document in self.documents().items()}

    def _settings(self, users: int) -> dict[str, Any]:
        return {
            "concurrency": users,
            "region": _LOADS[users],
            "offline": "elected" if users == _HIGHEST and not self.is_agentic else "none",
            "division": "Standardized",
            "model_name": self.model,
            "model_precision": "fp4",
            "dataset": self.dataset,
            "max_supported_concurrency": _HIGHEST,
            "target_cohort": "2026-11-C0",
            "runtime_settings": {"load_pattern": "agentic_inference" if self.is_agentic else "concurrency"},
        }

    def _summary(self, users: int) -> dict[str, Any]:
        speed = self.top_speed / (1 + users / self.users_at_half_speed)
        tokens = round(speed * users * _SECONDS)
        first_token_ns = (80 + users) * 10**6
        return {
            "n_samples_completed": tokens // 470,
            "n_samples_failed": 0,
            "duration_ns": _SECONDS * 10**9,
            "complete": True,
            "ttft": {"percentiles": {"95.0": first_token_ns * 1.25, "90.0": first_token_ns}},
            "tpot": {"percentiles": {"90.0": round(1.05e9 / speed)}},
            "latency": {"total": users * _SECONDS * 10**9},
            "output_sequence_lengths": {"total": tokens},
            "tps": tokens / _SECONDS,
            "output_sequence_lengths_full_run": {"output_sequence_lengths": {"avg": 470}},
        }

    def _description(self) -> dict[str, Any]:
        accelerator = {"accelerator_model_name": self.accelerator, "accelerators_per_node": self.per_node}
        node_type = {"system_node_ensemble_id": 0, "number_of_nodes": self.nodes}
        return {
            "system_name": f"{self.accelerator} x{self.nodes * self.per_node}",
            "system_availability_status": "Available",
            "serving_framework": "Pretend 2.0",
            "node_types": [node_type | {"accelerator_info": [accelerator] if self.per_node else []}],
        }

    def _accuracy(self) -> dict[str, Any]:
        scores = [("swe_bench", "accuracy", 0.945), ("performance", "performance", 0.59)]
        return {
            "accuracy_scores": [
                {"dataset_name": name, "dataset_type": kind, "score": score, "unit_samples": 200, "complete": True}
                for name, kind, score in (scores if self.is_agentic else [("made_up", "accuracy", 0.83)])
            ]
        }

    def _power(self) -> dict[str, Any]:
        components = {
            "cpu": {"count_per_node": 2, "tdp_per_unit": {"value_w": 300}},
            "accelerator": {"count_per_node": self.per_node, "tdp_per_unit": {"value_w": 850}},
            "scale_up_network": {"method": "none"},
        }
        node_set = {"system_node_ensemble_id": 0, "nodes_provisioned": self.nodes, "power_method": "component_sum"}
        return {"cooling": "air", "node_sets": [node_set | {"components": components}]}


def as_text(path: str, document: dict[str, Any]) -> str:
    return yaml.safe_dump(document, sort_keys=False) if path.endswith(".yaml") else json.dumps(document, indent=2)


def demo_curve_files() -> dict[str, str]:
    """Two curves that cross: one system is the faster for a few users, and the other for many."""
    rival = MadeUpCurve("Imaginary_Inc", "Imaginary Quill", 1, 8, entry=2, top_speed=210, users_at_half_speed=520)
    return MadeUpCurve().files() | rival.files()
