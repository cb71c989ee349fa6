"""Errors, as Dagster is to show them."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from inferledger.errors import OUT_OF_MEMORY, InferledgerError
from inferledger.urls import redact


@contextmanager
def plain_failures() -> Iterator[None]:
    """Our errors are written for users, so Dagster shows them as they are. Any other gets one plain line."""
    try:
        yield
    except Exception as error:
        # Dagster logs even what `raise ... from None` hid, which is where a library may quote a credential.
        link: BaseException | None = error
        while link:
            if link.__suppress_context__:
                link.__context__ = None
            link = link.__cause__ or link.__context__
        raise dg.Failure(str(plain_error(error))) from error


def plain_error(error: BaseException) -> InferledgerError:
    """Our own error behind a step's failure, or else one that says what went wrong."""
    if isinstance(error, InferledgerError):
        return error
    if isinstance(error, dg.Failure):
        return error.__cause__ if isinstance(error.__cause__, InferledgerError) else InferledgerError(error.description)
    if isinstance(error, MemoryError):
        return InferledgerError(OUT_OF_MEMORY)
    what = redact(f"{type(error).__name__}: {error}").partition("\n")[0]
    return InferledgerError(f"An unexpected error stopped the build ({what}). Run it with --debug for the traceback.")
