"""Collecting a round's findings."""

import hashlib

from inferledger.catalog.findings import finding_kinds


def finding_id(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


class Findings:
    def __init__(self, round_name: str) -> None:
        self.round = round_name
        self.rows: dict[str, tuple[object, ...]] = {}

    def add(
        self,
        code: str,
        message: str,
        *,
        result_id: str | None = None,
        system_key: str | None = None,
        path: str | None = None,
        line: int | None = None,
    ) -> None:
        """Saying the same thing twice makes one finding."""
        facts = (code, finding_kinds()[code].severity, result_id, system_key, path, line, message)
        key = finding_id(self.round, *facts)
        self.rows[key] = (self.round, key, *facts)
