"""The columns of ``results`` that say how a run performed: its rates, latencies and power."""

from inferledger.schema import shared
from inferledger.schema.model import Column

_COMPARABLE = "per_accelerator_note IS NULL"

RATES = (
    Column(
        "samples_per_second",
        "float64",
        "The requests, such as prompts or images, that the whole system completed each second. Null in SingleStream "
        "and MultiStream.",
        label="Samples/s, total",
        unit="samples/s",
    ),
    Column(
        "tokens_per_second",
        "float64",
        "The output tokens that the whole system wrote each second. Longer answers raise it. Null in SingleStream and "
        "MultiStream.",
        label="Tokens/s, total",
        unit="tokens/s",
    ),
    Column("sample_count", "int64", "The samples of the timed run.", label="Samples in the timed run", unit="samples"),
    Column(
        "tokens_per_sample",
        "float64",
        "TOKENS_PER_SAMPLE of the accuracy run.",
        label="Tokens per sample, accuracy run",
        unit="tokens",
    ),
    Column(
        "measured_tokens_per_sample",
        "float64",
        "The mean output length of the timed run.",
        label="Tokens per sample",
        unit="tokens",
        formula="tokens_per_second / samples_per_second",
    ),
    Column(
        "token_basis",
        "string",
        "Whether tokens were counted, are a constant per sample (gptj), or mean what each harness chose. Whisper "
        "has both kinds: `counted` where the mean length is that of token ids, and `harness_defined` for words.",
        allowed=("counted", "constant", "harness_defined"),
    ),
    Column(
        "implied_samples_per_second",
        "float64",
        "Samples/s as it is often estimated, from the accuracy run's answer length. Prefer `samples_per_second`.",
        label="Samples/s implied by tokens",
        unit="samples/s",
        formula="tokens_per_second / tokens_per_sample",
    ),
    Column(
        "reference_tokens_per_sample",
        "float64",
        "The benchmark's reference output length.",
        label="Reference length",
        unit="tokens",
    ),
    Column(
        "normalized_tokens_per_second",
        "float64",
        "Tokens/s if every answer had the reference length.",
        label="Tokens/s at the reference length",
        unit="tokens/s",
        formula="samples_per_second * reference_tokens_per_sample",
    ),
)

ACCELERATORS = (
    shared.ACCELERATOR,
    shared.DECLARED_ACCELERATOR,
    shared.ACCELERATOR_COUNT,
    shared.NODE_COUNT,
    Column(
        "samples_per_second_per_accelerator",
        "float64",
        "The system's samples/s over its accelerators: the figure to compare hardware by. Derived here, and not "
        "verified by MLCommons.",
        label="Samples/s per accelerator",
        unit="samples/s",
        formula="samples_per_second / accelerator_count",
        only_where=_COMPARABLE,
    ),
    Column(
        "tokens_per_second_per_accelerator",
        "float64",
        "The system's tokens/s over its accelerators. Longer answers raise it, so places go by samples. Derived here, "
        "and not verified by MLCommons.",
        label="Tokens/s per accelerator",
        unit="tokens/s",
        formula="tokens_per_second / accelerator_count",
        only_where=_COMPARABLE,
    ),
    Column(
        "accelerator_seconds_per_sample",
        "float64",
        "Accelerator time for one sample. Derived here, and not verified by MLCommons.",
        label="Accelerator time per sample",
        unit="s",
        formula="accelerator_count / samples_per_second",
        only_where=_COMPARABLE,
    ),
    shared.PER_ACCELERATOR_NOTE,
)

LATENCY = (
    Column(
        "latency_p99_ms",
        "float64",
        "The time within which 99 in 100 queries were answered in full. Null in Offline and on derived results.",
        label="p99 latency",
        unit="ms",
    ),
    Column(
        "ttft_p99_ms",
        "float64",
        "The time to first token that 99 in 100 requests stayed within. Null in Offline.",
        label="p99 TTFT",
        unit="ms",
    ),
    Column(
        "tpot_p99_ms",
        "float64",
        "The time per output token that 99 in 100 answers stayed within. Null in Offline.",
        label="p99 TPOT",
        unit="ms",
    ),
    Column(
        "latency_limit_ms",
        "float64",
        "The end-to-end limit, as logged; else the closed division's.",
        label="Latency limit",
        unit="ms",
    ),
    Column(
        "ttft_limit_ms",
        "float64",
        "The TTFT limit, as logged; else the closed division's.",
        label="TTFT limit",
        unit="ms",
    ),
    Column(
        "tpot_limit_ms",
        "float64",
        "The TPOT limit, as logged; else the closed division's.",
        label="TPOT limit",
        unit="ms",
    ),
)

POWER = (
    Column(
        "power_watts",
        "float64",
        "Mean measured power of the whole system during the timed run.",
        label="Measured power",
        unit="W",
    ),
    Column(
        "energy_per_query_joules",
        "float64",
        "The official figure of SingleStream and MultiStream.",
        label="Energy per query",
        unit="J",
    ),
    Column(
        "joules_per_sample",
        "float64",
        "The whole system's energy for one sample, from measured power only. On latency scenarios, a query's energy "
        "over its samples.",
        label="Energy per sample",
        unit="J",
        formula="power_watts / samples_per_second",
    ),
    Column(
        "joules_per_token",
        "float64",
        "The whole system's energy for one output token, from measured power only.",
        label="Energy per token",
        unit="J",
        formula="power_watts / tokens_per_second",
    ),
)

SERVING = (
    Column(
        "tokens_per_second_per_user",
        "float64",
        "The speed at which 99 in 100 answers are written, or faster, after their first token. Null in Offline.",
        label="Tokens/s per user",
        unit="tokens/s",
        formula="1000 / tpot_p99_ms",
        only_where="tpot_p99_ms > 0",
    ),
    Column(
        "concurrent_samples",
        "float64",
        "The requests in flight in the whole system, on average: samples/s times the mean latency in seconds. Null "
        "outside Server and Interactive.",
        label="Requests in flight",
        unit="samples",
    ),
)
