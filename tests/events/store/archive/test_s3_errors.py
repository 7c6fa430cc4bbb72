"""Each way in which S3 fails is named, and what a retry can mend is retried."""

import asyncio
import os
import sys
from secrets import token_hex

import pytest

from events.store.archive import objects
from events.store.archive.errors import ArchiveUnavailable
from events.store.archive.objects import ObjectStore
from events.store.archive.s3_errors import GET, Failure
from tests.archives import ACTIONS, KEYS, key_without
from tests.deploy import programs
from tests.events.store.archive import mock_s3
from tests.events.store.archive.mock_s3 import HANG, error
from tests.processes import Process, free_port
from tests.services.platform.settings.test_redis_checks import tls_server

URL = "s3://cards/live"
PRIVATE = "hunter2"
QUOTED = f"<SignatureProvided>{PRIVATE}</SignatureProvided><Token-0>{PRIVATE}</Token-0>"


@pytest.fixture
def mock(monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    with mock_s3.running() as server:
        for name, value in (KEYS | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.server_port}"}).items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def impatient(monkeypatch):
    """Requests time out sooner. As usual, there is time to retry after one time-out, and not after two."""
    assert objects._REQUEST_TIMEOUT_S < objects._RETRY_WITHIN_S < 2 * objects._REQUEST_TIMEOUT_S
    assert objects._RETRY_WITHIN_S + objects._REQUEST_TIMEOUT_S < objects._TIMEOUT_S
    monkeypatch.setattr(objects, "_REQUEST_TIMEOUT_S", 1)
    monkeypatch.setattr(objects, "_RETRY_WITHIN_S", 2)


async def cause_of(attempt):
    with pytest.raises(ArchiveUnavailable, match=r"^can't use the archive at s3://\S+: .+\Z") as caught:
        await attempt
    assert not any(secret in str(caught.value) for secret in (PRIVATE, KEYS["AWS_SECRET_ACCESS_KEY"]))
    return str(caught.value).partition(": ")[2]


async def cause_of_every_failure(url):
    """Each kind of request must fail, and for the same reason."""
    store = ObjectStore(url)
    attempts = (
        store.get("a"),
        store.put("a", b"1"),
        store.names("b"),
        store.holds_anything(),
        store.make_folder(),
    )
    [cause] = set(await asyncio.gather(*map(cause_of, attempts)))
    return cause


# SeaweedFS gives these errors itself.


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variable", "cause"),
    [
        ("AWS_ACCESS_KEY_ID", "the store doesn't know the key"),
        ("AWS_SESSION_TOKEN", "the store doesn't know the key"),
        ("AWS_SECRET_ACCESS_KEY", "the secret doesn't match the key"),
    ],
)
async def test_a_wrong_credential_is_named_and_not_shown(variable, cause, bucket, monkeypatch):
    monkeypatch.setenv(variable, PRIVATE)
    found = await cause_of_every_failure(bucket.url)
    assert found.startswith(cause)
    assert variable in found


@pytest.mark.slow
async def test_a_missing_bucket_is_named_and_a_write_does_not_create_it(bucket):
    url = f"s3://{token_hex(8)}/live"
    for _ in range(2):
        assert (await cause_of_every_failure(url)).startswith("the bucket doesn't exist")


@pytest.mark.slow
async def test_a_connection_that_breaks_is_named(bucket):
    with bucket.cut_off():
        assert (await cause_of_every_failure(bucket.url)).startswith("the connection broke")


@pytest.mark.slow
def test_a_skewed_clock_is_named(bucket):
    read = f"import asyncio, {objects.__name__} as o; asyncio.run(o.ObjectStore({bucket.url!r}).get('a'))"
    library = programs.folder(("libfaketime",)).parent / "lib/faketime/libfaketimeMT.so.1"
    env = bucket.credentials | {"LD_PRELOAD": library, "FAKETIME": "-1h", "DONT_FAKE_MONOTONIC": 1}
    with Process([sys.executable, "-c", read], env) as reader:
        assert reader.wait() == 1
        assert "this machine's clock is too far from the store's" in reader.output


