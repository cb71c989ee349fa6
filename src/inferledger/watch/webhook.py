"""Telling a webhook that a run failed. Its URL is itself a secret, so no message repeats any of it."""

import time
from collections.abc import Mapping

import requests

from inferledger.environment import variable
from inferledger.errors import InferledgerError, UsageError

PAUSES = (0, 1, 3)
_TIMEOUT = 5


def webhook_url() -> str | None:
    url = variable("WEBHOOK")
    if url and not url.lower().startswith(("https://", "http://")):
        raise UsageError("INFERLEDGER_WEBHOOK must be an https:// or http:// URL. Correct it, or unset it.")
    return url or None


def post(url: str, payload: Mapping[str, str | None]) -> None:
    for pause in PAUSES:
        time.sleep(pause)
        try:
            # A redirect would turn the POST into a GET, and the message would be lost without an error.
            status = requests.post(url, json=dict(payload), timeout=_TIMEOUT, allow_redirects=False).status_code
        except (requests.RequestException, ValueError) as error:
            problem = f"can't be reached ({type(error).__name__})"
            continue
        if status < 300:
            return
        problem = f"answered HTTP {status}"
        if status < 500 and status != 429:
            break
    raise InferledgerError(f"The webhook {problem}, so a failed run went unreported. Check INFERLEDGER_WEBHOOK.")
