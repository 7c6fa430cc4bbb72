"""What a process says of a Redis that it can't use, or can't check."""

import socket
import ssl
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256

from events.redis.connection import Unavailable
from events.redis.database import Database
from events.redis.keys import SHARDS
from services.platform.settings import StartupError, redis_checks
from tests.authority import private_authority
from tests.client import Client, refused
from tests.processes import Api, Redis, croupier, eventually, free_port

pytestmark = pytest.mark.slow

WRONG = "the password is wrong, or the user is unknown or disabled"


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    """The address of a Redis with a password, and with a user who may not ask for INFO."""
    with Redis(tmp_path_factory.mktemp("locked"), durable=False) as redis, redis.client() as client:
        client.execute_command("ACL SETUSER incurious on >hunter2 ~* &* +@all -info")
        client.config_set("requirepass", "hunter2")
        yield f"127.0.0.1:{redis.port}"


def refusal(url):
    with pytest.raises(StartupError) as caught:
        redis_checks.refuse_if_misconfigured(url)
    assert "hunter" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("redis://:hunter3@{}", WRONG),
        ("redis://nobody:hunter2@{}", WRONG),
        ("redis://{}", "wants a password, and the URL has none"),
        ("redis://:hunter2@{}/99", "no database with that number"),
        ("rediss://:hunter2@{}", "doesn't use TLS on that port"),
        ("rediss://:hunter2@{}?ssl_ca_certs=/no/such/file", "can't be loaded: No such file"),
    ],
)
def test_a_fault_in_the_url_is_named(locked, url, cause):
    assert cause in refusal(url.format(locked))


def test_a_needless_password_is_named(redis_url):
    assert "Redis has none set" in refusal(redis_url.replace("//", "//:hunter2@"))


def test_a_redis_that_is_well_or_merely_down_is_not_refused(locked):
    for url in (f"redis://:hunter2@{locked}", f"redis://127.0.0.1:{free_port()}"):
        redis_checks.refuse_if_misconfigured(url)


async def test_a_password_that_redis_quotes_back_is_not_passed_on(tmp_path):
    with Redis(tmp_path, "--rename-command", "AUTH", "", durable=False) as redis:
        database = Database.at(redis.url.replace("//", "//:hunter2@"))
        with pytest.raises(Unavailable, match=r"^unknown command 'AUTH'$"):
            await database.call(SHARDS[0], "PING")


def test_a_sentinels_address_is_refused(tmp_path):
    (tmp_path / "sentinel.conf").touch()
    sentinel = Redis(tmp_path, durable=False)
    sentinel.command[1:] = [str(tmp_path / "sentinel.conf"), "--sentinel", *sentinel.command[1:5]]
    with sentinel:
        assert "doesn't support Sentinel" in refusal(sentinel.url)


def tls_server(pem, host):
    """A port that shakes hands with a self-signed certificate. Not every Redis is built with TLS."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string(f"CN={host}")
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=1))
    encoding = serialization.Encoding.PEM
    pem.write_bytes(
        certificate.sign(key, SHA256()).public_bytes(encoding)
        + key.private_bytes(encoding, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    return shaking_hands(context)


@contextmanager
def shaking_hands(context):
    def serve():
        with suppress(OSError):
            while True:
                with listener.accept()[0] as client, suppress(OSError):
                    context.wrap_socket(client, server_side=True).close()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1]
        listener.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("rediss://127.0.0.1:{port}", "certificate isn't trusted (self"),
        ("rediss://127.0.0.1:{port}?ssl_ca_certs={pem}", "certificate is for another host"),
        ("redis://:hunter2@127.0.0.1:{port}", "uses TLS on that port"),
    ],
)
def test_a_fault_of_tls_is_named(tmp_path, url, cause):
    with tls_server(tmp_path / "redis.pem", "elsewhere.test") as port:
        assert cause in refusal(url.format(port=port, pem=tmp_path / "redis.pem"))


@pytest.mark.parametrize(("address", "fault"), [("127.0.0.1", None), ("127.0.0.2", "is for another host")])
def test_an_authority_needs_no_key_usage_on_any_python(tmp_path, address, fault):
    authority, context = private_authority(tmp_path, address, has_key_usage=False)
    with shaking_hands(context) as port:
        url = f"rediss://127.0.0.1:{port}?ssl_ca_certs={authority}"
        if fault:
            assert fault in refusal(url)
        else:
            redis_checks.refuse_if_misconfigured(url)


@pytest.mark.parametrize(
    ("command", "status"), [("serve --port 0", 1), ("api --port 0", 1), ("worker", 1), ("ledger", 2)]
)
def test_a_command_gives_the_cause_in_one_line(locked, command, status):
    run = croupier(*command.split(), "--redis-url", f"redis://:hunter3@{locked}")
    assert (run.returncode, run.stderr) == (
        status,
        f"croupier: can't use Redis at redis://{locked}: {WRONG}\n",
    )


def test_a_worker_checks_its_queue_too(locked, redis_url):
    run = croupier("worker", "--redis-url", redis_url, env={"CROUPIER_QUEUE_URL": f"redis://{locked}"})
    assert run.stderr.startswith(f"croupier: can't use the queue's Redis at redis://{locked}: Redis wants a")


def test_a_password_that_changes_under_a_node_is_named_in_its_log_and_not_to_its_clients(tmp_path):
    with Redis(tmp_path, durable=False) as redis, redis.client() as client:
        client.config_set("requirepass", "hunter2")
        with Api(redis.url.replace("//", "//:hunter2@")) as api:
            anyone = Client(api.url)
            client.config_set("requirepass", "hunter3")
            client.client_kill_filter(user="default", skipme=True)
            api.wait_for_output(f"{WRONG}.*feed_disconnected")
            with refused(503, "unavailable"):
                anyone.register()
            assert "password" not in "".join(anyone.heard)
            client.config_set("requirepass", "hunter2")
            eventually(api.is_ready)
            assert "hunter" not in api.output
