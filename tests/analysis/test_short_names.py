import pytest

from inferledger.analysis.names import one_accelerator, products_called, some_accelerators
from inferledger.catalog.loader import load
from inferledger.catalog.short_names import short_names
from inferledger.errors import UsageError

PRODUCTS = [
    f"{vendor} {name}" for vendor, names in load("accelerators.toml", dict)["products"].items() for name in names
]
UNSTATED = "NVIDIA RTX PRO 6000 Blackwell"
SERVER_EDITION = f"{UNSTATED} Server Edition"
KNOWN = [*PRODUCTS, UNSTATED, "AMD Instinct MI355X 288GB (1000 W cap)", "NVIDIA B400-SXM-400GB", "mixed"]


def test_each_short_name_is_unique_and_means_its_accelerator_to_every_command():
    short = short_names(KNOWN)
    assert short == {name: short_names([name])[name] for name in KNOWN}
    for name in KNOWN[::5] + KNOWN[-4:]:
        assert some_accelerators(short[name].lower(), KNOWN) == products_called(short[name], KNOWN) == [name]


@pytest.mark.parametrize(
    "expected",
    [
        {"NVIDIA B200 SXM 180GB": "B200", "NVIDIA H200 SXM 141GB": "H200 SXM", "AMD Instinct MI355X 288GB": "MI355X"},
        {"AMD Instinct MI999X 512GB HBM4 (x8)": "MI999X", "NVIDIA B400-SXM-400GB": "B400 SXM"},
        {"NVIDIA B200 192GB": "NVIDIA B200 192GB", "NVIDIA GPU": "NVIDIA GPU"},
        {"NVIDIA X9 8GB": "NVIDIA X9 8GB", "NVIDIA X9 16GB": "NVIDIA X9 16GB"},
    ],
)
def test_short_names(expected):
    assert short_names(expected) == expected


def test_the_table_has_both(rounds):
    rounds.add("a", 80)
    rounds.add("b", 80, accelerator="NVIDIA X9 8GB")
    names = rounds.rows("accelerators", "accelerator_short_name", "accelerator_family")
    assert names == [("H200 SXM", "Hopper"), ("X9", None)]


@pytest.mark.parametrize("text", ["RTX PRO 6000", "NVIDIA RTX Pro 6000"])
def test_a_short_name_is_never_a_system_that_leaves_its_edition_out(text):
    assert one_accelerator(text, [UNSTATED, SERVER_EDITION]) == SERVER_EDITION


def test_a_name_that_fits_both_editions_is_refused():
    with pytest.raises(UsageError, match=f"{UNSTATED}\n  {SERVER_EDITION}"):
        one_accelerator("RTX PRO 6000 Blackwell", [UNSTATED, SERVER_EDITION])


@pytest.mark.parametrize("text", ["hopper", "NVIDIA Hopper"])
def test_a_family_covers_its_products_in_a_filter_and_lists_them_where_one_is_wanted(text):
    known = ["NVIDIA B200 SXM 180GB", "NVIDIA GH200 96GB", "NVIDIA H100 SXM 80GB"]
    assert some_accelerators(text, known) == known[1:]
    with pytest.raises(UsageError, match=r"is a family.*\n  NVIDIA GH200 96GB\n  NVIDIA H100 SXM 80GB$"):
        one_accelerator(text, known)
