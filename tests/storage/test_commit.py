"""The commit protocol: lost answers, builds that overtake each other, and what surrounds the releases."""

import re
import shutil

import pytest

from inferledger.errors import DamagedReleaseError, DatasetError
from inferledger.release import commit, housekeeping, kept_sources
from inferledger.release.dataset import Dataset, Release
from inferledger.release.manifest import sha256
from inferledger.release.retention import pin, prune
from inferledger.storage import open_store
from support.datasets import assert_tidy, contents, history, publish_round, rates
from support.histories import releases


def once_on(method, ending, act):
    """A hook for the S3 server, which acts on the first such request."""

    def hook(request):
        if hook.due and request.method == method and request.key.endswith(ending):
            hook.due = False
            return act()
        return None

    hook.due = True
    return hook


@pytest.mark.parametrize("earlier", [0, 1])
@pytest.mark.parametrize("file", ["results.parquet", "manifest.json", "latest.json"])
def test_a_put_whose_answer_is_lost_still_makes_one_new_release(s3, file, earlier):
    if earlier:
        publish_round(s3.url(), "v6.0", 100)
    attempts = []
    s3.after = once_on("PUT", file, lambda: 500)
    published = publish_round(s3.url(), "v6.0", 200, lambda: attempts.append(1))
    assert (s3.after.due, attempts, published.is_new, published.rebuilt) == (False, [1], True, ["v6.0"])
    assert history(s3.url())[earlier:] == [published.release.id]
    assert_tidy(s3.url())


def test_a_swap_whose_answer_is_lost_does_not_undo_a_later_build(s3):
    s3.after = once_on("PUT", "latest.json", lambda: publish_round(s3.url(), "v6.0", 200) and 500)
    assert publish_round(s3.url(), "v6.0", 100).release.id == history(s3.url())[0]
    assert (rates(s3.url()), len(history(s3.url()))) == ({"v6.0": 200}, 2)


def test_a_swap_that_fails_is_no_release(s3, no_retries):
    publish_round(s3.url(), "v6.0", 100)
    s3.before = once_on("PUT", "latest.json", lambda: 500)
    with pytest.raises(DatasetError, match="500"):
        publish_round(s3.url(), "v6.0", 200)
    assert rates(s3.url()) == {"v6.0": 100}
    publish_round(s3.url(), "v6.0", 200)
    assert_tidy(s3.url())


@pytest.mark.parametrize("file", ["manifest.json", "latest.json"])
def test_a_slow_build_whose_folder_is_swept_starts_again(s3, file):
    def overtake():
        publish_round(s3.url(), "v5.1", 50)
        assert_tidy(s3.url())

    s3.before = once_on("PUT", file, overtake)
    assert publish_round(s3.url(), "v6.0", 100).release.manifest.sequence == 2
    assert rates(s3.url()) == {"v5.1": 50, "v6.0": 100}
    assert_tidy(s3.url())


def test_a_folder_that_may_yet_be_committed_is_not_swept(s3):
    publish_round(s3.url(), "v6.0", 100)
    s3.before = once_on("PUT", "latest.json", lambda: housekeeping.tidy(Dataset(s3.url())))
    publish_round(s3.url(), "v6.0", 200)
    assert (s3.before.due, rates(s3.url())) == (False, {"v6.0": 200})


def test_a_build_whose_parent_is_pruned_under_it_starts_again(s3, monkeypatch):
    def overtaken(release, name):
        monkeypatch.setattr(Release, "read", read)
        publish_round(s3.url(), "v5.1", 50)
        assert prune(Dataset(s3.url()), 1).pruned == [release.id]
        return read(release, name)

    publish_round(s3.url(), "v4.1", 10)
    read = Release.read
    monkeypatch.setattr(Release, "read", overtaken)
    publish_round(s3.url(), "v6.0", 100)
    assert rates(s3.url()) == {"v4.1": 10, "v5.1": 50, "v6.0": 100}


def test_a_build_that_always_loses_gives_up(s3, monkeypatch):
    monkeypatch.setattr(commit, "_ATTEMPTS", 2)
    others = iter([50, 51])
    with pytest.raises(DatasetError, match="Try again"):
        publish_round(s3.url(), "v6.0", 100, lambda: publish_round(s3.url(), "v5.1", next(others)))
    assert rates(s3.url()) == {"v5.1": 51}


