"""Which options of a Redis URL are obeyed."""

from urllib.parse import unquote_plus

_OF_SERVER_AND_LOGIN = ("host", "port", "path", "db", "username", "password", "client_name", "ssl_")
_OF_CONNECTING = ("socket_connect_timeout", "socket_keepalive")
# From 3.13, Python also checks a certificate's form, and so refuses an authority from `openssl req -x509`.
_LIKE_PYTHON_3_12 = "ssl_exclude_verify_flags=VERIFY_X509_STRICT"


def for_connecting(url: str) -> str:
    """The URL, with only the options that say where to connect and how.

    redis-py lets any other, such as `protocol` or `decode_responses`, override what the code asks for.
    """
    address, _, query = url.partition("?")
    obeyed = _OF_SERVER_AND_LOGIN + _OF_CONNECTING
    options = [option for option in query.split("&") if unquote_plus(option).startswith(obeyed)]
    if address.startswith("rediss:") and "_verify_flags" not in query:
        options.append(_LIKE_PYTHON_3_12)
    return f"{address}?{'&'.join(options)}" if options else address


def for_queue(url: str) -> str:
    """The URL for RQ, whose client would keep its connection to a demoted primary unless told to retry."""
    url = for_connecting(url)
    return url and f"{url}{'&' if '?' in url else '?'}retry_on_error=ReadOnlyError"
