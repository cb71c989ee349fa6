"""Compliance verdicts, which are not always what a test's script prints."""

from typing import NamedTuple

from inferledger.catalog.accuracy import metric
from inferledger.curate.draft import Draft
from inferledger.harness.records import Reading

_WORST_FIRST = ("fail", "inconclusive", "pass")
_TOLERANCE_PERCENT = {"99.9": 0.1}
_DEFAULT_TOLERANCE_PERCENT = 1.0


class _Outcome(NamedTuple):
    verdict: str
    basis: str
    path: str
    reading: Reading | None = None


def add_compliance(draft: Draft) -> None:
    for test, parts in draft.paths.compliance.items():
        scripts = {part: path for part, path in sorted(parts.items()) if part not in ("baseline", "compliance")}
        outcomes = {part: _printed(part, path, draft.read(path)) for part, path in scripts.items()}
        if test == "TEST01":
            outcomes = _test01(draft, parts, outcomes)
        elif test.startswith("TEST04") and outcomes and (not_run := _caching_test_not_run(draft)):
            outcomes = {part: not_run if each.verdict == "pass" else each for part, each in outcomes.items()}
        if not outcomes:
            continue
        worst = min(outcomes.values(), key=lambda outcome: _WORST_FIRST.index(outcome.verdict))
        basis = "; ".join(outcome.basis for outcome in outcomes.values())
        text, line = (worst.reading.text, worst.reading.line) if worst.reading else (None, None)
        draft.rows["compliance"].append((draft.result_id, test, worst.verdict, basis, text, worst.path, line))
        if worst.verdict == "fail" and draft.is_closed and test not in draft.benchmark.facts.tests_not_asked:
            draft.find("compliance_failed", f"{test}: {worst.basis}", worst.path, line)


def _printed(part: str, path: str, said: dict[str, Reading]) -> _Outcome:
    if failure := said.get("failed") or said.get("check_failed"):
        return _Outcome("fail", f"the {part} check failed", path, failure)
    if nothing := said.get("nothing_compared"):
        return _Outcome("inconclusive", f"the {part} check compared no sample", path, nothing)
    if "passed" in said:
        return _Outcome("pass", f"the {part} check passed", path, said["passed"])
    if "check_passed" in said and "complete" in said:
        return _Outcome("pass", f"the {part} checks completed, and none failed", path, said["complete"])
    return _Outcome("inconclusive", f"the {part} check printed no verdict", path)


def _caching_test_not_run(draft: Draft) -> _Outcome | None:
    """TEST04's script compares two rates, and so passes an ordinary run too. One run that repeated a sample will do."""
    runs = {path: draft.read(path) for path in draft.paths.caching_runs}
    if any("repeated" in said for said in runs.values()):
        return None
    for path, said in runs.items():
        if setting := said.get("nothing_repeated"):
            return _Outcome("inconclusive", "the test's run repeated no sample", path, setting)
    return None


def _test01(draft: Draft, parts: dict[str, str], outcomes: dict[str, _Outcome]) -> dict[str, _Outcome]:
    """TEST01 has two checks. Its accuracy check is bit-exact; where that fails, scores are compared instead."""
    anchor = next(iter(parts.values()))
    for part in ("accuracy", "performance"):
        outcomes.setdefault(part, _Outcome("inconclusive", f"the {part} check is absent", anchor))
    exact = outcomes["accuracy"]
    if exact.verdict != "pass":
        cause = exact.basis if exact.verdict == "inconclusive" and exact.reading else "outputs are not shown to match"
        unsettled = exact._replace(verdict="inconclusive", basis=f"{cause}, and no scores settle it")
        outcomes["accuracy"] = _compared_scores(draft, parts) or unsettled
    return outcomes


def _compared_scores(draft: Draft, parts: dict[str, str]) -> _Outcome | None:
    names = list(draft.benchmark.bounds) or draft.benchmark.facts.metrics[:1]
    baseline, compliance = (draft.read(parts.get(part), names) for part in ("baseline", "compliance"))
    outcome = None
    for name in names:
        if name not in baseline or name not in compliance:
            continue
        expected, found = baseline[name].number, compliance[name].number
        if expected is None or not found:
            continue
        gap = abs(1 - expected / found) * 100
        tier_tolerance = _TOLERANCE_PERCENT.get(draft.benchmark.tier or "", _DEFAULT_TOLERANCE_PERCENT)
        allowed = metric(name).tolerance_percent or tier_tolerance
        basis = f"outputs differ, and {name} is {gap:.3f}% from the baseline's, where {allowed:g}% is allowed"
        if gap > allowed:
            return _Outcome("fail", basis, parts["compliance"], compliance[name])
        outcome = outcome or _Outcome("pass", basis, parts["compliance"], compliance[name])
    return outcome
