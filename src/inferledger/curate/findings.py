"""Collecting a round's findings."""

import hashlib

from inferledger.catalog.findings import finding_kinds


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
        finding_id = hashlib.sha256(ascii((self.round, *facts)).encode()).hexdigest()[:16]
        self.rows[finding_id] = (self.round, finding_id, *facts)
