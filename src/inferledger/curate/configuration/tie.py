"""Which configuration, if any, is that of a run."""

import math
import re
from typing import NamedTuple

from inferledger.catalog.configurations import evidence_against, forms, system_name
from inferledger.curate.configuration.meaning import Stated, describe, first_set
from inferledger.curate.configuration.reading import Candidate, Reader
from inferledger.curate.configuration_paths import ConfigurationFiles
from inferledger.curate.draft import Draft
from inferledger.harness.records import to_number
from inferledger.harness.settings import Setting, Settings

_LOGGED_PRECISION = 1e-5
"""LoadGen logs six significant digits."""
_CHIP = re.compile(r"mi\d{3}")


class Tie(NamedTuple):
    match: str
    """A value of ``configuration_match``."""
    path: str
    evidence: tuple[str, Setting] | None
    """The rate or the command that ties it, under its name."""
    settings: Settings
    described: dict[str, Stated]


def find_tie(draft: Draft, files: ConfigurationFiles, reader: Reader) -> Tie | None:
    if commanded := reader.commanded(files):
        return _by_readme(draft, commanded)
    system = system_name(draft.directory.system_id)
    named = [each for each in reader.candidates(files) if each.system in (None, system) and _has_modes_of(draft, each)]
    if not named:
        return _by_name(files.exports[0]) if files.exports else None
    by_tier = _own_tier_first(draft, named)
    first_path = next(group[0].path for group in (*by_tier, named) if group)
    logged = draft.traces.get("target_samples_per_second")
    if logged is None:
        return _by_name(first_path)
    rate = logged.inputs[0].input_value or 0.0
    for candidates in by_tier:
        ties = [_by_rate(draft, each, reader.whole(each, files), rate) for each in candidates]
        if agreeing := [tie for tie in ties if tie]:
            return _unless_started_otherwise(draft, _only(draft, agreeing))
    draft.find(
        "configuration_untied", f"no configuration of this system has the logged target rate, {rate:g}", first_path
    )
    return _by_name(first_path)


def _by_name(path: str) -> Tie:
    return Tie("name", path, None, {}, {})


def _by_rate(draft: Draft, candidate: Candidate, settings: Settings, logged_rate: float) -> Tie | None:
    names = forms().settings
    name = first_set(settings, names.offline_rate if draft.scenario == "Offline" else names.server_rate)
    rate = to_number(str(settings[name].value)) if name else None
    if name is None or rate is None or not math.isclose(rate, logged_rate, rel_tol=_LOGGED_PRECISION):
        return None
    described = describe(settings, draft.benchmark.family)
    return Tie("target_rate", candidate.path, (name, settings[name]), settings, described)


def _by_readme(draft: Draft, candidates: list[Candidate]) -> Tie:
    """READMEs are copied between submitters, so one that contradicts the system ties nothing."""
    ties = []
    for each in candidates:
        evidence = (each.named_by.key, each.named_by) if each.named_by else None
        ties.append(Tie("readme", each.path, evidence, each.settings, describe(each.settings, draft.benchmark.family)))
    tie = _only(draft, ties)
    if not tie.settings:
        return _by_name(tie.path)
    chips = _CHIP.findall(tie.path.rpartition("/")[2].lower())
    accelerator = str(draft.cells.get("accelerator"))
    if chips and chips[0] not in accelerator.lower():
        return _untied(draft, tie, f"the README names a configuration for another accelerator than {accelerator}")
    declared, engine = draft.cells.get("engine"), tie.described.get("engine")
    sections = [form.marker for form in forms().engines if form.backend and form.name == declared]
    if engine and engine.value != declared and any(name.startswith(tuple(sections)) for name in tie.settings):
        return _untied(draft, tie, f"the file has settings for {engine.value} and {declared}, and either may have run")
    return tie


def _only(draft: Draft, ties: list[Tie]) -> Tie:
    """The first, if they all say the same."""
    first, *others = ({column: stated.value for column, stated in tie.described.items()} for tie in ties)
    differing = {
        column for other in others for column in first.keys() | other if first.get(column) != other.get(column)
    }
    if not differing:
        return ties[0]
    return _untied(draft, ties[0], f"several configurations fit the run, and differ in {', '.join(sorted(differing))}")


def _unless_started_otherwise(draft: Draft, tie: Tie) -> Tie:
    """Before the harness could start separate workers, scripts did, and the configuration only gave the load."""
    if evidence := evidence_against(draft.result_id, "configuration"):
        return _untied(draft, tie, evidence)
    said = re.search(forms().settings.separate_workers, draft.directory.system_id.lower())
    if said and "tensor_parallel" in tie.described and "is_disaggregated" not in tie.described:
        return _untied(draft, tie, f"the configuration has one kind of worker, but the system's id says {said[0]!r}")
    return tie


def _untied(draft: Draft, tie: Tie, reason: str) -> Tie:
    draft.find("configuration_untied", reason, tie.path)
    return _by_name(tie.path)


def _has_modes_of(draft: Draft, candidate: Candidate) -> bool:
    python, system_id, words = forms().python, draft.directory.system_id.lower(), " ".join(candidate.words)
    if any(word in python.other_model for word in candidate.words):
        return False
    return not candidate.words or all((mode in words) == (mode in system_id) for mode in python.modes)


def _own_tier_first(draft: Draft, candidates: list[Candidate]) -> list[list[Candidate]]:
    """A run of the strict tier may be filed under both. So may any run, where the tiers score alike."""
    strict_words = set(forms().python.strict_tier)
    strict = [each for each in candidates if strict_words.intersection(each.words)]
    usual = [each for each in candidates if not strict_words.intersection(each.words)]
    if draft.benchmark.tier != "99.9":
        return [usual, strict]
    return [strict, usual] if draft.benchmark.facts.tiers_score_alike else [strict]
