"""The outcome of validating a set of tables. A release keeps them in ``validation.json``."""

import msgspec

from inferledger.rounds import ENDPOINTS

VALIDATION = "validation.json"


class FailingRow(msgspec.Struct, frozen=True):
    key: str
    path: str | None = None


class DescribedExpectation(msgspec.Struct, frozen=True):
    expectation_type: str
    columns: list[str]
    bounds: str
    """Its limits or its set of values, in words. Empty if it has neither."""
    fails_when: str


class RuleOutcome(msgspec.Struct, frozen=True, omit_defaults=True):
    rule: str
    description: str
    blocking: bool
    passed: bool
    rows_checked: int
    failing_rows: int = 0
    problems: list[str] = []
    """The expectations that were not met."""
    examples: list[FailingRow] = []
    table: str | None = None
    """The table that the rule is about. Older releases don't say."""
    expectations: list[DescribedExpectation] = []
    """All that the rule expects, met or not. Older releases don't say."""

    def explain(self, most: int = 3) -> str:
        rows = ", ".join(row.key + (f" ({row.path})" if row.path else "") for row in self.examples[:most])
        more = f" and {self.failing_rows - most} more" if self.failing_rows > most else ""
        return f"{self.rule}: {'; '.join(self.problems)}" + (f", in {rows}{more}" if rows else "")


class Verdict(msgspec.Struct, frozen=True):
    rows_digest: str
    """Ties the report to exactly the rows that were validated."""
    rules: list[RuleOutcome]

    @property
    def blockers(self) -> list[RuleOutcome]:
        return [rule for rule in self.rules if rule.blocking and not rule.passed]


class Validation(msgspec.Struct, frozen=True, omit_defaults=True):
    rounds: dict[str, Verdict]
    comparisons: Verdict
    endpoints: Verdict | None = None

    @property
    def parts(self) -> dict[str, Verdict]:
        return self.rounds | ({ENDPOINTS: self.endpoints} if self.endpoints else {})