@pytest.mark.slow
async def test_the_manuals_policy_is_enough(bucket, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", key_without("nothing"))
    store = ObjectStore(bucket.url)
    await store.make_folder()
    assert await store.get("a/one") is None
    assert [await store.put("a/one", data) for data in (b"1", b"2")] == [b"1", b"1"]
    assert await store.put("a/one", b"3", replace=True) == b"3"
    assert (await store.names("a"), await store.holds_anything()) == (["a/one"], True)


@pytest.mark.slow
@pytest.mark.parametrize("action", ACTIONS)
async def test_each_action_of_the_policy_is_named_when_it_is_lacking(action, bucket, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", key_without(action))
    store = ObjectStore(bucket.url)

    async def write_and_list():
        await store.put("a/one", b"1")
        await store.names("a")

    assert (await cause_of(write_and_list())).startswith(f"permission is denied; allow {action}")
    assert bucket.names() == ([] if action == "s3:PutObject" else ["a/one"])


# These are AWS's, or those of a server that isn't S3.


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (error(403, "SignatureDoesNotMatch", more=QUOTED), "check AWS_SECRET_ACCESS_KEY"),
        (error(400, "ExpiredToken", more=QUOTED), "the session token has expired; renew AWS_SESSION_TOKEN"),
        (error(400, "InvalidToken", more=QUOTED), "the session token isn't valid; check AWS_SESSION_TOKEN"),
        (error(301, "PermanentRedirect"), "another region; set AWS_REGION"),
        (error(400, "IllegalLocationConstraintException"), "another region; set AWS_REGION"),
        (
            error(400, "AuthorizationHeaderMalformed", more="<Region>eu-west-1</Region>"),
            "REGION to eu-west-1",
        ),
        (error(400, "AuthorizationHeaderMalformed", PRIVATE), "check AWS_ACCESS_KEY_ID and AWS_REGION"),
        (error(403, "InvalidObjectState"), "cold storage"),
        (error(503, "SlowDown"), "the store is busy or failing (503 SlowDown)"),
        ((404, f"<html>\n{PRIVATE}</html>".encode()), "the reply (404) isn't S3's; check AWS_ENDPOINT_URL"),
    ],
)
async def test_a_reply_is_explained_and_never_quoted(reply, cause, mock):
    mock.always(reply)
    assert cause in await cause_of_every_failure(URL)


async def test_an_unforeseen_error_is_given_by_its_code(mock):
    mock.always(error(400, "InvalidArgument", PRIVATE))
    assert await cause_of(ObjectStore(URL).get("a")) == "the store refused s3:GetObject (400 InvalidArgument)"


async def test_a_listing_that_is_a_web_page_is_not_an_empty_one(mock):
    mock.always((200, b"Welcome"))
    assert await cause_of(ObjectStore(URL).names("a")) == "the reply isn't S3's; check AWS_ENDPOINT_URL"


@pytest.mark.parametrize(
    ("message", "needed"),
    [
        ("Access Denied", "s3:GetObject, and s3:ListBucket, without which a missing object is denied"),
        ("User: ann is not authorized to perform: s3:ListBucket on resource: cards", "s3:ListBucket"),
        ("User: ann is not authorized to perform: kms:Decrypt on resource: key", "kms:Decrypt"),
    ],
)
async def test_a_denied_read_names_what_aws_may_have_wanted(message, needed, mock):
    mock.always(error(403, "AccessDenied", message))
    assert await cause_of(ObjectStore(URL).get("missing")) == f"permission is denied; allow {needed}"


