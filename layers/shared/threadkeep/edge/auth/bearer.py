"""From a bearer key or token to what its holder may do."""

import hmac

from threadkeep.domain.access import Access
from threadkeep.edge.auth.rate_limit import rate_limit_of
from threadkeep.errors import Unauthorized
from threadkeep.runtime import variables
from threadkeep.runtime.deadline import Deadline
from threadkeep.wiring import services


def authenticate(authorization: str | None, deadline: Deadline) -> Access:
    """Checks the Authorization header, and counts a key's request against its rate limit."""
    scheme, _, key = (authorization or "").partition(" ")
    if scheme.lower() != "bearer" or not (key := key.strip()):
        raise Unauthorized("Authorization: send your key as `Authorization: Bearer KEY`.")
    is_root = hmac.compare_digest(key.encode(errors="replace"), variables.ROOT_KEY.required().encode())
    if not is_root and key.count(".") == 2:  # The keys that we make have no dots.
        return _check_token(key, deadline)
    access = Access(key_id="root", is_root=True) if is_root else _look_up(key, deadline)
    if access is None:
        raise Unauthorized("Authorization: this key is not valid. Check it, or ask the owner for a new one.")
    rate_limit_of(services()).count(access.key_id)
    return access


def _check_token(token: str, deadline: Deadline) -> Access:
    if not (issuer := variables.JWT_ISSUER.value()):
        raise Unauthorized("Authorization: this is no valid key. To take users' tokens, set THREADKEEP_JWT_ISSUER.")
    with deadline.paused():  # Neither the import nor a slow issuer may cost the reply its memory.
        from threadkeep.edge.auth.tokens import access_of

        return access_of(services(), issuer, token)


def _look_up(key: str, deadline: Deadline) -> Access | None:
    from threadkeep.edge.auth.keyring import keyring_of  # A service that uses only the root key never needs it.

    return keyring_of(services()).access_of(key, deadline)
