import csv
import json
import tomllib
from collections import Counter

import git
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inferledger.catalog.accelerators import Accelerator, identify_accelerator, memory_gb
from inferledger.catalog.loader import DATA
from support.corpus import corpus, corpus_mirror

SPELLINGS = {
    "NVIDIA VR200": ["NVIDIA Vera Rubin", "NVIDIA VR200"],
    "NVIDIA GB300": ["NVIDIA GB300"],
    "NVIDIA GB200": ["NVIDIA GB200", "NVIDIA GB200-186GB_aarch64"],
    "NVIDIA B300 SXM 270GB": ["NVIDIA B300-SXM-270GB", "Nvidia B300-SXM-270GB", "nvidia\u00a0b300 sxm 270\u2009GB "],
    "NVIDIA B200 SXM 180GB": ["NVIDIA B200-SXM-180GB", "NVIDIA B200"],
    "NVIDIA GH200 144GB": ["NVIDIA GH200 Grace Hopper Superchip 144GB"],
    "NVIDIA H200 SXM 141GB": ["NVIDIA H200-SXM-141GB", "Virtualized NVIDIA H200-SXM-141GB", "H200 SXM, 141GB, 700W"],
    "NVIDIA H200 SXM 141GB (CTS)": ["NVIDIA H200-SXM-141GB-CTS"],
    "NVIDIA H200 SXM 141GB (MaxQ)": ["NVIDIA H200-SXM-141GB MaxQ", "NVIDIA H200-SXM-141GB Max-Q"],
    "NVIDIA H200 NVL 141GB": ["NVIDIA H200-NVL-141GB"],
    "NVIDIA H100 SXM 80GB": [
        "NVIDIA H100-SXM-80GB",
        "NVIDIA H100 80GB HBM3",
        "NVIDIA H100-SXM5-80GB",
        "H100-SXM-80GB",
        "NVIDIA H100-SXM-80GB-02",
    ],
    "NVIDIA H100 PCIe 80GB": ["NVIDIA H100-PCIe-80GB", "NVIDIA H100 PCIe", "NVIDIA H100-80C"],
    "NVIDIA H100 NVL 94GB": ["NVIDIA H100-NVL-94GB", "NVIDIA H100 NVL"],
    "NVIDIA A100 PCIe 80GB": ["NVIDIA A100-PCIE-80GB", "NVIDIA A100_PCIe_80GB"],
    "NVIDIA A100 SXM 80GB": ["NVIDIA A100-SXM-80GB", "NVIDIA A100-SXM4-80GB", "NVIDIA A100-SXM-80C"],
    "NVIDIA A100 SXM 80GB (CTS)": [
        "NVIDIA A100-SXM-80GB CTS",
        "NVIDIA A100-SXM4-80GB CTS",
        "NVIDIA A100-SXM-80GB-500W",
    ],
    "NVIDIA V100S PCIe 32GB": ["NVIDIA V100S"],
    "NVIDIA L40S": ["NVIDIA L40S", "Virtualized NVIDIA L40S", "NVIDIA L40S-48C"],
    "NVIDIA L40": ["NVIDIA L40", "NVIDIA L40-PCIE-48GB"],
    "NVIDIA L4": ["NVIDIA L4", "NVIDIA L4-PCIe-24GB"],
    "NVIDIA A10": ["NVIDIA A10", "NVIDIA A10-PCI-24GB", "NVIDIA A10-24Q"],
    "NVIDIA T4": ["Tesla T4", "Nvidia Tesla T4", "NVIDIA GRID T4-16Q"],
    "NVIDIA RTX PRO 6000 Blackwell Server Edition": ["NVIDIA RTX PRO 6000 Blackwell Server Edition"],
    "NVIDIA RTX PRO 6000 Blackwell": ["NVIDIA RTX PRO 6000 Blackwell"],
    "NVIDIA RTX PRO 4500 Blackwell": [
        "NVIDIA RTX PRO 4500 Blackwell Server Edition",
        "NVIDIA RTX PRO 4500 Blackwell-PCIe-32GB",
    ],
    "NVIDIA GeForce RTX 4090": ["NVIDIA GeForce RTX 4090 (Ada Lovelace)", "RTX 4090"],
    "NVIDIA GeForce GTX 1650": ["NVIDIA GeForce GTX 1650"],
    "NVIDIA Jetson AGX Thor 128GB": ["NVIDIA Jetson AGX Thor 128G"],
    "NVIDIA Jetson AGX Orin": ["NVIDIA Orin", "NVIDIA Jetson AGX Orin GPU + DLA"],
    "NVIDIA Jetson Orin NX 16GB": ["NVIDIA Orin NX 16G"],
    "AMD Instinct MI355X 288GB": ["AMD Instinct MI355X", "AMD Instinct\u2122 MI355X 288GB HBM3E"],
    "AMD Instinct MI350P 144GB": ["AMD Instinct MI350P"],
    "AMD Instinct MI300X 192GB": ["AMD Instinct MI300X 192GB HBM3", "AMD MI300X-NPS1-SPX-192GB-750W"],
    "AMD Radeon 8060S": ["AMD Radeon 8060S Graphics"],
    "Intel Arc Pro B70": ["Intel(R) Arc Pro(R) B70", "Intel(R) Arc(TM) Pro B70"],
    "Intel Arc Pro B60": ["Intel(R) Arc Pro(R) B60"],
    "Intel Arc Pro B60 Dual": ["[MAXSUN] MS-Intel Arc Pro B60 Dual 48G Turbo"],
    "Google TPU v6e": ["TPU v6", "TPU Trillium"],
    "Qualcomm Cloud AI 100 Standard": ["QUALCOMM Cloud AI 100 PCIe/HHHL Standard", "Qualcomm Cloud AI 100 Standard"],
    "Qualcomm Cloud AI 100 Ultra": ["QUALCOMM Cloud AI 100 Ultra"],
    "Qualcomm Adreno 650": ["QUALCOMM Adreno 650 GPU"],
    "Qualcomm NPU 230": ["QUALCOMM NPU 230 AIP"],
    "Qualcomm Hexagon 698": ["QUALCOMM Hexagon 698 DSP"],
    "Qualcomm Hexagon 690 HVX/HTA": [
        "Qualcomm Hexagon 690 Processor: Hexagon Vector Accelerator (HVX), Hexagon Tensor Accelerator (HTA)"
    ],
    "Habana Gaudi2": ["Habana Gaudi2", "Intel\u00ae Gaudi\u00ae 2", "Intel\u00ae Gaudi\u00ae 2 AI Accelerator"],
    "SiMa MLSoC": ["DaVinci"],
    "Biren BR104": ["BR104-300W PCIe"],
    "SAPEON X220 Compact": ["SAPEON X220-compact"],
}


