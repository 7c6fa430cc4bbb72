"""Says in one line why a request to S3 failed, and what to mend.

obstore gives the details of a failure only as text, which includes S3's reply. A reply can quote the
request's signature and session token, so only its error code, an IAM action or a region is ever repeated.
"""

import os
import re
from dataclasses import dataclass

GET, PUT, LIST = "s3:GetObject", "s3:PutObject", "s3:ListBucket"
NO_ANSWER = "it didn't answer in time"

_ENDPOINTS = ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT")  # obstore prefers the first
_ENDPOINT = re.compile(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:(?P<port>\d{1,5}))?(/[\w./-]*)?", re.ASCII)
_KEY, _SECRET = "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"

_EXPIRED = "the session token has expired; renew AWS_SESSION_TOKEN and the keys that came with it"
_WRONG_REGION = "the bucket is in another region; set AWS_REGION to"
_CAUSES = {
    "InvalidAccessKeyId": f"the store doesn't know the key; check {_KEY}, and AWS_SESSION_TOKEN if it is set",
    "SignatureDoesNotMatch": f"the secret doesn't match the key; check {_SECRET}",
    "RequestTimeTooSkewed": "this machine's clock is too far from the store's; set the clock that is wrong",
    "ExpiredToken": _EXPIRED,
    "TokenRefreshRequired": _EXPIRED,
    "InvalidToken": "the session token isn't valid; check AWS_SESSION_TOKEN",
    "AuthorizationHeaderMalformed": f"the key or the region is malformed; check {_KEY} and AWS_REGION",
    "IllegalLocationConstraintException": f"{_WRONG_REGION} the bucket's",
    "NoSuchBucket": "the bucket doesn't exist; create it, or correct CROUPIER_ARCHIVE_URL",
    "InvalidBucketName": "no bucket can have that name; correct CROUPIER_ARCHIVE_URL",
    "InvalidObjectState": "an object is in cold storage; restore it, and remove the rule that moved it there",
    "NotImplemented": "the store lacks a feature that the archive needs, such as If-None-Match on writes",
}
_CONNECTION_CAUSES = {
    "kind: Timeout": NO_ANSWER,
    "ConnectionRefused": "the connection was refused; start the store, or correct {endpoint}",
    "dns error": "the store's host name can't be found; check {endpoint}",
    "InvalidCertificate": "the store's certificate isn't trusted; check {endpoint}, or set SSL_CERT_FILE",
    "InvalidContentType": "the store doesn't use TLS on that port; write http:// in {endpoint}",
    "kind: Connect,": "the store can't be reached; check the network and {endpoint}",
    "HttpError": "the connection broke; check the store, the network and {endpoint}",
}


def check_variables() -> None:
    """Raises for a value at which obstore would panic, or which its errors would show."""
    for variable in filter(os.environ.__contains__, _ENDPOINTS):
        found = _ENDPOINT.fullmatch(os.environ[variable])
        if not found or int(found["port"] or 0) > 65535:
            raise OSError(f"{variable} must be http://HOST[:PORT] or https://HOST[:PORT]")
    for variable in (_KEY, _SECRET, "AWS_SESSION_TOKEN"):
        if not os.environ.get(variable, "").isprintable():
            raise OSError(f"{variable} holds a line break, or another character that can't be printed")
    for variable in ("AWS_REGION", "AWS_DEFAULT_REGION"):
        if not re.fullmatch(r"[\w.-]*", os.environ.get(variable, ""), re.ASCII):
            raise OSError(f"{variable} must be the name of a region, such as eu-west-1")
    for given, needed in (_KEY, _SECRET), (_SECRET, _KEY):
        if os.environ.get(given) and not os.environ.get(needed):
            raise OSError(f"{given} is set, but {needed} isn't")


@dataclass(frozen=True)
class Failure:
    """A failed request, as obstore describes it."""

    text: str

    @property
    def status(self) -> int:
        """The reply's HTTP status, or 0 if there was no reply."""
        return int(self._find(r"non-2xx status code: (\d{3})") or 0)

    @property
    def code(self) -> str:
        """S3's name for the error, such as NoSuchKey, or nothing if the reply isn't S3's."""
        return self._find(r"<Code>([A-Za-z\d.]{1,64})</Code>")

    @property
    def may_have_been_written(self) -> bool:
        """True if a write's reply never came. S3 answers 409 while an earlier attempt is still under way."""
        return self.status == 409 or bool(not self.status and self._find(r"kind: (Timeout|Interrupted)"))

    def explain(self, action: str, bucket: str) -> str:
        """`action` is the IAM action that the request needed."""
        url = self._find(r"Error performing [A-Z]+ (\S+)")
        # A request that doesn't name the bucket was obstore fetching this machine's credentials.
        if _KEY not in os.environ and url and bucket not in url:
            return f"there are no keys; set {_KEY} and {_SECRET}, or give this machine a role"
        if "redirect without LOCATION" in self.text:
            return f"{_WRONG_REGION} the bucket's"
        if self.status:
            return self._explain_reply(action)
        for sign, cause in _CONNECTION_CAUSES.items():
            if sign in self.text:
                return cause.format(endpoint=_endpoint_variable())
        if "invalid list response" in self.text or "Header missing" in self.text:
            return f"the reply isn't S3's; check {_endpoint_variable()}"
        return self.text.partition("\n")[0]

    def _explain_reply(self, action: str) -> str:
        region = self._find(r"<Region>([a-z\d-]{1,32})</Region>")
        if region and self.code == "AuthorizationHeaderMalformed":
            return f"{_WRONG_REGION} {region}"
        if self.code in _CAUSES:
            return _CAUSES[self.code]
        if self.code == "AccessDenied":
            return self._explain_denial(action)
        answer = f"{self.status} {self.code}".strip()
        if self.status >= 500 or self.status in (408, 409, 429):
            return f"the store is busy or failing ({answer}); try again later"
        if self.code:
            return f"the store refused {action} ({answer})"
        return f"the reply ({answer}) isn't S3's; check {_endpoint_variable()}"

    def _explain_denial(self, action: str) -> str:
        # AWS names the denied action to callers in the bucket's organisation. It may be a KMS action.
        named = self._find(r"not authorized to perform: ((?:s3|kms):[A-Za-z]{1,64})")
        if action == GET and not named:
            return f"permission is denied; allow {GET}, and {LIST}, without which a missing object is denied"
        return f"permission is denied; allow {named or action}"

    def _find(self, pattern: str) -> str:
        found = re.search(pattern, self.text)
        return found[1] if found else ""


def _endpoint_variable() -> str:
    """The variable that decides where requests go. With no endpoint, they go to the region's at AWS."""
    return next(filter(os.environ.__contains__, _ENDPOINTS), "AWS_REGION")
