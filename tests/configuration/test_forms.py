import pytest

from inferledger.schema.configuration import SETTINGS
from support import configured as made
from support.configured import ACME, CLASSES, EXPORTS, SERVER
from support.trees import curate, findings, only_row, parse

AMD_README = f"{ACME}/results/8xMI355X/llama2-70b-99/Server/README.md"
RUN_FOLDER = f"{ACME}/configs/llama2_70b/Big-Box/{{}}/Server"


def settings(files):
    row = only_row(files)
    return row["configuration_match"], {each.name: row[each.name] for each in SETTINGS if row[each.name] is not None}


def place(tables, column):
    return tables["lineage"].filter(column_name=column, input_index=0).select("path", "line", "raw_text").row(0)


def test_classes_inherit_across_three_files_and_each_value_leads_to_the_line_that_sets_it():
    tables = curate(made.served(precision="fp16") | made.classes())
    (row,) = tables["results"].to_dicts()
    assert (row["configuration_match"], row["batch_size"], row["max_batch_tokens"]) == ("target_rate", 1024, 4096)
    assert place(tables, "batch_size") == (f"{CLASSES}/Server/custom.py", 6, "512 * 2")
    assert place(tables, "tensor_parallel") == (f"{CLASSES}/Server/__init__.py", 6, "2")
    assert place(tables, "pipeline_parallel") == (f"{CLASSES}/__init__.py", 5, "1")
    assert (row["precision"], row["declared_precision"], row["engine"]) == ("fp8", "fp16", "TensorRT-LLM")
    assert row["engine_version"] is None
    assert len(findings(tables, "declaration_overruled")) == 2
    written = dict(tables["declarations"].select("field", "declared_value").rows())
    assert written["llama2-70b-99/Server:precision"] == "fp16"


def test_an_untied_run_does_not_keep_a_precision_that_no_configuration_has():
    row = only_row(made.served(SERVER.replace("Big-Box", "Other"), precision="fp16") | made.classes())
    assert (row["configuration_match"], row["precision"], row["caveats"]) == (None, None, "precision_doubtful")


@pytest.mark.parametrize(
    ("registered", "tied"),
    [
        ("HarnessType.Custom, AccuracyTarget.k_99, PowerSetting.MaxP, 'TP4'", False),
        ("HarnessType.Custom, AccuracyTarget.k_99_9, PowerSetting.MaxP", True),
        ("HarnessType.Custom, AccuracyTarget.k_99, PowerSetting.MaxQ", True),
        ("HarnessType.Triton, AccuracyTarget.k_99, PowerSetting.MaxP", True),
        ("HarnessType.Custom, AccuracyTarget.k_99, PowerSetting.MaxP, ModelOpt.DepthPruned", True),
    ],
)
def test_a_rival_with_the_same_rate_unties_the_run_only_if_it_is_for_the_same_tier_and_mode(registered, tied):
    rival = f"@ConfigRegistry.register({registered})\nclass Rival(Big):\n    tensor_parallelism = 4\n"
    match, values = settings(made.served() | made.classes(rival))
    assert (match, values.get("tensor_parallel")) == (("target_rate", 2) if tied else ("name", None))


def test_a_class_whose_parent_is_in_a_broken_file_gives_no_value_and_costs_no_result():
    tables = curate(made.served() | made.classes() | {f"{CLASSES}/__init__.py": "class Base(:\n"})
    assert tables["results"].select("configuration_match", "batch_size").rows() == [("name", None)]
    assert [row["line"] for row in findings(tables, "configuration_unreadable")] == [1]


def test_exports_give_their_values():
    assert settings(made.served() | {EXPORTS: made.exports()}) == (
        "target_rate",
        {"batch_size": 3072, "tensor_parallel": 1, "is_disaggregated": False, "kv_cache_precision": "fp8"},
    )


