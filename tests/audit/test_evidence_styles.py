"""A pack has the explorer's styles, and outlives a change to them."""

import shutil

import pytest

from inferledger import styles
from inferledger.audit.evidence import page_styles
from inferledger.audit.evidence.page_styles import WRITTEN_STYLES
from support.cli import run
from support.forgery import members_of, repack, sha256


@pytest.fixture
def pack(demo_dataset, tmp_path):
    run("evidence", "v6.0 Cometx8/llama2-70b-99/Offline", "--dataset", demo_dataset, "--out", tmp_path / "pack.zip")
    return tmp_path / "pack.zip"


def restyle_the_explorer(monkeypatch, folder):
    """As a later release would, which still lists today's styles."""
    (folder / "written.txt").write_text(f"{sha256(styles.document_styles().encode())}\n")
    monkeypatch.setattr(page_styles, "WRITTEN_STYLES", folder / "written.txt")
    web = shutil.copytree(styles._WEB, folder / "web")
    with (web / "styles" / "1-page.css").open("a") as sheet:
        sheet.write("body { color: teal; }\n")
    monkeypatch.setattr(styles, "_WEB", web)
    assert "teal" in styles.document_styles()


def test_todays_styles_are_on_record_for_later_releases():
    todays = sha256(styles.document_styles().encode())
    advice = f"The styles have changed. Add the line {todays} to {WRITTEN_STYLES.name}, and keep the others."
    assert todays in WRITTEN_STYLES.read_text().splitlines(), advice


def test_a_pack_passes_after_the_explorers_styles_change(pack, verify, monkeypatch, tmp_path):
    restyle_the_explorer(monkeypatch, tmp_path)
    verification = verify(pack, code=0)
    assert (verification["problems"], verification["checked"]["page against the rows"]) == ([], 1)


@pytest.mark.parametrize(
    ("old", "new"), [(b"</style>", b".banner { display: none; }</style>"), (b"SYNTHETIC DATA", b"REAL DATA")]
)
def test_altered_styles_or_words_pass_neither_now_nor_later(pack, verify, monkeypatch, tmp_path, old, new):
    members = members_of(pack)
    repack(pack, members | {"index.html": members["index.html"].replace(old, new)})
    assert verify(pack)["verdict"] == "failed"
    restyle_the_explorer(monkeypatch, tmp_path)
    assert verify(pack)["verdict"] == "inconclusive"
