"""This client's part in each deal: it commits to secret entropy, and reveals it once the deal is locked."""

from secrets import token_hex

from croupier_client.evidence import digest

_MOST_SECRETS = 10_000


class Secrets:
    """Entropy, by its commitment."""

    def __init__(self) -> None:
        self._entropy: dict[str, str] = {}
        self._locks: dict[str, str] = {}

    def commit(self) -> str:
        if len(self._entropy) >= _MOST_SECRETS:
            self.forget(next(iter(self._entropy)))
        commitment = digest(entropy := token_hex(16))
        self._entropy[commitment] = entropy
        return commitment

    def holds(self, commitment: str | None) -> bool:
        return commitment in self._entropy

    def is_unspent(self, commitment: str | None) -> bool:
        return self.holds(commitment) and commitment not in self._locks

    def reveal(self, commitment: str, lock_hash: str) -> str | None:
        """The entropy, unless it has been shown for another lock: whoever saw it could choose this deal."""
        is_fair = self.holds(commitment) and self._locks.setdefault(commitment, lock_hash) == lock_hash
        return self._entropy[commitment] if is_fair else None

    def forget(self, commitment: str) -> None:
        self._entropy.pop(commitment, None)
        self._locks.pop(commitment, None)
