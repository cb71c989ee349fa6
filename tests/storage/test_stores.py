"""What every store that can be written must do."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from inferledger.errors import DatasetError, UsageError
from inferledger.storage import ConflictError, open_store


@pytest.fixture
def store(location):
    return open_store(location)


def test_what_is_written_is_read_listed_and_deleted(store):
    assert (store.read("a/b"), store.exists("a/b"), store.names("a")) == (None, False, [])
    store.write("a/b", b"old")
    store.write("a/b", b"new")
    store.write_folder("a/bc", {"empty": b"", "é 1%": b"x"})
    assert (store.read("a/b"), store.exists("a/b"), store.names("a")) == (b"new", True, ["b", "bc"])
    assert {name: store.read(f"a/bc/{name}") for name in store.names("a/bc")} == {"empty": b"", "é 1%": b"x"}

    store.delete("a/b")
    assert store.names("a") == ["bc"]
    store.delete("a/bc")
    store.delete("a/bc")
    assert store.names("a") == []


def test_a_folder_is_never_overwritten(store):
    store.write_folder("f", {"a": b"1"})
    with pytest.raises(DatasetError):
        store.write_folder("f", {"a": b"2"})
    assert store.read("f/a") == b"1"


def test_a_swap_needs_the_key_to_be_as_it_was_read(store):
    store.swap("key", b"1", None)
    first = store.read_versioned("key")
    store.swap("key", b"2", first)
    for stale in (None, first):
        with pytest.raises(ConflictError):
            store.swap("key", b"3", stale)
    assert store.read("key") == b"2"


def test_of_many_swaps_at_once_one_wins(store):
    def swap(data, expected):
        together.wait(60)
        try:
            store.swap("key", data, expected)
        except ConflictError:
            return None
        return data

    together = threading.Barrier(6)
    with ThreadPoolExecutor(6) as pool:
        for turn in range(4):
            offers = [f"{turn}-{n}".encode() * 20_000 for n in range(6)]
            winners = filter(None, pool.map(swap, offers, [store.read_versioned("key")] * 6))
            assert list(winners) == [store.read("key")]


@pytest.mark.parametrize("key", ["../x", "/x", "a/../../x", "a\\b", ""])
def test_a_key_stays_inside_the_store(tmp_path, key):
    store = open_store(tmp_path / "store")
    for act in (store.read, store.delete, lambda key: store.write(key, b"")):
        with pytest.raises(DatasetError, match="not a path inside"):
            act(key)


def test_a_link_out_of_the_store_is_not_read(tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "outside").write_text("private")
    (tmp_path / "store" / "key").symlink_to(tmp_path / "outside")
    with pytest.raises(DatasetError, match="leads out of"):
        open_store(tmp_path / "store").read("key")


def test_the_check_for_writing_leaves_nothing(tmp_path, s3):
    open_store(tmp_path / "new").check_writable()
    open_store(s3.url("new")).check_writable()
    assert list((tmp_path / "new").iterdir()) == open_store(s3.url()).names("new") == []


def test_a_file_url_names_a_folder(tmp_path):
    open_store((tmp_path / "a b").as_uri()).write("key", b"1")
    assert (tmp_path / "a b" / "key").read_bytes() == b"1"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "is empty"),
        ("data\n", "control character"),
        ("file://relative/path", "absolute path"),
        ("memory:///", "can't be at a memory://"),
        ("s3:/bucket/prefix", "two slashes"),
        ("s3://", "s3://bucket/prefix"),
        ("http://", "malformed"),
    ],
)
def test_a_location_that_is_none_is_refused(s3, text, complaint):
    with pytest.raises(UsageError, match=complaint):
        open_store(text)
