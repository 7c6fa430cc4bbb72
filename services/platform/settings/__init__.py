"""What an operator can set, from `CROUPIER_*` variables and command-line flags."""

import os
import re
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from services.platform.settings import openid, origins

PREFIX = "CROUPIER_"

_ARCHIVE_URL = re.compile(r"file:///[^?#]*|s3://[\w.-]+(/[^?#]*)?")


class StartupError(Exception):
    """Why a process can't start, in one line for the person who started it."""


class Settings(Struct, frozen=True, kw_only=True):
    redis_url: str = ""
    queue_url: str = ""
    replicas: Annotated[int, Meta(ge=0, le=9)] | None = None
    """None stands for `auto`."""
    allow_data_loss: Literal["on", "off"] = "off"
    starting_balance: Annotated[int, Meta(ge=0, le=10**12)] = 10_000
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    operator_token: str = ""
    registration: Literal["open", "invited", "closed"] = "open"
    rate_limits: Literal["on", "off"] = "on"
    max_bot_stake: Annotated[int, Meta(ge=0, le=10**12)] | None = None
    trusted_proxies: str = ""
    allowed_origins: str = ""
    signing_key: str = ""
    archive_url: str = ""
    archive_after_s: Annotated[float, Meta(ge=0, le=10**9)] = 3600
    oidc_issuer: str = ""
    oidc_client_id: str = ""
    oidc_client_secret: str = ""
    oidc_name: Annotated[str, Meta(max_length=40)] = ""

    def proxy_networks(self) -> tuple[IPv4Network | IPv6Network, ...]:
        try:
            return tuple(ip_network(entry, False) for entry in self.trusted_proxies.replace(",", " ").split())
        except ValueError as error:
            raise StartupError(f"in {PREFIX}TRUSTED_PROXIES, {error}") from None

    def origins(self) -> tuple[str, ...]:
        try:
            return origins.parse(self.allowed_origins)
        except ValueError as error:
            raise StartupError(f"in {PREFIX}ALLOWED_ORIGINS, {error}") from None


def load(**flags: object) -> Settings:
    """Settings from the environment, overridden by the flags that were given."""
    values: dict[str, object] = {}
    for field in msgspec.structs.fields(Settings):
        variable = PREFIX + field.name.upper()
        value = flags.get(field.name) or os.environ.get(variable, "").strip()
        if value and (field.name, value) != ("replicas", "auto"):
            try:
                values[field.name] = msgspec.convert(value, field.type, strict=False)
            except msgspec.ValidationError as error:
                raise StartupError(f"{variable} can't be {value!r}: {error}") from None
    settings = msgspec.convert(values, Settings)
    settings.proxy_networks()
    settings.origins()
    if settings.archive_url and not _ARCHIVE_URL.fullmatch(settings.archive_url):
        # The value isn't shown, since it may hold a key.
        raise StartupError(
            f"{PREFIX}ARCHIVE_URL must be file:///PATH or s3://BUCKET/PREFIX,"
            " with any ? or # percent-encoded. Give keys and an endpoint in the AWS_* variables"
        )
    if settings.signing_key and not re.fullmatch("[0-9a-fA-F]{64}", settings.signing_key):
        raise StartupError(f"{PREFIX}SIGNING_KEY must be 64 hex digits, as `openssl rand -hex 32` gives")
    _check_provider(settings)
    return settings


def _check_provider(settings: Settings) -> None:
    issuer, id = settings.oidc_issuer, settings.oidc_client_id
    if (issuer or id or settings.oidc_client_secret or settings.oidc_name) and not (issuer and id):
        raise StartupError(f"an OpenID provider needs both {PREFIX}OIDC_ISSUER and {PREFIX}OIDC_CLIENT_ID")
    if issuer and ("?" in issuer or not openid.is_safe(issuer)):
        # The value isn't shown, since it may hold a password.
        raise StartupError(
            f"{PREFIX}OIDC_ISSUER must be an https:// address with no user, query or fragment."
            " Only an issuer on loopback may use http://"
        )
