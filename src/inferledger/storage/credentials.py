"""Credentials that obstore doesn't find by itself: AWS profiles and SSO, and Google's workload identity."""

import os
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from inferledger.errors import DatasetError

_READ_BY_OBSTORE = {
    "s3": ("AWS_ACCESS_KEY_ID", "AWS_SKIP_SIGNATURE"),
    "gs": ("GOOGLE_SERVICE_ACCOUNT", "GOOGLE_BEARER_TOKEN", "GOOGLE_SKIP_SIGNATURE"),
}
_REMEDY = {
    "s3": "Set AWS_PROFILE, run `aws sso login`, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.",
    "gs": "Set GOOGLE_APPLICATION_CREDENTIALS, or run `gcloud auth application-default login`.",
}
_DEFAULT_REGION = "us-east-1"
_GOOGLE_SCOPE = "https://www.googleapis.com/auth/devstorage.read_write"


def credential_options(scheme: str, location: str) -> dict[str, Any]:
    """Arguments for obstore's ``from_url``. Keys in the provider's variables come first, as in its own tools."""
    given = [name for name, value in os.environ.items() if value.lower() not in ("", "false", "0")]
    if scheme not in _READ_BY_OBSTORE or any(name.startswith(_READ_BY_OBSTORE[scheme]) for name in given):
        return {}
    try:
        provider, settings = _aws() if scheme == "s3" else _google()
        provider()  # obstore would wrap a failure in a message about the request.
    except Exception as error:
        # The libraries' errors have no common base, and their text can quote a key, so only the name is shown.
        raise DatasetError(f"Can't sign in to {location}: {type(error).__name__}. {_REMEDY[scheme]}") from None
    return {"credential_provider": provider, **settings}


def delta_credentials(location: str) -> Callable[[], dict[str, str]]:
    """Gives deltalake the keys, region and endpoint that obstore uses. By itself it takes only keys from a profile."""
    found = credential_options("s3", location) if location.startswith("s3://") else {}
    if not found:
        return dict
    provider = found["credential_provider"]

    def options() -> dict[str, str]:
        keys = provider()  # Asked each time, since the keys of a role expire.
        settings = {
            "AWS_ACCESS_KEY_ID": keys["access_key_id"],
            "AWS_SECRET_ACCESS_KEY": keys["secret_access_key"],
            "AWS_SESSION_TOKEN": keys["token"],
            "AWS_REGION": provider.config.get("region") or _DEFAULT_REGION,
            "AWS_ENDPOINT_URL": found.get("endpoint"),
        }
        return {name: value for name, value in settings.items() if value}

    return options


def _aws() -> tuple[Callable[[], object], dict[str, str]]:
    import boto3
    from botocore.config import Config
    from botocore.exceptions import NoCredentialsError
    from obstore.auth.boto3 import Boto3CredentialProvider

    session = boto3.Session(region_name=os.environ.get("AWS_REGION"))
    if session.get_credentials() is None:
        raise NoCredentialsError
    # A profile's keys must go to the server that the profile names.
    endpoint = session.client("s3").meta.endpoint_url
    usual_endpoint = session.client("s3", config=Config(ignore_configured_endpoint_urls=True)).meta.endpoint_url
    settings = {} if endpoint == usual_endpoint else {"endpoint": endpoint}
    # boto3 renews a key 15 minutes before it expires, so obstore must not keep one for longer.
    return Boto3CredentialProvider(session, ttl=timedelta(minutes=10)), settings


def _google() -> tuple[Callable[[], object], dict[str, str]]:
    import google.auth
    from google.auth.credentials import with_scopes_if_required
    from obstore.auth.google import GoogleCredentialProvider

    credentials, _ = google.auth.default()  # Given the scope, it would also look up a project, which no bucket needs.
    return GoogleCredentialProvider(with_scopes_if_required(credentials, [_GOOGLE_SCOPE])), {}  # type: ignore[no-untyped-call]
