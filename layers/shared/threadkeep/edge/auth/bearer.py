"""From a bearer key to what its holder may do."""

import hmac

from threadkeep.domain.access import Access
from threadkeep.errors import Unauthorized
from threadkeep.runtime import variables
from threadkeep.runtime.deadline import Deadline
from threadkeep.wiring import services


def authenticate(authorization: str | None, deadline: Deadline) -> Access:
    """Also counts the request against the key's rate limit."""
    scheme, _, key = (authorization or "").partition(" ")
    if scheme.lower() != "bearer" or not (key := key.strip()):
        raise Unauthorized("Authorization: send your key as `Authorization: Bearer KEY`.")
    is_root = hmac.compare_digest(key.encode(errors="replace"), variables.ROOT_KEY.required().encode())
    access = Access(key_id="root", is_root=True) if is_root else services().keyring.access_of(key, deadline)
    if access is None:
        raise Unauthorized("Authorization: this key is not valid. Check it, or ask the owner for a new one.")
    services().rate_limit.count(access.key_id)
    return access
