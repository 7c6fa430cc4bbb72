"""Gets a page an ID token, by the authorization code flow with PKCE.

The page makes up a secret, and keeps it while the player is at the provider. The state, the nonce and PKCE's
verifier all follow from that secret. So only that page can finish the flow, any node can serve either step,
and the service stores nothing.
"""

import hmac
from hashlib import sha256
from time import monotonic
from urllib.parse import urlencode

from events.log.receipt import base64url
from services.features.accounts.openid import id_tokens
from services.features.accounts.openid.provider import Provider
from services.platform.errors import Unauthorized


async def start(provider: Provider, secret: str, redirect_uri: str, prompt: str | None) -> str:
    """The address of the provider's sign-in page."""
    # Asking afresh means that a player is told if the provider is down, and isn't sent to a dead page.
    endpoint = (await provider.published(since_s=monotonic())).discovery.authorization_endpoint
    query = {
        "response_type": "code",
        "scope": "openid profile",
        "client_id": provider.settings.oidc_client_id,
        "redirect_uri": redirect_uri,
        "state": _derived(secret, "state"),
        "nonce": _derived(secret, "nonce"),
        "code_challenge": base64url(sha256(_derived(secret, "verifier").encode()).digest()),
        "code_challenge_method": "S256",
    } | ({"prompt": prompt} if prompt else {})
    return f"{endpoint}{'&' if '?' in endpoint else '?'}{urlencode(query)}"


async def finish(provider: Provider, secret: str, redirect_uri: str, code: str, state: str) -> str:
    """The ID token for the `code` and `state` that the provider sent the player back with."""
    if not hmac.compare_digest(state.encode(), _derived(secret, "state").encode()):
        raise Unauthorized("That sign-in was started somewhere else. Start again.")
    token = await provider.exchange(code, _derived(secret, "verifier"), redirect_uri)
    await id_tokens.verify(provider, token, _derived(secret, "nonce"))
    return token


def _derived(secret: str, purpose: str) -> str:
    return base64url(hmac.digest(secret.encode(), purpose.encode(), "sha256"))
