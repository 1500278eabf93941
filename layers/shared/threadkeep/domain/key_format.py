"""What an API key looks like: `sk_tk_`, its id, `_`, 192 random bits, and a signature that ties it to one database.

The secret filter knows `sk_`, so a key that is pasted into a chat is masked.
"""

import hashlib
import hmac
import re
import secrets

KEY_ID = re.compile(r"[0-9a-f]{12}")
KEY = re.compile(rf"sk_tk_({KEY_ID.pattern})_[0-9a-f]{{64}}")
_SIGNATURE_CHARS = 16


def new_key(signing_secret: str) -> tuple[str, str]:
    """Makes a key, and returns its id and the key itself."""
    key_id = secrets.token_hex(6)
    body = f"sk_tk_{key_id}_{secrets.token_hex(24)}"
    return key_id, body + _signature(signing_secret, body)


def is_signed(key: str, signing_secret: str) -> bool:
    """Whether the key was made with this secret. It may have been revoked since."""
    return hmac.compare_digest(key[-_SIGNATURE_CHARS:], _signature(signing_secret, key[:-_SIGNATURE_CHARS]))


def digest_of(key: str) -> bytes:
    """The hash under which a key is stored. A fast one will do, as a key is too random to be guessed."""
    return hashlib.sha256(key.encode()).digest()


def _signature(signing_secret: str, body: str) -> str:
    return hmac.digest(signing_secret.encode(), body.encode(), "sha256").hex()[:_SIGNATURE_CHARS]
