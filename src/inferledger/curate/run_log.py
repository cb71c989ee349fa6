"""A timed run's values, from whichever of its files has them."""

from inferledger.catalog.rounds import ScoreRule, formula_inputs
from inferledger.curate.draft import (
    Derivation,
    Draft,
    Input,
    UnreadableResultError,
    file_input,
    is_positive,
    why_unusable,
)
from inferledger.harness.records import Reading


class RunLog:
    """The first file that has a name gives its value."""

    def __init__(self, draft: Draft, sources: list[tuple[str | None, dict[str, Reading]]]) -> None:
        self.draft = draft
        self.sources = sources

    def get(self, name: str) -> Input | None:
        for path, values in self.sources:
            if name in values:
                return file_input(name, path, values[name])
        return None

    def number(self, name: str) -> float | None:
        value = self.get(name)
        return value.input_value if value else None

    def text(self, name: str) -> str:
        """In lower case, and empty where no file has it."""
        value = self.get(name)
        return (value.raw_text or "").lower() if value else ""

    def __contains__(self, name: str) -> bool:
        return any(name in values for _, values in self.sources)

    def derivation(self, formula: str) -> Derivation | None:
        """The formula with its inputs, if all are there and usable."""
        inputs = []
        for name in formula_inputs(formula):
            if (value := self.get(name)) is None or not self.draft.usable(value):
                return None
            inputs.append(value)
        return _over(inputs, formula)

    def trace(self, column: str, formula: str) -> None:
        if derivation := self.derivation(formula):
            self.draft.traces[column] = derivation

    def score(self, formula: str) -> Derivation:
        inputs = []
        for name in formula_inputs(formula):
            if (value := self.get(name)) is None:
                raise self.lacks(name)
            if not is_positive(value.input_value):
                raise UnreadableResultError(why_unusable(value), value.path, value.line)
            inputs.append(value)
        return _over(inputs, formula)

    def lacks(self, name: str) -> UnreadableResultError:
        """The error for a missing value, pointing at what went wrong with the file if anything did."""
        paths = [path for path, _ in self.sources if path]
        for path in paths:
            for problem in self.draft.files.file(path).problems:
                return UnreadableResultError(f"the log has no {name}: {problem.message}", path, problem.line)
        last_lines = [max((value.line for value in values.values()), default=1) for p, values in self.sources if p]
        message = f"the log has no {name}; it may be cut short or of another kind of run"
        return UnreadableResultError(message, *next(zip(paths, last_lines, strict=True), ()))


def _over(inputs: list[Input], formula: str) -> Derivation:
    """A lone name needs no formula."""
    return Derivation(inputs, None if formula.strip('"') == inputs[0].input_name else formula)


def as_logged(scenario: str) -> str:
    """Neither harness knows Interactive: it is run and logged as Server."""
    return "Server" if scenario == "Interactive" else scenario


def set_score(draft: Draft, rule: ScoreRule, score: Derivation, logged_scenario: str | None) -> None:
    """``logged_scenario`` is given only for a derived result."""
    draft.traces["score"] = score
    draft.traces["source_line"] = Derivation(
        [Input("column", "score", score.inputs[0].line, note="the line of the score's first input")]
    )
    draft.cells |= {
        "score_unit": rule.unit,
        "score_statistic": rule.statistic,
        "higher_is_better": rule.unit != "ms",
        "derived_from_scenario": logged_scenario,
        "source_path": score.inputs[0].path,
    }
