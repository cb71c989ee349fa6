"""Whatever upstream's files hold becomes findings. It never breaks a rule, which would stop the whole round."""

import os
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from inferledger.demo.logs import Run
from inferledger_expectations.suites import validate_round
from support.trees import ENDPOINTS, curate, endpoints_summary, every_kind_of_file, parse, result

FILES = every_kind_of_file("summary_results.json") | {
    f"{ENDPOINTS.replace('Offline', 'Server')}/performance/result_summary.json": endpoints_summary(
        "poisson", without=("qps", "tps"), legacy_loadgen_window_duration_ns=9e9
    )
}
for scenario, logged in [("MultiStream", "MultiStream"), ("Offline", "MultiStream"), ("SingleStream", "SingleStream")]:
    FILES |= result(f"closed/Acme/results/edge/resnet50/{scenario}", Run(logged, watts=9))
ODD_NUMBERS = [
    "0",
    "1",
    "-1",
    "0.5",
    "1e-17",
    "1e-300",
    "9e18",
    "1e300",
    "NaN",
    "null",
    "true",
    '""',
    "[]",
    "{}",
    '"x"',
]
INTACT = result("closed/Other/results/box/resnet50/Offline", Run())
EXAMPLES = int(os.environ.get("INFERLEDGER_TEST_EXAMPLES", "3"))


def spoiled(random, copy):
    def number(match):
        return random.choice(ODD_NUMBERS) if random.random() < 0.15 else match[0]

    files = {path.replace("Acme", f"Acme{copy}"): text for path, text in FILES.items() if random.random() < 0.95}
    return {path: re.sub(r"(?<=[ ,=])\d[\d.]*(?=[,}\n])", number, text) for path, text in files.items()}


@settings(max_examples=EXAMPLES, derandomize=True, deadline=None, database=None)
@given(st.randoms(use_true_random=True), st.sampled_from(["v6.1", "v2.0", "v1.0", "v0.7"]))
def test_odd_numbers_never_stop_a_round(random, round_name):
    files = INTACT | {path: text for copy in range(80) for path, text in spoiled(random, copy).items()}
    directories = [f"{round_name}/{each.directory}" for each in parse(files, round_name).layout.results]
    tables = curate(files, round_name)
    assert [rule.explain() for rule in validate_round(tables, directories).blockers] == []
    assert 1 < tables["results"].height < len(directories)
