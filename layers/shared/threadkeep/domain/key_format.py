"""What an API key looks like: `sk_tk_`, its id, `_`, 192 random bits, and a mark that ties it to one database.

The secret filter knows `sk_`, so a key that is pasted into a chat is masked.
"""

import hashlib
import hmac
import re
import secrets

KEY_ID = re.compile(r"[0-9a-f]{12}")
KEY = re.compile(rf"sk_tk_({KEY_ID.pattern})_[0-9a-f]{{64}}")
_MARK_CHARS = 16


def new_key(seal: str) -> tuple[str, str]:
    """Its id, and the key."""
    key_id = secrets.token_hex(6)
    body = f"sk_tk_{key_id}_{secrets.token_hex(24)}"
    return key_id, body + _mark(seal, body)


def is_sealed(key: str, seal: str) -> bool:
    return hmac.compare_digest(key[-_MARK_CHARS:], _mark(seal, key[:-_MARK_CHARS]))


def digest_of(key: str) -> bytes:
    """A key is too random to be guessed from a fast hash."""
    return hashlib.sha256(key.encode()).digest()


def _mark(seal: str, body: str) -> str:
    return hmac.digest(seal.encode(), body.encode(), "sha256").hex()[:_MARK_CHARS]