@pytest.mark.parametrize(
    ("entries", "after", "batch_size"),
    [
        ("llm_fields.trtllm_runtime_flags: {'max_batch_size': 64},", "", 64),
        ("llm_fields.trtllm_runtime_flags: {'max_batch_size': cap()},", "", None),
        ("llm_fields.trtllm_runtime_flags: shared_flags,", "", None),
        ("model_fields.gpu_batch_size: {'encoder': 8, 'decoder': 8},", "", None),
        ("", "base[model_fields.gpu_batch_size]['llama2-70b'] = 7", 7),
        ("", "base.update({model_fields.gpu_batch_size: 9})", 9),
        ("", "other = copy.deepcopy(base)\nother[model_fields.gpu_batch_size]['llama2-70b'] = 7", 3072),
        ("", "if fast:\n    base[model_fields.gpu_batch_size] = 7", None),
        ("", "def tune():\n    base.clear()\ntune()", None),
        ("", "tune(base)", None),
    ],
)
def test_the_batch_size_is_the_one_in_force_or_null(entries, after, batch_size):
    assert only_row(made.served() | {EXPORTS: made.exports(entries, after=after)})["batch_size"] == batch_size


def test_two_settings_that_disagree_on_the_parallelism_give_none():
    other = "llm_fields.trtllm_build_flags: {'tensor_parallelism': 2},"
    row = only_row(made.served() | {EXPORTS: made.exports(other)})
    assert (row["batch_size"], row["tensor_parallel"]) == (3072, None)


def test_another_rate_gives_the_file_and_none_of_its_values():
    files = made.served() | {EXPORTS: made.exports(rate=80.01)}
    assert settings(files) == ("name", {})
    assert [row["path"] for row in findings(curate(files), "configuration_untied")] == [EXPORTS]


def test_on_several_nodes_silence_does_not_prove_that_the_workers_were_of_one_kind():
    assert only_row(made.served(nodes=2) | {EXPORTS: made.exports()})["is_disaggregated"] is None


DECODE = {
    "batch_size": 128,
    "tensor_parallel": 16,
    "expert_parallel": 16,
    "is_disaggregated": True,
    "kv_cache_precision": "fp8",
    "speculative_decoding": "MTP",
}


def test_a_disaggregated_run_has_its_decode_workers_settings_and_never_those_of_the_client():
    engine = "configs/x16/Server/disagg_decode/llama2-70b.yml"
    cluster = f"llm_fields.dynamo_cluster: {{'decode': {{'trtllm_yml_override': '/work/{engine}'}}}},"
    files = made.served() | {EXPORTS: made.exports(cluster)}
    assert settings(files | {f"{ACME}/{engine}": made.DECODE_ENGINE}) == ("target_rate", DECODE)
    assert settings(files) == ("target_rate", {"is_disaggregated": True})


def variables(**values):
    return "variables:\n" + "".join(f"  {name}:\n    value: {value}\n" for name, value in values.items())


@pytest.mark.parametrize(("shared_rate", "expected"), [(68, ("target_rate", DECODE)), (80, ("name", {}))])
def test_run_folders_are_told_apart_by_an_overridden_rate(shared_rate, expected):
    plain, dynamo = RUN_FOLDER.format("TRTLLM"), RUN_FOLDER.format("DYNAMO")
    files = made.served() | {
        f"{plain}/harness.py": made.exports(rate=shared_rate),
        f"{plain}/llama2_config_sflow.yaml": variables(TRTLLM_YAML=f"{plain.replace(ACME, '/work')}/ifb.yaml"),
        f"{plain}/ifb.yaml": "max_batch_size: 5\n",
        f"{dynamo}/llama2_config_sflow.yaml": variables(
            TRTLLM_YAML_GEN=f"{dynamo.replace(ACME, '${{ variables.WORK_DIR }}')}/gen.yaml",
            HARNESS_EXTRA_ARGS='"--server_target_qps=80"',
        ),
        f"{dynamo}/gen.yaml": made.DECODE_ENGINE,
    }
    assert settings(files) == expected


def test_a_run_folder_for_one_node_names_its_engine_in_python():
    folder = RUN_FOLDER.format("TRTLLM")
    reference = f"paths.PROJECT_BASE_DIR / '{folder.removeprefix(f'{ACME}/')}/ifb.yaml'"
    files = made.served() | {
        f"{folder}/harness.py": made.exports(),
        f"{folder}/server.py": made.exports(f"llm_fields.trtllm_yml_override: {reference},"),
        f"{folder}/ifb.yaml": "max_batch_size: 5\n",
    }
    assert settings(files) == ("target_rate", {"batch_size": 5, "is_disaggregated": False})


