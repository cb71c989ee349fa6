"""Lineage forwards: from whatever names a result to upstream's lines."""

import msgspec

from inferledger.analysis.caveats import doubts
from inferledger.analysis.lookup import find_result
from inferledger.analysis.notebook import Columns, html_answer
from inferledger.audit.lineage.points import find_point, trace_point
from inferledger.audit.lineage.trace import Trace, TracedValue, shown, trace
from inferledger.release.dataset import Release


class Lineage(Trace, kw_only=True):
    """``values`` has a tree for each column: its value and formula, and inputs that end in a path and a line."""

    caveats: str | None

    @property
    def headline(self) -> str:
        what = f"the {self.values[0].column_name}" if len(self.values) == 1 else "each value"
        kind = " (synthetic data)" if self.synthetic else ""
        return f"This is where {what} of the result comes from, in release {self.release}{kind}."

    def _repr_html_(self) -> str:
        columns: Columns = {
            "column": [value.column_name for value in self.values],
            "value": [shown(value.value, value.unit) for value in self.values],
            "formula": [value.formula for value in self.values],
            "read from": [_places(value) or value.note for value in self.values],
        }
        notes = [f"The result is in doubt: {doubts(self.caveats)}."] if self.caveats else []
        return html_answer(self.headline, self.result_id, columns, notes=notes)


def _places(value: TracedValue) -> str:
    places = (item.path + (f":{item.line}" if item.line else "") for item in value.inputs if item.path)
    return ", ".join(dict.fromkeys(places))


def lineage(release: Release, result: str, column: str | None = None) -> Lineage:
    """Where one column of a result comes from, or all that have lineage, the score first.

    ``result`` is a ``result_id``, an upstream URL or path, or words that match one result. It may also name
    a point of MLPerf Endpoints, whose ``point_dir`` is then the answer's ``result_id``.
    """
    if point := find_point(release, result):
        caveats = release.scan("curve_points").filter(point_dir=point).select("caveats").collect().item()
        return Lineage(**msgspec.structs.asdict(trace_point(release, point, column)), caveats=caveats)
    result_id = find_result(release, result)
    traced = msgspec.structs.asdict(trace(release, result_id, column))
    return Lineage(**traced, caveats=caveats_of(release, result_id))


def caveats_of(release: Release, result_id: str) -> str | None:
    caveats: str | None = release.scan("results").filter(result_id=result_id).select("caveats").collect().item()
    return caveats
