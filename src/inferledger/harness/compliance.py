"""The ``verify_*.txt`` files that the compliance tests' scripts print, and the summaries of the caching test's runs."""

import re

from inferledger.harness.records import Parsed, Reading
from inferledger.harness.text import decode, parser

_STATEMENT = re.compile(
    rb"test +(?:(?P<passed>pass)|(?P<failed>fail))\b"
    rb"|check pass *: *(?:(?P<check_passed>true)|(?P<check_failed>false))"
    rb"|(?P<complete>verification complete)"
    rb"|(?P<nothing_compared>num_perf_log_(?:entries|qsl_idx_match) *= *0\b)"
    rb"|performance_issue_same *: *(?:(?P<repeated>1|true)|(?P<nothing_repeated>0|false))\b"
)


@parser
def parse_verification(data: bytes) -> Parsed:
    """The first line of each kind of statement, under the name that the pattern gives the kind."""
    values: dict[str, Reading] = {}
    data = data.replace("\xa0".encode(), b" ")
    for match in _STATEMENT.finditer(data.lower()):
        if match.lastgroup and match.lastgroup not in values:
            start = data.rfind(b"\n", 0, match.start()) + 1
            text = decode(data[max(start, match.start() - 80) : match.end()]).strip()
            values[match.lastgroup] = Reading(match.lastgroup, text, data.count(b"\n", 0, start) + 1)
    return Parsed(values)
