"""One submitted system: its row, and what it contributes to its results."""

import re

from inferledger.catalog.accelerators import memory_gb
from inferledger.catalog.availability import availability
from inferledger.catalog.benchmarks import Benchmark
from inferledger.catalog.corrections import corrections_of
from inferledger.catalog.engines import find_engine
from inferledger.catalog.organizations import organization
from inferledger.curate import counts
from inferledger.curate.draft import Derivation, Draft, Input, SharedPart
from inferledger.curate.findings import Findings
from inferledger.curate.hardware import Fact, accelerator_and_power, host_facts
from inferledger.curate.hardware_key import hardware_key
from inferledger.curate.system_fields import SystemFields
from inferledger.harness.records import Parsed
from inferledger.schema import RESULTS, SYSTEMS
from inferledger.schema.ids import SystemKey

_AS_DECLARED = {
    "declared_submitter": "submitter",
    "declared_availability": "status",
    "declared_accelerator": "accelerator_model_name",
    "declared_accelerator_memory": "accelerator_memory_capacity",
    "declared_accelerators_per_node": "accelerators_per_node",
}
_TEXT = {
    "system_name": "system_name",
    "host_processor": "host_processor_model_name",
    "software": "framework",
    "other_software": "other_software_stack",
    "operating_system": "operating_system",
    "hardware_notes": "hw_notes",
    "software_notes": "sw_notes",
}
_SOFTWARE_FIELDS = ("framework", "other_software_stack", "sw_notes")
_COPIED_TO_RESULTS = [
    column.name
    for column in RESULTS.columns
    if column.name in SYSTEMS.column_names and column.name != "source_path" and not column.is_numeric
]


