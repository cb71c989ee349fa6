"""What has to be said beside a figure."""

from collections.abc import Iterable, Iterator

from inferledger.release.dataset import Release

NOT_VERIFIED = (
    "Ratios, costs and figures per accelerator or per sample are derived from the submitted logs, and are not "
    "verified by MLCommons. MLPerf is a trademark of MLCommons."
)
TOKEN_BASES = {
    "harness_defined": "Each harness chooses what a token is in this benchmark (words, or token ids). Go by samples/s.",
    "constant": "Tokens are not counted in this benchmark: tokens/s is samples/s times a constant.",
}


def release_caveats(release: Release, rounds: Iterable[str]) -> Iterator[str]:
    if release.manifest.synthetic:
        yield "Synthetic data: every submitter, accelerator and number is made up."
    for name in dict.fromkeys(rounds):
        if (status := release.manifest.rounds[name].status) != "ok":
            yield f"{name} is marked {status} in this release, so its rows are those of an earlier build."
