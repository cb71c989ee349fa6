"""Errors that users are meant to read. Each message names the cause and the next step."""

OUT_OF_MEMORY = "Out of memory. Build fewer rounds at a time, or allow more memory."


class InferledgerError(Exception):
    """A round, check or verification failed. The command line exits with 1."""


class UsageError(InferledgerError):
    """The call itself is wrong. The command line exits with 2."""


class SourceError(InferledgerError):
    """A round's repository or folder can't be read."""


class RoundNotFoundError(SourceError):
    """The source answered, and has no such repository: a missing folder, a 401 or a 404."""


class CatalogError(InferledgerError):
    """A catalog file is malformed."""


class DatasetError(InferledgerError):
    """A dataset can't be read or written."""


class DamagedReleaseError(DatasetError):
    """A release's files are not what its manifest says."""


class PrunedReleaseError(DatasetError):
    """The release's tables were pruned on purpose. Its manifest and ``changes`` table remain."""


class RoundError(InferledgerError):
    """A round broke one of our own invariants, so nothing of it is published."""