class System:
    """Its identity comes from the path, so a missing or broken file leaves a row with nulls."""

    def __init__(self, key: str, path: str | None, parsed: Parsed, findings: Findings) -> None:
        self.key, self.path, self.findings = key, path, findings
        self.identity = SystemKey.parse(key)
        self.fields = SystemFields(path, parsed, corrections_of(key), self._report)
        self.accelerator, facts = accelerator_and_power(self.fields, self.identity.system_id)
        self.declared = counts.declared_count(self.accelerator, *map(self.fields.declared, counts.FIELDS))
        self.counts = self._true_counts()
        facts |= host_facts(self.fields) | self._status_and_size()
        self.row = self._row(facts)
        self.row["hardware_key"] = hardware_key(self.row)
        self._traces = {column: Derivation(fact.inputs) for column, fact in facts.items()}
        if self.row["hardware_key"]:
            named = [field for field in ("system_name", "host_processor_model_name") if self.fields.text(field)]
            self._traces["hardware_key"] = Derivation(self.fields.inputs(*named or ["accelerator_model_name"]))
        self._parts: dict[str, SharedPart] = {}
        self._report_oddities(parsed, self.identity.submitter)

    def describe(self, draft: Draft) -> None:
        if draft.benchmark.name not in self._parts:
            self._parts[draft.benchmark.name] = self._part_for(draft.benchmark)
        draft.shared = self._parts[draft.benchmark.name]
        draft.cells |= draft.shared.cells

    def _status_and_size(self) -> dict[str, Fact]:
        values = {
            ("availability", "status"): availability(self.fields.text("status")),
            ("node_count", "number_of_nodes"): counts.whole_number(self.fields.get("number_of_nodes")),
        }
        return {column: Fact(value, self.fields.inputs(field)) for (column, field), value in values.items() if value}

    def _row(self, facts: dict[str, Fact]) -> dict[str, object]:
        fields, accelerator, total = self.fields, self.accelerator, self.counts[None].total
        has_one_kind = accelerator.kind in ("single", "partition")
        return {
            **dict.fromkeys(SYSTEMS.column_names),
            **{column: fields.declared_text(field) for column, field in _AS_DECLARED.items()},
            **{column: fields.text(field) for column, field in _TEXT.items()},
            **{column: fact.value for column, fact in facts.items()},
            "system_key": self.key,
            **self.identity._asdict(),
            "organization": organization(self.identity.submitter),
            "suite": ",".join(sorted(set(re.findall(r"\w+", (fields.text("system_type") or "").lower())))) or None,
            "accelerator_vendor": accelerator.vendor,
            "accelerator_model": accelerator.model,
            "accelerator_form_factor": accelerator.form_factor,
            "accelerator_memory_gb": accelerator.memory_gb
            or (memory_gb(fields.text("accelerator_memory_capacity")) if has_one_kind else None),
            "accelerator_power_cap_watts": accelerator.power_cap_watts,
            "accelerator_count": total,
            "declared_accelerator_count": self.declared.total,
            "per_accelerator_note": counts.why_not_per_accelerator(accelerator, total),
            "host_processors_per_node": counts.whole_number(fields.get("host_processors_per_node")),
            "source_path": self.path,
        }

    def _part_for(self, benchmark: Benchmark) -> SharedPart:
        """The engine, and sometimes the count, depend on the benchmark."""
        cells, traces = {name: self.row[name] for name in _COPIED_TO_RESULTS}, dict(self._traces)
        count = self.counts.get(benchmark.name, self.counts[None])
        if count.total is not None:
            traces["accelerator_count"] = Derivation(count.inputs, count.formula)
        if count is not self.counts[None] and count.total == 0:
            cells |= {"accelerator": None, "per_accelerator_note": "CPU-only"}
            traces.pop("accelerator", None)
        texts = tuple(self.fields.text(field) or "" for field in _SOFTWARE_FIELDS)
        named, versioned = find_engine(texts, benchmark.family)
        if named:
            cells["engine"] = named.engine
            traces["engine"] = Derivation(self.fields.inputs(_SOFTWARE_FIELDS[named.text_index]))
        if versioned:
            cells["engine_version"] = versioned.version
            traces["engine_version"] = Derivation(self.fields.inputs(_SOFTWARE_FIELDS[versioned.text_index]))
        return SharedPart(cells, traces)

    def _report(self, code: str, message: str, about: Input | None = None) -> None:
        self.findings.add(code, message, system_key=self.key, path=self.path, line=about.line if about else None)

    def _true_counts(self) -> dict[str | None, counts.Count]:
        """By benchmark, with the system's own under None."""
        name = self.fields.get("accelerator_model_name")
        product = counts.declared_count(self.accelerator, *map(self.fields.get, counts.FIELDS))
        found = {
            entry.benchmark: count
            for entry in corrections_of(self.key)
            if entry.declared is not None
            if (count := counts.corrected(product, entry, name, self._report))
        }
        if None not in found:
            count = counts.with_stated_total(product, self.accelerator, name, self._report)
            found[None] = counts.Count(None) if count.total == 0 and self._report_uncounted_gpu() else count
        return found

    def _report_uncounted_gpu(self) -> bool:
        """Whether a system that counts no accelerator shows that it ran on one."""
        described = ("system_name", "host_processor_model_name", "framework")
        texts = {"the id": self.identity.system_id} | {field: self.fields.text(field) or "" for field in described}
        sign = counts.sign_of_a_gpu(self.accelerator, texts)
        if sign:
            message = f"no accelerator is counted, but {sign}, so the count is unknown"
            self._report("accelerator_count_doubtful", message, self.fields.declared("accelerators_per_node"))
        return sign is not None

    def _report_oddities(self, parsed: Parsed, submitter: str) -> None:
        if self.path is None:
            self.findings.add("system_missing", "there is no such file", system_key=self.key, path=self.identity.file)
        for problem in parsed.problems:
            self.findings.add(problem.code, problem.message, system_key=self.key, path=self.path, line=problem.line)
        if self.path is None or (parsed.problems and not parsed.values):
            return
        declared, text = self.fields.declared, self.fields.declared_text
        name, total = declared("accelerator_model_name"), self.counts[None].total
        if text("submitter") != submitter:
            message = f"the file says {text('submitter') or 'nothing'}, and the directory {submitter}"
            self._report("submitter_mismatch", message, declared("submitter"))
        if self.row["availability"] is None:
            self._report("availability_unknown", f"status is {text('status')!r}", declared("status"))
        if self.accelerator.kind != "none" and not self.accelerator.known:
            self._report("accelerator_unknown", f"{self.accelerator.name} is not in the catalog", name)
        if self.accelerator.caveat:
            self._report("accelerator_caveat", self.accelerator.caveat, name)
        if conflict := self.accelerator.memory_conflict:
            self._report("accelerator_memory_differs", conflict, declared("accelerator_memory_capacity"))
        is_unreadable = total is None and self.declared.total is None
        if is_unreadable or (total is not None and (self.accelerator.kind == "none") != (total == 0)):
            message = ", ".join(f"{field} is {text(field)!r}" for field in (*counts.FIELDS, "accelerator_model_name"))
            self._report("accelerator_count_doubtful", message, declared("accelerators_per_node"))
