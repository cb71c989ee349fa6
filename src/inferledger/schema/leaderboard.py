"""The ``leaderboard`` table."""

from dataclasses import replace

from inferledger.schema import shared
from inferledger.schema.comparisons import of_results
from inferledger.schema.details import SYSTEMS
from inferledger.schema.dimensions import ACCELERATORS, BENCHMARKS
from inferledger.schema.model import Column, Table

_BENCHMARK = Column(
    "benchmark",
    "string",
    "The name that the commands take, such as `llama2-70b`. It has a tier only where the tiers don't compare, as in "
    "`bert-99.9`, and each task has a name of its own. `results` and `benchmarks` add the tier to every name, so never "
    "join on it. `task` and `reference_model` are here, and `result_id` leads to `results`.",
    required=True,
)
_PLACE = Column(
    "place",
    "int64",
    "In its round, benchmark and scenario, as `rank` gives it: by samples/s per accelerator, or by score in "
    "SingleStream and MultiStream. 1 is best, and ties share a place. Null where there is no rate per accelerator: "
    "CPU-only systems, slices of an accelerator, and mixed or uncounted ones.",
)
_SHORT_NAME = ACCELERATORS.column("accelerator_short_name")
_SCORE = replace(
    *of_results("score"),
    description="The official figure of the whole system, in `score_unit`. A larger system scores more, and a latency "
    "is better when lower, so order by `place`. The unit and the definition may change between rounds.",
)

LEADERBOARD = Table(
    "leaderboard",
    "One row is one run that the commands count by default: closed division, Available, valid, and not contradicted "
    "by the round's own table. Start here. A run is here once in its lane, whatever tiers, suites or system ids it "
    "was filed under. Choose a `round`, a `benchmark` and a `scenario`, and order by `place`. Across rounds, keep to "
    "`is_datacenter` or to `is_edge`. Figures per accelerator are derived here, and not verified by MLCommons.",
    key=("result_id",),
    columns=(
        *of_results("round"),
        _BENCHMARK,
        *of_results("scenario"),
        _PLACE,
        _SHORT_NAME.optional(f"{_SHORT_NAME.description} Null where the system has no accelerator."),
        *of_results("accelerator_count", "organization", "system_name"),
        *of_results("samples_per_second_per_accelerator", "tokens_per_second_per_accelerator", "caveats"),
        *of_results("samples_per_second", "tokens_per_second", "token_basis"),
        *of_results("tokens_per_second_per_user", "concurrent_samples"),
        *of_results("ttft_p99_ms", "tpot_p99_ms", "latency_p99_ms", "joules_per_sample"),
        _SCORE,
        *of_results("score_unit", "higher_is_better", "accelerator"),
        ACCELERATORS.column("accelerator_family"),
        SYSTEMS.column("accelerator_vendor"),
        *of_results("power_mode", "precision", "engine"),
        *of_results("batch_size", "tensor_parallel", "is_disaggregated", "kv_cache_precision", "speculative_decoding"),
        *map(BENCHMARKS.column, ("task", "reference_model")),
        *shared.SUITE_FLAGS,
        *shared.TIER_FLAGS,
        *of_results("round_order", "lane_id", "result_id", "source_url"),
    ),
)
