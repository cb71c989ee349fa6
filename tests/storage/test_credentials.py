"""Signing in as the clouds' own tools do, against stand-ins on loopback. No cloud or metadata service is asked."""

import hashlib
import json
import os
import socket
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from inferledger.storage import objects, open_store
from inferledger.storage.credentials import credential_options, delta_credentials
from support.cli import run
from support.datasets import publish_round, rates

pytestmark = pytest.mark.slow


@pytest.fixture
def stand_in():
    """Gives the JSON in `answers` for the end of a path, and otherwise 404. `seen` has each request."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
            server.seen.append((self.path, self.headers, body))
            found = server.answers.get(self.path.partition("?")[0].rpartition("/")[2])
            data = json.dumps(found).encode()
            self.send_response(200 if found else 404)
            self.send_header("Content-Length", str(len(data)))
            self.send_header("ETag", '"1"')
            self.send_header("Last-Modified", "Thu, 01 Jan 2026 00:00:00 GMT")
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_POST = answer

        def log_message(self, *_):
            """Keep the tests' output quiet."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.seen, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def home(s3, stand_in, tmp_path, monkeypatch):
    """A user with no keys, all of whose services are on loopback."""
    assert (os.environ["AWS_EC2_METADATA_DISABLED"], os.environ["NO_GCE_CHECK"]) == ("true", "true")
    for name in list(os.environ):
        if name.startswith(("AWS_", "GOOGLE_", "CLOUDSDK_")) and "ENDPOINT" not in name and "METADATA" not in name:
            monkeypatch.delenv(name)
    for name in ("AWS_ENDPOINT_URL_SSO", "AWS_METADATA_ENDPOINT"):
        monkeypatch.setenv(name, stand_in.url)
    for name in ("GCE_METADATA_HOST", "GCE_METADATA_IP"):
        monkeypatch.setenv(name, stand_in.url.removeprefix("http://"))
    monkeypatch.setenv("HOME", str(tmp_path))
    resolve = socket.getaddrinfo
    monkeypatch.setattr(
        socket,
        "getaddrinfo",
        lambda host, *a, **k: resolve(host, *a, **k) if host == "127.0.0.1" else pytest.fail(host),
    )
    (tmp_path / ".aws/sso/cache").mkdir(parents=True)
    monkeypatch.setattr("botocore.credentials.SSOProvider._SSO_TOKEN_CACHE_DIR", str(tmp_path / ".aws/sso/cache"))
    return tmp_path


def signers(s3):
    """The key and region of each request."""
    return {tuple(header.partition("Credential=")[2].split("/")[:3:2]) for header in s3.authorizations}


def profile(home, name, **settings):
    lines = [f"[{name}]", "region = eu-west-1", *(f"{key} = {value}" for key, value in settings.items())]
    (home / ".aws/config").write_text("\n".join(lines))


@pytest.mark.parametrize("name", ["default", "team"])
def test_an_aws_profile_signs_in_its_own_region(s3, home, monkeypatch, name):
    section = name if name == "default" else f"profile {name}"
    profile(home, section, aws_access_key_id="of-profile", aws_secret_access_key="secret")
    if name != "default":
        monkeypatch.setenv("AWS_PROFILE", name)
    publish_round(s3.url(), "v6.0", 100)
    assert (rates(s3.url()), signers(s3)) == ({"v6.0": 100}, {("of-profile", "eu-west-1")})


def test_variables_come_before_a_profile(s3, home, monkeypatch):
    profile(home, "default", aws_access_key_id="of-profile", aws_secret_access_key="secret")
    monkeypatch.setenv("AWS_REGION", "us-west-2")
    open_store(s3.url()).read("key")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "of-variable")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "secret")
    open_store(s3.url()).read("key")
    assert signers(s3) == {("of-profile", "us-west-2"), ("of-variable", "us-west-2")}