@pytest.mark.parametrize(("declared", "name"), [(text, name) for name, texts in SPELLINGS.items() for text in texts])
def test_spellings(declared, name):
    found = identify_accelerator(declared)
    assert (found.kind, found.known, found.name) == ("single", True, name)


def test_every_catalog_name_identifies_itself():
    products = tomllib.loads((DATA / "accelerators.toml").read_text(encoding="utf-8"))["products"]
    wrong = {}
    for vendor, entries in products.items():
        for key, entry in entries.items():
            found = identify_accelerator(f"{vendor} {key}")
            if (found.known, found.name, found.model) != (True, f"{vendor} {key}", entry["model"]):
                wrong[key] = found
    assert wrong == {}


def test_a_power_cap_stays_visible():
    assert identify_accelerator("AMD Instinct MI355X 288GB HBM3e (Power Cap 1000 W)", "288GB") == Accelerator(
        kind="single",
        name="AMD Instinct MI355X 288GB (1000 W cap)",
        known=True,
        short_name="MI355X (1000 W cap)",
        family="CDNA 4",
        vendor="AMD",
        model="MI355X",
        form_factor="OAM",
        memory_gb=288,
        power_cap_watts=1000,
        rated_watts=1400,
    )


@pytest.mark.parametrize(
    ("declared", "memory", "name", "form_factor", "size"),
    [
        ("NVIDIA A100-PCIe", "40GB", "NVIDIA A100 PCIe 40GB", "PCIe", 40),
        ("NVIDIA A100-PCIe", None, "NVIDIA A100 PCIe", "PCIe", None),
        ("NVIDIA A100-PCIe-80GB", "40 GB", "NVIDIA A100 PCIe 80GB", "PCIe", 80),
        ("NVIDIA A100", "81920 MiB", "NVIDIA A100 80GB", None, 80),
        ("NVIDIA HGX A100 SXM", "8O GB", "NVIDIA A100 SXM", "SXM", None),
        ("NVIDIA H200", "141 GB", "NVIDIA H200 141GB", None, 141),
        ("NVIDIA H100", None, "NVIDIA H100", None, None),
        ("NVIDIA H100 HBM3", None, "NVIDIA H100", None, None),
        ("NVIDIA H100", "93.1 GB", "NVIDIA H100 NVL 94GB", "PCIe", 94),
        ("NVIDIA GH200-GraceHopper-Superchip", "96 GB", "NVIDIA GH200 96GB", None, 96),
        ("NVIDIA GH200-GraceHopper-Superchip", "144 GB", "NVIDIA GH200 144GB", None, 144),
        ("NVIDIA GeForce RTX 4090", "23.5135498046875 GB", "NVIDIA GeForce RTX 4090", "PCIe", 24),
    ],
)
def test_a_name_has_only_what_was_declared_or_is_certain(declared, memory, name, form_factor, size):
    found = identify_accelerator(declared, memory)
    assert (found.name, found.form_factor, found.memory_gb) == (name, form_factor, size)


