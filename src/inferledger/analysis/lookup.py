"""From whatever names a result, to its ``result_id``."""

import difflib
import re
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

import polars as pl

from inferledger.analysis.names import accelerators_with_words, folded, listed
from inferledger.errors import DamagedReleaseError, UsageError
from inferledger.release.dataset import Release
from inferledger.schema import CHANGES
from inferledger.schema.ids import ResultDir

_ROUND = re.compile(r"(?:^|/)(?:inference_results_)?(v\d+\.\d+)(?:\.git)?(?=/|$)", re.IGNORECASE)
_IN_DIVISION = re.compile(r"(?:^|/)((?:closed|open|network)/.*)", re.IGNORECASE)
_WEB_PREFIX = re.compile(r"^(?:-/)?(?:blob|tree|blame|raw)/[^/]+/")
_MOST_NEAR = 5
_OTHER_NAMES = ("benchmark", "benchmark_family", "scenario", "organization", "accelerator")


class Place(NamedTuple):
    round: str | None
    path: str


def parse_place(text: str) -> Place:
    """The round, if one is named, and the path within the repository of a URL, a local path or ``<round>/<path>``."""
    text = text.strip()
    if "://" in text:
        text = unquote(re.split(r"[#?]", text)[0])
    text = re.sub(r"(?:#L|:)\d+(?:-L?\d+)?$", "", text).removeprefix("./").rstrip("/")
    inside = _IN_DIVISION.search(text)
    named = _ROUND.search(text, 0, inside.start(1) if inside else len(text))
    if named is None:
        return Place(None, inside[1] if inside else text)
    rest = text[named.end() + 1 :]
    inside = _IN_DIVISION.search(rest)
    return Place(named[1].lower(), inside[1] if inside else _WEB_PREFIX.sub("", rest))


def same_public_id(stored: pl.Expr, text: str) -> pl.Expr:
    """A leading v doesn't count: v4.1's table writes ``v4.1-0048`` for the id that is quoted as ``4.1-0048``."""
    return stored.str.to_lowercase().str.strip_prefix("v") == text.strip().lower().removeprefix("v")


def find_result(release: Release, text: str) -> str:
    """The one result that an id, an upstream URL or path, a public id or a fragment names."""
    matches = matching_results(release, text)
    if len(matches) > 1:
        raise UsageError(f"{text!r} matches {len(matches):,} results. Give one of them:{listed(matches)}")
    if not matches:
        raise _unknown(release, text)
    return matches[0]


def matching_results(release: Release, text: str) -> list[str]:
    """The matches of the most exact kind that has any. A fragment's words may come in any order."""
    if not text.strip():
        raise UsageError("The result's name is empty. Give a result_id, an upstream URL or a part of either.")
    results = release.table("results", ["result_id", "round", "result_dir", "public_id", *_OTHER_NAMES])
    place = parse_place(text)
    in_round = pl.col("round") == place.round if place.round else pl.lit(True)
    identity, directory = pl.col("result_id"), pl.col("result_dir")
    result_dir = str(ResultDir.parse(place.path))
    for condition in (
        identity == text,
        same_public_id(pl.col("public_id"), text),
        in_round & (directory == result_dir),
        in_round & (directory.str.to_lowercase() == result_dir.lower()),
    ):
        if found := results.filter(condition)["result_id"].to_list():
            return found
    if found := _with_words(results, text.lower().split()):
        return found
    is_below = in_round & directory.str.to_lowercase().str.starts_with(place.path.lower() + "/")
    if found := results.filter(is_below)["result_id"].to_list():
        return found
    users = release.scan("lineage").filter(in_round, pl.col("path") == place.path).select("result_id")
    return sorted(set(users.collect()["result_id"]))


def _with_words(results: pl.DataFrame, words: list[str]) -> list[str]:
    """Each word is a part of the id, or the public id. Failing that, it may be a name that ``rank`` prints.

    A word that is a whole directory's name means that directory, so ``llama2-70b-99`` is not ``llama2-70b-99.9``.
    """
    identity = pl.col("result_id").str.to_lowercase()
    in_id = [identity.str.contains(word, literal=True) | same_public_id(pl.col("public_id"), word) for word in words]
    found = results.filter(*in_id)
    if found.is_empty():
        in_names = [_is_other_name(results, word) for word in words]
        found = results.filter(*(one | other for one, other in zip(in_id, in_names, strict=True)))
    for word in words:
        exact = found.filter(identity.str.split("/").list.contains(word) | (pl.col("benchmark") == word))
        found = exact if exact.height else found
    return found["result_id"].to_list()


