"""Puts a function in the place of a client's network."""

import httpx
from croupier_client import AsyncClient

URL = "http://127.0.0.1:1"  # never connected to


def answered_by(answer, **options):
    client = AsyncClient(URL, **options)
    client._transport._http = httpx.AsyncClient(transport=httpx.MockTransport(answer))
    return client


def problem(status, code):
    body = {"status": status, "code": code, "detail": "No."}
    return httpx.Response(status, json=body, headers={"Content-Type": "application/problem+json"})