@pytest.mark.parametrize(
    "declared",
    [
        "NVIDIA B300X",
        "AMD Instinct MI355X2",
        "NVIDIA H200 Ultra",
        "NVIDIA H200+",
        "NVIDIA Vera Rubin Ultra",
        "NVIDIA B200-PCIe-180GB",
        "NVIDIA B200-SXM-96GB",
        "NVIDIA GeForce RTX 4090 Ti",
        "NVIDIA GeForce RTX 4090D",
        "NVIDIA GeForce RTX 4090 D",
        "NVIDIA GeForce RTX 4090 Laptop GPU",
        "NVIDIA RTX A3000",
        "NVIDIA RTX 6000 Ada",
        "NVIDIA Jetson Orin Nano",
        "NVIDIA H100-PCIe-80GB-02",
        "AMD H100",
        "Huawei DaVinci",
        "Intel Xeon Phi 7290",
        "Acme Rocket, rack mounted",
        "Acme X1, 64 GB HBM3, PCIe Gen5 x16",
        "Acme X1 (gfx990, CDNA9)",
        "Acme X1 GPU + 2x DLA",
        "Acme X1 (x4) and Acme X1 (x8)",
        "NVIDIA GH200 Grace Hopper Superchip (H100 GPU)",
        "NVIDIA Grace CPU + Acme X1",
    ],
)
def test_an_unknown_part_keeps_its_declared_name(declared):
    assert identify_accelerator(f" {declared} ", "64 GB") == Accelerator(kind="single", name=declared, memory_gb=64)


@pytest.mark.parametrize(
    ("declared", "known"),
    [
        ("NVIDIA H200-SXM-141GB + AMD Instinct MI350X 288GB HBM3e", True),
        ("AMD Instinct MI300X 192GB HBM3 (x2x8) and AMD Instinct MI355X 288GB HBM3e (x2x8)", True),
        ("AMD Instinct MI325X 256GB HBM3E (x16), AMD Instinct MI300X 192GB HBM3 (x8)", True),
        ("Intel Arc Pro B60 + Intel Arc Pro B60 Dual", True),
        ("NVIDIA A100 (40GB) + NVIDIA A100 (80GB)", True),
        ("A100/H100", True),
        ("Heterogeneous (MI300X + MI355X)", True),
        ("2 Nodes: NVIDIA A100-SXM-80GBx8, 4 Nodes: NVIDIA A30x4", True),
        ("1 Node: NVIDIA A100-SXM-80GBx8, 2 Nodes: NVIDIA A30x4", True),
        ("1 Node: NVIDIA A30x4, 2 Nodes: Acme X1", False),
        ("NVIDIA H200-SXM-141GB (x8) and Acme Rocket", False),
        ("Acme Rocket + Zenith Comet", False),
        ("Acme Rocket (x8), Zenith Comet (x8)", False),
        ("Acme X1, Acme X2", False),
        ("Acme Rocket 2 + Acme Rocket 3", False),
    ],
)
def test_several_kinds_are_mixed(declared, known):
    assert identify_accelerator(declared, "192 GB") == Accelerator(kind="mixed", name="mixed", known=known)


@pytest.mark.parametrize(
    ("declared", "name"),
    [
        ("NVIDIA A100-SXM-80GB (7x1g.10gb MIG)", "NVIDIA A100 SXM 80GB (7x1g.10gb MIG)"),
        ("NVIDIA A100-SXM4 (1x1g.5gb MIG)", "NVIDIA A100 SXM (1x1g.5gb MIG)"),
        ("NVIDIA A30-MIG-1x1g.6gb", "NVIDIA A30 (1x1g.6gb MIG)"),
        ("NVIDIA L40S-24C", "NVIDIA L40S (24C vGPU)"),
        ("Acme X1 (MIG)", "Acme X1 (MIG)"),
        ("1/2 NVIDIA A10", "1/2 NVIDIA A10"),
    ],
)
def test_a_fraction_of_a_device_is_a_partition(declared, name):
    found = identify_accelerator(declared, "5GB")
    assert (found.kind, found.name, found.caveat) == ("partition", name, None)