def _is_other_name(results: pl.DataFrame, word: str) -> pl.Expr:
    names = {column: results[column].drop_nulls().unique().to_list() for column in _OTHER_NAMES}
    meant = {column: [name for name in known if folded(name) == folded(word)] for column, known in names.items()}
    meant["accelerator"] = accelerators_with_words(word, names["accelerator"])
    return pl.any_horizontal(pl.col(column).is_in(each) for column, each in meant.items())


def near_matches(text: str, names: pl.Series) -> list[str]:
    """Names are sifted by the three-letter pieces that they share with the text, since difflib is slow."""
    text = text.lower()[-200:]
    pieces = {text[start : start + 3] for start in range(max(len(text) - 2, 1))}
    shared = pl.sum_horizontal(pl.col("folded").str.contains(piece, literal=True) for piece in pieces)
    likely = (
        pl.DataFrame({"name": names, "folded": names.str.to_lowercase()})
        .with_columns(shared=shared)
        .filter(pl.col("shared") * 3 >= len(pieces))
        .sort("shared", "name", descending=True)
        .head(10 * _MOST_NEAR)
    )
    ranked = [(count, difflib.SequenceMatcher(None, text, low).ratio(), name) for name, low, count in likely.rows()]
    return [name for *_, name in sorted(ranked, reverse=True)[:_MOST_NEAR]]


def _removals(release: Release, text: str) -> str | None:
    """Which release last removed the results that the text names, in words."""
    place, key = parse_place(text), pl.col("row_key").str.to_lowercase()
    directory = str(ResultDir.parse(place.path)).lower()
    is_at_place = key.str.starts_with(place.round or "") & key.str.ends_with(f"/{directory}")
    has_the_words = pl.all_horizontal(key.str.contains(word, literal=True) for word in text.lower().split())
    for each in release.history():
        with suppress(DamagedReleaseError):
            removed = each.stored_rows(CHANGES).filter(
                is_at_place | has_the_words,
                pl.col("table_name").is_in(["results", "curve_points"]),
                change_type="removed",
            )
            if removed.height:
                others = f" and {removed.height - 1:,} more that match" if removed.height > 1 else ""
                parent = each.manifest.parent
                is_pruned = parent in release.dataset.retention()[1].pruned
                advice = (
                    f"`inferledger diff --since {parent}` lists it"
                    if is_pruned
                    else f"Add --release {parent} to see it"
                )
                return (
                    f"Release {each.id} of {each.published_at:%Y-%m-%d} removed {removed['row_key'][0]}{others} "
                    f"(cause: {removed['cause'][0]}). {advice}."
                )
    return None


def _unknown(release: Release, text: str) -> UsageError:
    place = parse_place(text)
    start = f"Release {release.id} has no result that matches {text!r}."
    if removals := _removals(release, text):
        start = f"{start} {removals}"
    if place.round and place.round not in release.manifest.rounds:
        return UsageError(f"{start} It has no round {place.round}, only {', '.join(release.manifest.rounds)}.")
    skipped = release.table("findings").filter(
        pl.col("code") == "result_unreadable",
        pl.col("result_id").str.starts_with(place.round or ""),
        pl.col("result_id").str.ends_with(f"/{ResultDir.parse(place.path)}"),
    )
    if skipped.height:
        return UsageError(f"{start} {skipped['result_id'][0]} could not be read: {skipped['message'][0]}.")
    if removals:
        return UsageError(start)
    sought = f"{place.round}/{place.path}" if place.round else place.path
    if near := near_matches(sought, release.table("results", ["result_id"])["result_id"]):
        return UsageError(f"{start} The nearest are:{listed(near)}")
    return UsageError(f'{start} List them with: inferledger query "SELECT result_id FROM results"')
