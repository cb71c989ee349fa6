import math

import pytest

from inferledger.build.settings import Settings
from inferledger.build.survey import SourceState, survey
from inferledger.catalog.rounds import known_rounds
from inferledger.errors import SourceError, UsageError
from inferledger.sources import next_rounds
from support.trees import small_round

README = {"README.md": "Results\n"}


def look(seen=(), **options):
    return survey(Settings.from_environment(), {}, seen, **options)


def test_rounds_beyond_the_catalog_are_found_without_fetching(upstream, tmp_path):
    major = next_rounds(known_rounds()[-1])[1]
    commits = {name: upstream.push(name, {"README.md": name}) for name in ("v4.1", major, next_rounds(major)[0])}
    upstream.stall_packs = math.inf
    assert look(patience=300) == {name: SourceState(commit) for name, commit in commits.items()}
    assert not upstream.stalled.is_set()
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize("status", [401, 404])
def test_a_missing_round_is_a_fault_only_once_it_has_been_seen(upstream, status):
    upstream.missing_status = status
    commit = upstream.push("v5.1", README)
    assert look() == {"v5.1": SourceState(commit)}
    heads = look(seen={"v6.0"})
    assert heads["v5.1"] == SourceState(commit)
    assert "inference_results_v6.0" in heads["v6.0"].error


def test_a_pin_holds_one_round_and_others_are_still_found(upstream, monkeypatch):
    first, _ = upstream.push("v5.1", README), upstream.push("v5.1", {"README.md": "Later\n"})
    other = upstream.push("v6.0", README)
    monkeypatch.setenv("INFERLEDGER_PIN", f"v5.1@{first}")
    assert look() == {"v5.1": SourceState(first), "v6.0": SourceState(other)}


def test_a_pin_may_repeat_a_round_s_ref_but_not_contradict_it(upstream, monkeypatch):
    first, second = upstream.push("v5.1", README), upstream.push("v5.1", {"README.md": "Later\n"})
    monkeypatch.setenv("INFERLEDGER_PIN", f"v5.1@{first}")
    monkeypatch.setenv("INFERLEDGER_ROUND", f"v5.1@{first}")
    assert look() == {"v5.1": SourceState(first)}
    monkeypatch.setenv("INFERLEDGER_ROUND", f"v5.1@{second}")
    with pytest.raises(UsageError, match=f"two refs.*{second}.*{first}"):
        look()


def test_only_the_rounds_that_are_named_are_asked_for(upstream, monkeypatch):
    upstream.push("v5.1", README)
    commit = upstream.push("v6.0", README)
    monkeypatch.setenv("INFERLEDGER_ROUND", "v6.0")
    assert look(seen={"v5.1"}) == {"v6.0": SourceState(commit)}
    assert all("v6.0" in request.path for request in upstream.requests)


def test_a_transient_failure_is_retried(upstream, monkeypatch):
    commit, upstream.errors = upstream.push("v6.0", README), 1
    monkeypatch.setenv("INFERLEDGER_ROUND", "v6.0")
    monkeypatch.setenv("INFERLEDGER_GIT_RETRIES", "1")
    assert look() == {"v6.0": SourceState(commit)}


def test_a_server_that_stalls_does_not_hold_up_the_answer(upstream, monkeypatch):
    monkeypatch.setenv("INFERLEDGER_ROUND", "v6.0")
    upstream.stall = math.inf
    assert look(patience=0.5) == {"v6.0": SourceState(error="The source didn't answer in 0.5 seconds.")}


def test_a_server_that_answers_to_any_name_is_refused(upstream, monkeypatch):
    upstream.push("v6.0", README)
    monkeypatch.setattr(upstream, "_find", lambda _: "inference_results_v6.0/.git")
    monkeypatch.setattr("inferledger.sources.discovery._MAX_NEW_ROUNDS", 3)
    with pytest.raises(SourceError, match="answers for any round's name"):
        look(patience=300)


def test_a_plain_folder_changes_with_the_files_that_are_read(tmp_path, monkeypatch):
    monkeypatch.setenv("INFERLEDGER_SOURCE", str(tmp_path))
    monkeypatch.setenv("INFERLEDGER_OUT", str(tmp_path / "dataset"))

    def head_after(files):
        for path, text in files.items():
            file = tmp_path / "inference_results_v6.0" / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        return look()["v6.0"]

    assert head_after(small_round()) == head_after(README) != head_after(small_round(120))
