"""What the service and its commands require of an HTTPS server's certificate."""

import ssl

import httpx


def context() -> ssl.SSLContext:
    """The same checks on every Python. From 3.13, its default refuses a CA from `openssl req -x509`."""
    made = httpx.create_ssl_context()
    made.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return made