def test_flags_lead_to_their_own_lines():
    folder = RUN_FOLDER.format("VLLM")
    flags = ">-\n      --async-scheduling\n      --max-num-seqs 1536\n      --kv-cache-dtype=fp8"
    endpoint = f"{folder.replace(ACME, '/work')}/endpoint.yaml"
    files = made.served() | {
        f"{folder}/config.yaml": variables(VLLM_FLAGS=flags, ENDPOINT_CONFIG=endpoint),
        f"{folder}/endpoint.yaml": "settings:\n  load_pattern:\n    target_qps: 80.0\n",
    }
    tables = curate(files)
    assert tables["results"].select("batch_size", "kv_cache_precision", "engine").rows() == [(1536, "fp8", "vLLM")]
    assert place(tables, "batch_size") == (f"{folder}/config.yaml", 5, "1536")


def test_a_readme_names_the_file_even_under_the_other_tier():
    row = only_row(made.on_amd())
    assert (row["configuration_match"], row["batch_size"], row["kv_cache_precision"]) == ("readme", 3096, None)
    assert (row["instructions_path"], row["code_path"]) == (AMD_README, f"{ACME}/src/llama2-70b-99")


@pytest.mark.parametrize(
    ("text", "batch_size"),
    [
        (made.readme("vllm_engine_config.max_num_seqs=64"), 64),
        (made.readme("--backend sglang"), 999),
        (made.readme().replace("\n", "\r\n"), 3096),
        (made.readme().replace("\n", "\r"), 3096),
        ("run.py --scenario Server --model-conf /lab/code/llama2-70b-99/server_mi355x.yaml\n", 3096),
        (made.readme(name="server_other"), None),
        (made.readme(name="offline_mi355x"), None),
        (made.readme() + made.readme("vllm_engine_config.max_num_seqs=64"), None),
    ],
)
def test_the_timed_command_decides(text, batch_size):
    assert only_row(made.on_amd() | {AMD_README: text})["batch_size"] == batch_size


@pytest.mark.parametrize("facts", [{"accelerator": "AMD Instinct MI300X"}, {"framework": "SGLang 0.4"}])
def test_a_readme_that_contradicts_the_system_ties_nothing(facts):
    assert settings(made.on_amd(**facts)) == ("name", {})


def test_pruned_weights_get_a_lane_of_their_own_or_in_the_closed_division_a_caveat():
    whole, pruned = (only_row(made.on_amd("open", weights)) for weights in ("fp8", "fp8/pruned_59_89"))
    assert (whole["model_variant"], pruned["model_variant"]) == (None, "llama2-70b pruned_59_89")
    assert pruned["lane_id"] == whole["lane_id"] + "+pruned_59_89"
    assert only_row(made.on_amd("closed", "fp8/pruned_59_89"))["caveats"] == "model_doubtful"


def test_a_name_with_several_types_does_not_overrule_the_declared_one():
    assert only_row(made.on_amd(weights="WMXFP4-KVFP8-Scale-UINT8", precision="mxfp4"))["precision"] == "mxfp4"


def test_each_vendors_result_links_to_its_own_code():
    code = {f"{ACME}/code/llama2-70b/tensorrt/build.py": "", f"{ACME}/code/llama2-70b-99/main.py": ""}
    assert only_row(made.served() | code)["code_path"] == f"{ACME}/code/llama2-70b"
    assert only_row(made.served(SERVER.replace("_TRT", "")) | code)["code_path"] == f"{ACME}/code/llama2-70b-99"


def test_another_vendors_code_is_no_link():
    assert only_row(made.served() | {f"{ACME}/src/llama2-70b-99/server_mi355x.yaml": ""})["code_path"] is None


def test_only_files_that_can_matter_are_read():
    others = [EXPORTS.replace(*change) for change in (("big_box", "small"), ("Server", "Offline"), ("llama2", "x"))]
    roles = parse(made.served() | dict.fromkeys([EXPORTS, *others, f"{ACME}/code/llama2-70b/a.py"], "")).layout.roles
    assert [path for path, role in roles.items() if role == "configuration"] == [EXPORTS]
