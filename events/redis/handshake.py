"""Checks that a server is one that we can use, and says plainly why a connection to it failed."""

import asyncio
import ssl
from contextlib import suppress

from redis.asyncio.connection import AbstractConnection, SSLConnection
from redis.asyncio.connection import Connection as TcpConnection
from redis.exceptions import AuthenticationError, ReadOnlyError, RedisError

NO_SENTINEL = "Croupier doesn't support Sentinel; give an address that always leads to the primary"

_PATIENCE_S = 2.0
_SETUP_FAULTS = {
    "is a Sentinel": f"that address is a Sentinel's. {NO_SENTINEL}",
    "without any password configured": "the URL has a password, but Redis has none set",
    "invalid username-password": "the password is wrong, or the user is unknown or disabled",
    "DB index is out of range": "Redis has no database with that number",
    "SELECT is not allowed": "a Cluster has only database 0",
    "certificate required": "Redis wants a client certificate; add ssl_certfile and ssl_keyfile to the URL",
    "alert unknown ca": "Redis doesn't trust the client certificate in ssl_certfile",
}


def check_hello(reply: object, *, any_role: bool = False) -> None:
    """Raises if the reply to HELLO is a Sentinel's, or a replica's. No ACL can deny HELLO, unlike ROLE."""
    if not isinstance(reply, list):  # a proxy may not know the command
        return
    server = dict(zip(reply[::2], reply[1::2], strict=False))
    if server.get(b"mode") == b"sentinel":
        raise RedisError("the server is a Sentinel")
    # In a Cluster a replica is accepted, since it redirects its callers to the primary.
    if server.get(b"mode") == b"standalone" and server.get(b"role") == b"replica" and not any_role:
        raise ReadOnlyError("that address leads to a replica, not to the primary")


async def greet(client: AbstractConnection, *, any_role: bool = False) -> None:
    """Connects, logs in and checks the server."""
    await client.send_command("HELLO", check_health=False)
    try:
        reply = await client.read_response()
    except RedisError as error:
        if "unknown command" not in str(error):
            raise
    else:
        check_hello(reply, any_role=any_role)


def explain(error: BaseException) -> str:
    """Why a connection failed, for the operator."""
    # Redis quotes the arguments of a command that it doesn't know, and AUTH's is the password.
    words = str(error).partition(", with args beginning with")[0]
    return _setup_fault(error) or words or "Redis didn't answer in time"


async def diagnose(client: AbstractConnection) -> str | None:
    """Tries a new connection, and returns any fault in the set-up. None if Redis is only down or slow."""
    try:
        async with asyncio.timeout(_PATIENCE_S):
            await greet(client, any_role=True)
    except (RedisError, OSError) as error:
        return _setup_fault(error) or await _tls_fault(client)
    finally:
        await client.disconnect(nowait=True)
    return None


def _setup_fault(error: BaseException) -> str | None:
    if isinstance(cause := error.__cause__, ssl.SSLCertVerificationError):
        if "mismatch" in cause.verify_message:
            return "Redis's certificate is for another host than the one in the URL"
        return (
            f"Redis's certificate isn't trusted ({cause.verify_message});"
            " if it has an authority of its own, add ?ssl_ca_certs=FILE to the URL"
        )
    if isinstance(error, AuthenticationError) and error.status_code == "NOAUTH":
        return "Redis wants a password, and the URL has none"
    return next((fault for sign, fault in _SETUP_FAULTS.items() if sign in str(error)), None)


async def _tls_fault(client: AbstractConnection) -> str | None:
    """Detects a TLS mismatch, which shows only as a hang or a hang-up, by connecting the other way."""
    if isinstance(client, SSLConnection):
        try:
            client.ssl_context.get()
        except OSError as error:
            return f"a certificate or key that the URL names can't be loaded: {error.strerror}"
        if await _speaks_plainly(client):
            return "Redis doesn't use TLS on that port; write redis:// in place of rediss://"
    elif isinstance(client, TcpConnection) and await _speaks_tls(client):
        return "Redis uses TLS on that port; write rediss:// in place of redis://"
    return None


async def _speaks_plainly(client: TcpConnection) -> bool:
    with suppress(OSError):
        async with asyncio.timeout(_PATIENCE_S):
            reader, writer = await asyncio.open_connection(client.host, client.port)
            try:
                writer.write(b"PING\r\n")  # never send the password here, since the URL asked for TLS
                return await reader.read(1) in (b"+", b"-")
            finally:
                writer.transport.abort()
    return False


async def _speaks_tls(client: TcpConnection) -> bool:
    try:
        async with asyncio.timeout(_PATIENCE_S):
            _, writer = await asyncio.open_connection(client.host, client.port, ssl=True)
    except OSError as error:
        return isinstance(error, ssl.SSLCertVerificationError)
    writer.transport.abort()
    return True
