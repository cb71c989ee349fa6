"""The branches of MLPerf Endpoints' repository. Each cohort of results has its own, such as ``2026-11-C1``."""

import re

from inferledger.sources.discovery import Head
from inferledger.sources.interface import Source
from inferledger.sources.refs import find_ref, require_sha1

_COHORT = r"([0-9]{4}-[0-9]{2}-[Cc][0-9]+)"
_PLACES = ("refs/remotes/origin/", "refs/heads/")
"""A clone has its cohorts in the first. As in git, a branch of its own overrules one of the same name there."""


def find_cohorts(source: Source) -> Head:
    """The commits of the default branch and of each cohort's, from one listing. Any other branch is left alone."""
    refs = source.refs()
    cohorts = {
        match[1]: require_sha1(commit)
        for place in _PLACES
        for ref, commit in refs.items()
        if (match := re.fullmatch(place + _COHORT, ref))
    }
    # A mirror may hold nothing but cohorts, and then the newest stands for its default branch.
    default = find_ref(refs, "HEAD") or (cohorts[max(cohorts)] if cohorts else source.resolve(None))
    return Head(source.location, default, cohorts=dict(sorted(cohorts.items())))
