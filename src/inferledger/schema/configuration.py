"""The columns of ``results`` that say how a run was configured, and how to repeat it."""

from inferledger.schema.model import Column

TIE = (
    Column(
        "configuration_path",
        "string",
        "The submitter's configuration file for the run. Null where none is found.",
        label="Configuration file",
    ),
    Column(
        "configuration_match",
        "string",
        "What ties that file to the run: the system's name and the `target_rate` that the log records too, or the "
        "command in the result's `readme`. With `name` alone, the file may be of another run, and none of its "
        "values is used.",
        allowed=("target_rate", "readme", "name"),
        label="Configuration tied by",
    ),
)

SETTINGS = (
    Column(
        "batch_size",
        "int64",
        "The most samples that one engine takes at once, as configured. Null where the model's parts have several. "
        "In a disaggregated run, this and the other settings are the decode workers'.",
    ),
    Column(
        "max_batch_tokens",
        "int64",
        "The most tokens that one engine takes at once, as configured.",
        label="Tokens in a batch",
    ),
    Column(
        "tensor_parallel",
        "int64",
        "Over how many accelerators one engine splits each layer. Null where the configuration doesn't say.",
        label="Tensor parallelism",
    ),
    Column(
        "pipeline_parallel",
        "int64",
        "Into how many stages one engine splits the model's layers. Null where the configuration doesn't say.",
        label="Pipeline parallelism",
    ),
    Column(
        "expert_parallel",
        "int64",
        "Over how many accelerators one engine spreads the model's experts. Null where the configuration doesn't say.",
        label="Expert parallelism",
    ),
    Column(
        "is_disaggregated",
        "bool",
        "Whether prefill and decode ran on separate workers, as configured.",
        label="Separate prefill and decode",
    ),
    Column("kv_cache_precision", "string", "The KV cache's type, as configured.", label="KV cache precision"),
    Column(
        "speculative_decoding",
        "string",
        "The method of speculative decoding, such as `MTP`. Null where the configuration names none.",
    ),
)

REPRODUCTION = (
    Column("instructions_path", "string", "The result's README, which should say how to repeat it.", label="README"),
    Column("code_path", "string", "The folder of the submitter's code for the benchmark.", label="Code"),
)

COLUMNS = (*TIE, *SETTINGS, *REPRODUCTION)
