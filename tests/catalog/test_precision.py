import pytest

from inferledger.catalog.precision import precision


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ("fp4", "fp4"),
        ("MXFP4", "mxfp4"),
        ("NVFP4", "nvfp4"),
        ("float8", "fp8"),
        ("bfloat16", "bf16"),
        ("Google bfloat16.", "bf16"),
        (" INT8 ", "int8"),
        ("int8_t", "int8"),
        ("UINT4", "uint4"),
        ("Signed 8-bit integer.", "int8"),
        ("We transform the original fp32 weight to int8 weight.", "int8"),
        ("fp8,fp16,int8", "fp16+fp8+int8"),
        ("bf16, fp8, fp4", "bf16+fp4+fp8"),
        ("FP32 + Int8", "fp32+int8"),
        ("int8 and bf16", "bf16+int8"),
        ("BF16/F32/F8_E4M3/U8", "bf16+fp32+fp8+uint8"),
        ("clip1:fp32,clip2:fp32,unet:fp8,vae:fp32", "fp32+fp8"),
        ('{"clip1":"fp32","unet":"fp8","vae":"fp32"}', "fp32+fp8"),
        ('["int8","fp16"]', "fp16+int8"),
        ("fp8: weights, bf16", "bf16+fp8"),
        ("int8 (fp16)", "fp16+int8"),
        ("nvfp4 (E2M1 4-bit + FP8 block scales), GDN included", "nvfp4"),
        ("fp8 (static per-tensor PTQ, NVIDIA ModelOpt)", "fp8"),
        ("mxfp4 (LLMs), fp32 (embedding/reranker)", "fp32+mxfp4"),
        ("fp4 weights, fp8 KV cache", "fp4"),
        ("NVFP4, FP8 (KV cache)", "nvfp4"),
        ("nvfp4, fp8-kv", "nvfp4"),
        ("NVFP4 weights with FP8 KV cache", "nvfp4"),
        ("NVFP4 weights and activations; FP8 KV cache", "nvfp4"),
        ("weights: fp4, kv_cache: fp8", "fp4"),
        ("fp4 (kv_cache_dtype=fp8_e4m3)", "fp4"),
        ("FP8 KV cache FP4 weights", "fp4"),
        ("fp8 (weights and KV cache)", "fp8"),
        ("fp8 KV cache and weights", "fp8"),
        ("fp8 KV cache", None),
    ],
)
def test_known_spellings(declared, expected):
    assert precision(declared) == expected
    assert precision(expected) == expected


@pytest.mark.parametrize("declared", [None, "", " ", "-", "N/A", "UNSET", "{}", "No change."])
def test_a_placeholder_is_no_precision(declared):
    assert precision(declared) is None


@pytest.mark.parametrize("declared", [" Ternary ", "FP32 converted to INT8", "int8, Posit8", "not FP8", "Weights"])
def test_text_with_an_unknown_part_is_kept_whole(declared):
    assert precision(declared) == declared.strip().lower()
