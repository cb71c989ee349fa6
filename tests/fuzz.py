"""Fuzz one parser with atheris, outside CI: `python tests/fuzz.py detail -max_total_time=180`.

Turn whatever it finds into a test in tests/harness.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["inferledger.harness"]):
    from support.parsers import PARSERS, check_is_storable

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in PARSERS:
        sys.exit(f"Name a parser: {', '.join(PARSERS)}")
    parse, sample = PARSERS[sys.argv[1]]
    seeds = Path(tempfile.mkdtemp(prefix="inferledger-fuzz-"))
    for encoding in ("utf-8", "utf-16"):
        (seeds / encoding).write_text(sample[:3000], encoding)
    options = [f"-artifact_prefix={seeds}/", "-timeout=5", *sys.argv[2:], str(seeds)]
    atheris.Setup([sys.argv[0], *options], lambda data: check_is_storable(parse(data), data))
    atheris.Fuzz()