@pytest.mark.parametrize(
    "declared",
    [None, "", " ", "-", "N/A", "n/a", "None", "CPU", "Intel(R) Xeon(R) Platinum 8380 CPU @ 2.30GHz", "AMD EPYC 9575F"],
)
def test_no_accelerator(declared):
    assert identify_accelerator(declared, "N/A") == Accelerator(kind="none", known=True)


@pytest.mark.parametrize(
    ("declared", "name", "count"),
    [
        ("AMD Instinct MI355X 288GB HBM3e (x87)", "AMD Instinct MI355X 288GB", 87),
        ("AMD Instinct MI355X 288GB HBM3e (x2x8)", "AMD Instinct MI355X 288GB", None),
        ("AMD Instinct MI355X (x8) + AMD Instinct MI355X (x4)", "AMD Instinct MI355X 288GB", None),
        ("Acme X1 (x12)", "Acme X1 (x12)", 12),
    ],
)
def test_stated_count(declared, name, count):
    found = identify_accelerator(declared)
    assert (found.kind, found.name, found.stated_count) == ("single", name, count)


def test_caveats():
    assert "two GPUs" in identify_accelerator("MS-Intel Arc Pro B60 Dual 48G Turbo", "48 GB").caveat
    assert "declares 16 GB" in identify_accelerator("NVIDIA A10", "16 GB").memory_conflict
    assert identify_accelerator("Tesla T4", "14.5609130859375 GB").memory_conflict is None


@pytest.mark.parametrize(
    ("declared", "size"),
    [
        ("192 GB", 192),
        ("180\u2009GB", 180),
        ("96Gi", 96),
        ("24G", 24),
        ("48- GB", 48),
        ("81559 MiB", 80),
        ("81,559 MiB", 80),
        ("512 MB", 0.5),
        ("23.5 GB", 23.5),
        ("288 GB HBM3e per GPU", 288),
        ("141 GB, 4800 GB/s", 141),
        ("192 GB (MI300X), 256 GB (MI325X)", None),
        ("40/80 GB", None),
        ("2 x 24 GB", None),
        ("24GB x2", None),
        ("640 GB total", None),
        ("Shared with host", None),
        ("4 GiB (shared with host)", None),
        ("0 GB", None),
        ("80", None),
        ("N/A", None),
        (None, None),
    ],
)
def test_memory(declared, size):
    assert memory_gb(declared) == size


PIECES = ["NVIDIA", "H100", "MI355X", "80GB", "700W", "MIG", "(x8)", "-80C", "(", ")", "+", ",", "and", " ", "9" * 400]


@given(st.text() | st.lists(st.sampled_from(PIECES)).map(" ".join), st.text())
def test_any_text_has_an_answer(declared, memory):
    found = identify_accelerator(declared, memory)
    assert (found.name is None) == (found.kind == "none")
    assert found.known or found.name in ("mixed", declared.strip())


@pytest.mark.parametrize(
    ("round_name", "least"),
    [
        ("v0.5", 0.95),
        ("v0.7", 0.95),
        ("v1.0", 0.95),
        ("v2.0", 0.95),
        ("v3.0", 0.95),
        ("v4.1", 1),
        ("v5.1", 1),
        ("v6.0", 1),
    ],
)
def test_corpus_coverage(round_name, least):
    repository = git.Repo(corpus_mirror() / f"inference_results_{round_name}.git")
    with (corpus() / "answers" / f"{round_name}.csv").open(encoding="utf-8") as answers:
        systems = Counter(tuple(row["result_dir"].split("/")[:4]) for row in csv.DictReader(answers))
    results = Counter()
    for (division, submitter, _, system_id), count in systems.items():
        path = f"HEAD:{division}/{submitter}/systems/{system_id}.json"
        try:
            *_, text = repository.git.get_object_data(path)
        except ValueError:  # The round has no such file.
            text = "{}"
        system = json.loads(text)
        found = identify_accelerator(
            system.get("accelerator_model_name"), str(system.get("accelerator_memory_capacity"))
        )
        if found.kind != "none":
            results[found.known] += count
    repository.close()
    print(f"{round_name}: {results[True]} of {results.total()} known")
    assert results[True] >= least * results.total() > 0