@pytest.mark.parametrize(("count", "set_back_to"), [(1, None), (3, None), (2, 0), (3, 0)])
def test_nothing_is_built_on_a_pointer_that_was_lost_or_set_back(location, count, set_back_to):
    ids = releases(location, count)
    store = open_store(location)
    store.delete("latest.json")
    if set_back_to is not None:
        store.write("latest.json", f'{{"release": "{ids[set_back_to]}"}}'.encode())
    with pytest.raises(DatasetError, match=f'Make it {{"release": "{ids[-1]}"}}') as refusal:
        publish_round(location, "v6.0", 400)
    housekeeping.tidy(Dataset(location))
    store.write("latest.json", re.search("{.*}", str(refusal.value))[0].encode())
    assert [rates(location, each)["v6.0"] for each in ids] == [100, 200, 300][:count]
    assert publish_round(location, "v6.0", 400).release.manifest.parent == ids[-1]


def test_a_first_build_that_died_before_its_swap_is_swept(s3, no_retries):
    s3.before = once_on("PUT", "latest.json", lambda: 500)
    with pytest.raises(DatasetError):
        publish_round(s3.url(), "v6.0", 100)
    assert len(open_store(s3.url()).names("releases")) == 1
    publish_round(s3.url(), "v6.0", 200)
    assert_tidy(s3.url())


def test_a_release_made_without_the_right_to_delete_is_not_taken_for_a_leftover(s3, caplog):
    s3.before = lambda request: 403 if request.method in ("POST", "DELETE") else None
    publish_round(s3.url(), "v6.0", 100)
    assert "tidying" not in caplog.text
    s3.before = lambda request: None
    open_store(s3.url()).delete("latest.json")
    with pytest.raises(DatasetError, match="is missing"):
        publish_round(s3.url(), "v6.0", 200)


def test_a_folder_that_no_build_marked_is_never_swept(tmp_path):
    first = publish_round(tmp_path, "v6.0", 100).release
    for file in list(tmp_path.rglob("*.json")):
        file.unlink()
    publish_round(tmp_path, "v6.0", 200)
    assert (tmp_path / first.key("results.parquet")).is_file()


def test_a_pinned_release_is_never_swept_even_if_a_kill_left_its_marker(tmp_path):
    first, second = (publish_round(tmp_path, "v6.0", rate).release for rate in (100, 200))
    pin(second)
    (tmp_path / commit.MARKERS / second.id).touch()
    (tmp_path / "latest.json").write_text(f'{{"release": "{first.id}"}}')
    publish_round(tmp_path, "v6.0", 300)
    assert (tmp_path / second.key("results.parquet")).is_file()


def test_a_copy_that_followed_the_link_gets_it_back_and_keeps_the_files(tmp_path, caplog):
    releases(tmp_path / "original", 1)
    copy = shutil.copytree(tmp_path / "original", tmp_path / "copy")
    before = contents(copy / "latest")
    publish_round(copy, "v6.0", 200)
    assert_tidy(copy)
    (aside,) = copy.glob("latest.copy-*")
    assert contents(aside) == before
    assert aside.name in caplog.text


@pytest.mark.parametrize("file", ["notes.txt", "results.parquet", "manifest.json", "mine/notes.txt"])
def test_a_copied_latest_that_someone_changed_stays_where_it_is(tmp_path, caplog, file):
    releases(tmp_path / "original", 1)
    copy = shutil.copytree(tmp_path / "original", tmp_path / "copy")
    (copy / "latest" / file).parent.mkdir(exist_ok=True)
    (copy / "latest" / file).write_text("mine")
    before = contents(copy / "latest")
    publish_round(copy, "v6.0", 200)
    prune(Dataset(copy), 1)
    assert (contents(copy / "latest"), rates(copy)) == (before, {"v6.0": 200})
    assert "it is out of date" in caplog.text


@pytest.mark.parametrize("file", ["latest", "latest/notes.txt", "latest/manifest.json"])
def test_someones_own_latest_stays_and_fails_no_build(tmp_path, caplog, file):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text("mine")
    assert publish_round(tmp_path, "v6.0", 100).is_new
    assert (rates(tmp_path), (tmp_path / file).read_text()) == ({"v6.0": 100}, "mine")
    assert "is not a link. Move it away" in caplog.text


def test_kept_sources_are_read_back_and_checked(location):
    store = open_store(location)
    kept_sources.keep(store, "inputs", [b"log", b""])
    assert (kept_sources.has_all(store, "inputs"), kept_sources.has_all(store, "others")) == (True, False)
    assert [kept_sources.read_kept(store, sha256(data)) for data in (b"log", b"", b"x")] == [b"log", b"", None]
    store.write(kept_sources.source_key(sha256(b"log")), b"")
    with pytest.raises(DamagedReleaseError):
        kept_sources.read_kept(store, sha256(b"log"))
