"""Checking and showing a Redis URL without giving its password away."""

from urllib.parse import urlsplit

from services.platform.settings import Settings, StartupError

FORMS = "redis://[USER:PASSWORD@]HOST[:PORT][/DB], rediss://... or unix:///PATH"


def check(settings: Settings) -> None:
    # A URL that doesn't parse is never quoted: there is no telling which part of it is the password.
    for name, url in (("the Redis URL", settings.redis_url), ("CROUPIER_QUEUE_URL", settings.queue_url)):
        if "sentinel" in url.partition("://")[0].lower().split("+"):
            from events.redis.handshake import NO_SENTINEL

            raise StartupError(f"{name} is a Sentinel's. {NO_SENTINEL}")
        if url and not _is_sound(url):
            raise StartupError(f"{name} is malformed; write {FORMS}, with the password percent-encoded")


def redacted(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _is_sound(url: str) -> bool:
    import redis  # slow to load, and a plain `serve` has no URL to check

    try:
        # This doesn't connect, but does refuse an unknown scheme, port or option.
        redis.ConnectionPool.from_url(url).make_connection()
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")
    except (ValueError, TypeError, AttributeError, redis.RedisError):
        return False
    if parts.scheme == "unix":
        return bool(parts.path) and not host
    # redis-py lets these pass, and would quietly use another host or database than the one meant.
    database = parts.path.strip("/")
    password_spilled = "@" in parts.query + parts.fragment
    return bool(host) and (not database or database.isdecimal()) and not password_spilled
