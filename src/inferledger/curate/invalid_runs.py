"""LoadGen's own reasons for calling a run INVALID, or for giving no estimate."""

import re

from inferledger.curate.run_log import RunLog

_CONDITIONS = {
    "result_perf_constraints_met": "The latency limits were not met.",
    "result_min_duration_met": "The minimum duration was not met.",
    "result_min_queries_met": "The minimum number of queries was not met.",
}
_EARLY_STOPPING = ("early_stopping_result", "early_stopping_ttft_result", "early_stopping_tpot_result")
_NO = ("no", "false")
_LONGEST = 600


def why_invalid(log: RunLog) -> str:
    """Each condition that the run failed, with LoadGen's advice. The last sentence has no full stop."""
    reasons = [sentence for name, sentence in _CONDITIONS.items() if log.text(name) in _NO]
    if log.text("early_stopping_met") in _NO:
        reasons.append(early_stopping_said(log) or "Early stopping was not satisfied.")
    reasons.append(_sentences(log, "result_invalid_reason"))
    return f"LoadGen says that the run is INVALID. {' '.join(reasons).strip():.{_LONGEST}}".rstrip(". ")


def early_stopping_said(log: RunLog) -> str | None:
    """Less the metric: LoadGen may write its verdict on the first token under the heading of the later ones."""
    said = dict.fromkeys(_sentences(log, name).replace("Run successful.", "").strip() for name in _EARLY_STOPPING)
    text = " ".join(filter(None, said))
    return f"Early stopping: {text:.{_LONGEST}}" if text else None


def _sentences(log: RunLog, name: str) -> str:
    remark = log.get(name)
    return " ".join(re.sub(r"\\n|\*", " ", remark.raw_text or "").split()) if remark else ""
