"""What has to be said beside a figure."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from inferledger.analysis.official import unofficial_rounds, why_endpoints_unofficial
from inferledger.catalog.findings import caveats_in_words
from inferledger.release.dataset import Release
from inferledger.rounds import ENDPOINTS

NOT_VERIFIED = (
    "Ratios, costs and figures per accelerator or per sample are derived from the submitted logs, and are not "
    "verified by MLCommons. MLPerf is a trademark of MLCommons."
)
TOKEN_BASES = {
    "harness_defined": "Each harness chooses what a token is in this benchmark (words, or token ids). Go by samples/s.",
    "constant": "Tokens are not counted in this benchmark: tokens/s is samples/s times a constant.",
}


class Background(str):
    """A note that changes no decision, so that a command prints it only with ``--verbose``. Any other note is shown."""


def release_caveats(release: Release, rounds: Iterable[str]) -> Iterator[str]:
    """What holds for every figure of these rounds, or of Endpoints."""
    if release.manifest.synthetic:
        yield "Synthetic data: every submitter, accelerator and number is made up."
    unofficial = unofficial_rounds(release)
    for name in dict.fromkeys(rounds):
        if doubt := why_endpoints_unofficial(release) if name == ENDPOINTS else unofficial.get(name):
            yield f"{name} is unofficial: {doubt}. Don't quote its figures as MLPerf results."
        if (status := release.manifest.parts[name].status) != "ok":
            yield f"{name} is marked {status} in this release, so its rows are those of an earlier build."


def doubts(caveats: str | None) -> str:
    """A ``caveats`` value in words. Empty where there is no doubt."""
    return "; ".join(caveats_in_words(caveats))


def remarks(run: Mapping[str, Any]) -> list[str]:
    """What sets a run apart from the usual one, beside its caveats: short phrases for a table's last column."""
    phrases = []
    if run["availability"] != "available":
        phrases.append(run["availability"] or "availability unknown")
    if not run["is_valid"]:
        phrases.append("not valid")
    if run["official_status"] in ("absent", "differs"):
        phrases.append(f"official table: {run['official_status']}")
    if run["derived_from_scenario"]:
        phrases.append(f"derived from {run['derived_from_scenario']}")
    if run["power_mode"]:
        phrases.append(f"power mode {run['power_mode']}")
    if run["model_variant"]:
        phrases.append(f"ran {run['model_variant']}")
    return phrases
