"""Made-up configurations, in each of the forms, for the results of ``trees``."""

from inferledger.demo.logs import Run
from support.trees import result

ACME = "closed/Acme"
SERVER = f"{ACME}/results/Big-Box_TRT/llama2-70b-99/Server"
CLASSES = f"{ACME}/configs/llama2-70b"
EXPORTS = f"{ACME}/configs/big_box/Server/llama2-70b.py"
RATE = 80


def served(directory=SERVER, **facts):
    """A run whose log records a target rate of ``RATE``. The made-up logs aim 1% above what they reach."""
    return result(directory, Run("Server", RATE / 1.01, 290), **{"framework": "TensorRT 10.2", **facts})


def classes(custom=""):
    return {
        f"{CLASSES}/__init__.py": """\
from configs.configuration import BenchmarkConfiguration
class Base(BenchmarkConfiguration):
    llm_gen_config_path = "generation.json"
    precision = "fp16"
    trtllm_build_flags = {"max_num_tokens": 2048, "pipeline_parallelism": 1}
""",
        f"{CLASSES}/Server/__init__.py": """\
from importlib import import_module
Base = import_module("configs.llama2-70b").Base
@ConfigRegistry.register(HarnessType.Custom, AccuracyTarget.k_99, PowerSetting.MaxP)
class Small(Base):
    system = KnownSystem.Small
    tensor_parallelism = 2
    use_fp8 = True
    server_target_qps = 20
""",
        f"{CLASSES}/Server/custom.py": f"""\
from . import *
@ConfigRegistry.register(HarnessType.Custom, AccuracyTarget.k_99, PowerSetting.MaxP)
class Big(Small):
    system = KnownSystem.BIG_BOX
    server_target_qps = Small.server_target_qps * 4
    gpu_batch_size = {{"llama2-70b": 512 * 2}}
    trtllm_build_flags = {{"max_num_tokens": 4096}}
{custom}""",
    }


def exports(entries="", rate=RATE, after=""):
    return f"""\
import code.common.constants as C
base = {{
    loadgen_fields.server_target_qps: {rate},
    llm_fields.llm_gen_config_path: "generation.json",
    model_fields.gpu_batch_size: {{
        "llama2-70b": 3072,
    }},
    llm_fields.tensor_parallelism: 1,
    llm_fields.trtllm_checkpoint_flags: {{"kv_cache_dtype": "fp8"}},
    {entries}
}}
EXPORTS = {{C.WorkloadSetting(C.HarnessType.Custom, C.AccuracyTarget(0.99), C.PowerSetting.MaxP): base}}
{after}
"""


DECODE_ENGINE = """\
tensor_parallel_size: 16
moe_expert_parallel_size: 16
max_batch_size: 128
kv_cache_config:
  dtype: fp8
speculative_config:
  decoding_type: MTP
"""

VLLM_ENGINE = """\
sglang_engine_config:
  max_running_requests: 999
vllm_engine_config:
  model: /model/llama2/{weights}/
  max_num_seqs: 3096
  tensor_parallel_size: 1
  kv_cache_dtype: auto
"""


def readme(arguments="", name="server_mi355x"):
    command = f"python main.py \\\n  --config-path /lab/code/llama2-70b-99.9/ \\\n  --config-name {name} \\\n"
    return (
        f"```bash\n{command}  test_mode=performance {arguments}\n\n"
        f"{command}  test_mode=accuracy vllm_engine_config.max_num_seqs=1\n```\n"
    )


def on_amd(division="closed", weights="fp8_quantized", **facts):
    directory = f"{division}/Acme/results/8xMI355X/llama2-70b-99/Server"
    return served(directory, **{"accelerator": "AMD Instinct MI355X", "framework": "PyTorch 2.9", **facts}) | {
        f"{directory}/README.md": readme(),
        f"{division}/Acme/src/llama2-70b-99/server_mi355x.yaml": VLLM_ENGINE.format(weights=weights),
    }