def test_a_profile_s_keys_are_for_the_server_that_it_names(s3, home, monkeypatch):
    profile(home, "default", aws_access_key_id="of-profile", aws_secret_access_key="secret", endpoint_url=s3.endpoint)
    for name in ("AWS_ENDPOINT", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"):
        monkeypatch.delenv(name)
    store = open_store(s3.url())
    assert store._store.config["endpoint"] == s3.endpoint  # Before any request, which would otherwise go to AWS.
    assert (store.read("key"), signers(s3)) == (None, {("of-profile", "eu-west-1")})


def test_an_endpoint_under_amazonaws_com_is_kept(home, monkeypatch):
    """No request is made."""
    for name in ("AWS_ENDPOINT", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"):
        monkeypatch.delenv(name)
    keys = {"aws_access_key_id": "of-profile", "aws_secret_access_key": "secret"}
    private_link = "https://bucket.vpce-0.s3.eu-west-1.vpce.amazonaws.com"
    profile(home, "default", **keys, endpoint_url=private_link)
    assert credential_options("s3", "s3://bucket")["endpoint"] == private_link
    assert delta_credentials("s3://bucket")()["AWS_ENDPOINT_URL"] == private_link
    profile(home, "default", **keys)
    assert "endpoint" not in credential_options("s3", "s3://bucket")


def test_delta_uses_a_profile_s_keys_region_and_endpoint(s3, stand_in, home, monkeypatch):
    pytest.importorskip("deltalake")
    profile(home, "default", aws_access_key_id="of-profile", aws_secret_access_key="secret", endpoint_url=s3.endpoint)
    for name in ("AWS_ENDPOINT", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"):
        monkeypatch.delenv(name)
    # Before any request, which would otherwise go to AWS. Should deltalake ignore it, the proxy is the stand-in.
    assert delta_credentials(s3.url())()["AWS_ENDPOINT_URL"] == s3.endpoint
    for name, value in (("HTTPS_PROXY", stand_in.url), ("HTTP_PROXY", stand_in.url), ("NO_PROXY", "127.0.0.1")):
        monkeypatch.setenv(name, value)
        monkeypatch.setenv(name.lower(), value)
    publish_round(home / "dataset", "v6.0", 100)
    run("load", f"delta://{s3.url('lake')}", "--dataset", home / "dataset")
    assert any(request.method == "PUT" and "_delta_log" in request.key for request in s3.requests)
    assert (signers(s3), stand_in.seen) == ({("of-profile", "eu-west-1")}, [])


def sso_login(home, start_url, expires):
    profile(home, "default", sso_start_url=start_url, sso_region="eu-west-1", sso_account_id=1, sso_role_name="reader")
    cached = home / ".aws/sso/cache" / f"{hashlib.sha1(start_url.encode()).hexdigest()}.json"
    cached.write_text(json.dumps({"accessToken": "of-login", "expiresAt": f"{expires}-01-01T00:00:00Z"}))


def test_an_sso_login_is_exchanged_for_keys(s3, stand_in, home):
    sso_login(home, stand_in.url, expires=2200)
    keys = {"accessKeyId": "of-sso", "secretAccessKey": "s", "sessionToken": "t", "expiration": 7 * 10**12}
    stand_in.answers["credentials"] = {"roleCredentials": keys}
    assert (open_store(s3.url()).read("key"), signers(s3)) == (None, {("of-sso", "eu-west-1")})
    assert [headers["x-amz-sso_bearer_token"] for _, headers, _ in stand_in.seen] == ["of-login"]


def test_a_failed_sign_in_names_the_cause_and_the_next_step(s3, stand_in, home, monkeypatch):
    def refusal(url):
        (line,) = run("releases", "--dataset", url, code=1).stderr.splitlines()
        return line

    assert "NoCredentialsError. Set AWS_PROFILE" in refusal(s3.url())
    assert "DefaultCredentialsError. Set GOOGLE_APPLICATION_CREDENTIALS" in refusal("gs://bucket")
    assert stand_in.seen == []
    sso_login(home, stand_in.url, expires=2000)
    assert "SSOTokenError. Set AWS_PROFILE, run `aws sso login`" in refusal(s3.url())
    monkeypatch.setenv("AWS_PROFILE", "mistyped")
    assert "ProfileNotFound" in refusal(s3.url())
    assert s3.requests == []


def test_a_public_bucket_needs_no_sign_in(s3, monkeypatch):
    monkeypatch.setenv("AWS_SKIP_SIGNATURE", "true")
    assert (open_store(s3.url()).read("key"), s3.authorizations) == (None, [""])


def test_google_s_workload_identity_is_exchanged_for_a_token(stand_in, home, monkeypatch):
    (home / "token").write_text("of-workload")
    account = {
        "type": "external_account",
        "audience": "//iam.example.invalid/projects/1/locations/global/workloadIdentityPools/pool/providers/ci",
        "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
        "token_url": f"{stand_in.url}/token",
        "credential_source": {"file": str(home / "token")},
    }
    (home / "account.json").write_text(json.dumps(account))
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(home / "account.json"))
    stand_in.answers = {"token": {"access_token": "exchanged", "expires_in": 3600}, "key": "content"}
    monkeypatch.setattr(objects, "from_url", partial(objects.from_url, base_url=stand_in.url))
    store = open_store("gs://bucket")
    assert store._store.config["base_url"] == stand_in.url  # Before any request, which would otherwise go to Google.
    assert store.read("key") == b'"content"'
    (*_, exchange), *_, (path, headers, _) = stand_in.seen
    assert "subject_token=of-workload" in exchange
    assert (path, headers["Authorization"]) == ("/bucket/key", "Bearer exchanged")
