"""A dataset on any web server that serves files. It can only be read."""

import base64
import re
from collections.abc import Mapping
from typing import NoReturn
from urllib.parse import unquote_to_bytes

import obstore
from obstore.exceptions import PermissionDeniedError
from obstore.store import HTTPStore

from inferledger.errors import UsageError
from inferledger.storage.failures import failing_to
from inferledger.storage.interface import Store, Versioned, checked_key
from inferledger.storage.objects import CLIENT, RETRIES

_URL = re.compile(
    r"(?P<scheme>https?://)(?:(?P<userinfo>[^/?#]*)@)?"
    r"(?P<place>(?:[\w.-]+|\[[0-9A-Fa-f:.]+\])(?::\d+)?(?:/[^?#]*)?)(?P<query>\?[^#]*)?"
)


class WebStore(Store):
    """A user name and password in the URL are sent as basic authentication, and its query string with each request."""

    def __init__(self, url: str) -> None:
        if (parts := _URL.fullmatch(url)) is None:
            raise UsageError(
                "The dataset's URL is malformed. Write it as https://[user:password@]host[:port]/path, "
                "with special characters percent-encoded."
            )
        self.location = parts["scheme"] + parts["place"].rstrip("/")
        self._readable_key: str | None = None
        options = CLIENT.copy()
        if parts["userinfo"]:
            user, _, password = parts["userinfo"].partition(":")
            token = base64.b64encode(unquote_to_bytes(f"{user}:{password}")).decode()
            options["default_headers"] = {"Authorization": f"Basic {token}"}
        with failing_to("open", self.location):
            address = self.location + (parts["query"] or "")
            self._store = HTTPStore.from_url(address, client_options=options, retry_config=RETRIES)

    def read_versioned(self, key: str) -> Versioned | None:
        with failing_to("read", self.location):
            try:
                data = bytes(obstore.get(self._store, checked_key(key)).bytes())
            except FileNotFoundError:
                return None
            except PermissionDeniedError:
                # A bucket that can't be listed says 403 for 404. Access has lapsed only if another file is refused too.
                if self._readable_key is None:
                    raise
                obstore.get(self._store, self._readable_key)
                return None
        self._readable_key = self._readable_key or key
        return Versioned(data, None)

    def exists(self, key: str) -> bool:
        return self.read(key) is not None

    def write(self, key: str, data: bytes, *, durable: bool = True) -> None:
        self._refuse()

    def write_folder(self, folder: str, files: Mapping[str, bytes]) -> None:
        self._refuse()

    def swap(self, key: str, data: bytes, expected: Versioned | None) -> None:
        self._refuse()

    def names(self, folder: str) -> list[str]:
        self._refuse()

    def delete(self, key: str) -> None:
        self._refuse()

    def lock(self, name: str) -> NoReturn:
        self._refuse()

    def _refuse(self) -> NoReturn:
        raise UsageError(
            f"{self.location} is a web address, which can only be read. "
            "To change the dataset, give its folder or its s3://, gs:// or az:// URL."
        )
