"""From a bearer key to what its holder may do."""

import hmac

from threadkeep.access import Access
from threadkeep.deadline import Deadline
from threadkeep.errors import Unauthorized
from threadkeep.settings import required_secret


def authenticate(authorization: str | None, deadline: Deadline) -> Access:
    scheme, _, key = (authorization or "").partition(" ")
    if scheme.lower() != "bearer" or not key.strip():
        raise Unauthorized("Authorization: send your key as `Authorization: Bearer KEY`.")
    if hmac.compare_digest(key.strip().encode(errors="replace"), required_secret("THREADKEEP_API_KEY").encode()):
        return Access(is_root=True)
    raise Unauthorized("Authorization: this key is not valid. Check it, or ask the owner for a new one.")