@pytest.mark.slow
async def test_an_endpoint_that_cannot_be_used_is_named(mock, s3_server, monkeypatch, tmp_path):
    with tls_server(tmp_path / "server.pem", "localhost") as tls_port:
        for endpoint, cause in {
            f"http://127.0.0.1:{free_port()}": "the connection was refused",
            f"https://127.0.0.1:{s3_server.port}": "the store doesn't use TLS",
            f"https://127.0.0.1:{tls_port}": "the store's certificate isn't trusted",
        }.items():
            monkeypatch.setenv("AWS_ENDPOINT_URL_S3", endpoint)
            found = await cause_of(ObjectStore(URL).get("a"))
            assert found.startswith(cause)
            assert "AWS_ENDPOINT_URL_S3" in found


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("AWS_ENDPOINT_URL", "127.0.0.1:{port}"),
        ("AWS_ENDPOINT_URL", "http://user:{private}@127.0.0.1:{port}"),
        ("AWS_ENDPOINT_URL", "http://127.0.0.1:{port} "),
        ("AWS_ENDPOINT_URL", "http://127.0.0.1:99999"),
        ("AWS_ACCESS_KEY_ID", "{private}\n"),
        ("AWS_SESSION_TOKEN", "{private}\n"),
        ("AWS_SECRET_ACCESS_KEY", ""),
        ("AWS_REGION", "eu-west-1\n"),
    ],
)
async def test_a_malformed_variable_is_named_and_not_shown(variable, value, mock, monkeypatch):
    monkeypatch.setenv(variable, value.format(port=mock.server_port, private=PRIVATE))
    assert variable in await cause_of_every_failure(URL)
    assert mock.requests == []


async def test_a_panic_in_obstore_is_an_ordinary_error(mock, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://[:::]")
    assert (await cause_of(ObjectStore(URL).get("a"))).startswith("no request can be made")


def test_a_failure_to_get_the_machines_keys_is_not_blamed_on_the_store(monkeypatch):
    """It is shown as text, since a store with no keys would ask a real metadata service."""
    monkeypatch.delenv("AWS_ACCESS_KEY_ID", raising=False)

    def cause(path):
        return Failure(f"Error performing PUT http://127.0.0.1/{path} in 1s kind: Timeout").explain(
            GET, "cards"
        )

    assert cause("latest/api/token").startswith("there are no keys; set AWS_ACCESS_KEY_ID")
    assert cause("cards/a") == "it didn't answer in time"


# Retries.


@pytest.mark.slow
async def test_each_kind_of_request_is_retried_after_it_times_out(mock, impatient):
    store = ObjectStore(URL)
    mock.script = {"GET": [HANG], "PUT": [HANG], "LIST": [HANG]}
    assert await store.names("a") == []
    assert await store.put("a", b"1") == b"1"
    assert (mock.requests.count("PUT"), mock.requests.count("GET")) == (2, 2)


@pytest.mark.slow
async def test_a_retried_write_keeps_the_object_that_was_there(mock, impatient):
    store = ObjectStore(URL)
    await store.put("a", b"first")
    mock.script["PUT"] = [HANG]
    assert await store.put("a", b"second") == b"first"


@pytest.mark.slow
async def test_a_request_that_times_out_twice_is_given_up_on(mock, impatient):
    store = ObjectStore(URL)
    await store.make_folder()
    mock.always(HANG)
    assert set(await asyncio.gather(*map(cause_of, (store.get("a"), store.put("b", b"1"))))) == {
        "it didn't answer in time"
    }
    assert sorted(mock.requests) == ["GET", "GET", "LIST", "PUT", "PUT"]


async def test_a_write_that_meets_another_under_way_is_retried_and_not_taken_for_done(mock):
    store, conflict = ObjectStore(URL), error(409, "ConditionalRequestConflict")
    mock.script["PUT"] = [conflict] * 2
    assert await store.put("a", b"1") == b"1"
    mock.script["PUT"] = [conflict] * 3
    assert "busy or failing (409 ConditionalRequestConflict)" in await cause_of(store.put("b", b"2"))


async def test_a_busy_store_is_asked_again_and_one_that_refuses_is_not(mock):
    mock.script["GET"] = [error(503, "SlowDown")] * 2
    assert await ObjectStore(URL).get("a") is None
    mock.script["PUT"] = [error(403, "AccessDenied")]
    assert await cause_of(ObjectStore(URL).put("a", b"1")) == "permission is denied; allow s3:PutObject"
