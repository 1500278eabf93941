"""From a signed-in user's token to that user's scope."""

import jwt

from threadkeep.adapters.issuer import ALGORITHMS, LEGACY_FIX
from threadkeep.api.fields import MAX_NAME_CHARS, Json
from threadkeep.domain.access import UserAccess
from threadkeep.edge.auth.issuer_keys import issuer_keys_of
from threadkeep.errors import Forbidden, Unauthorized
from threadkeep.runtime import variables
from threadkeep.services import Services
from threadkeep.text.cleaning import is_storable

AUDIENCE = "authenticated"
_NOT_USERS = ("anon", "service_role")  # The roles of Supabase's own API keys.
_CAUSES: dict[type[Exception], str] = {
    jwt.ExpiredSignatureError: "has expired. Refresh it, or sign in again.",
    jwt.ImmatureSignatureError: "is not valid yet. Check the issuer's clock.",
    jwt.InvalidIssuerError: "has an `iss` other than THREADKEEP_JWT_ISSUER.",
    jwt.InvalidAudienceError: f"is not for the audience `{AUDIENCE}`. Send a signed-in user's access token.",
    jwt.InvalidSignatureError: "has a wrong signature. Sign in again.",
}


def access_of(services: Services, issuer: str, token: str) -> UserAccess:
    """Checks the token, and gives its user the scope `user:<sub>`."""
    try:
        claims = _verified_claims(services, issuer, token)
    except jwt.MissingRequiredClaimError as error:
        raise _refusal(f"has no `{error.claim}`. Send a signed-in user's access token.") from None
    except (jwt.PyJWTError, ValueError, TypeError, OverflowError) as error:
        raise _refusal(_CAUSES.get(type(error), "is malformed. Send a signed-in user's access token.")) from None
    scope = f"user:{claims['sub']}"
    if not claims["sub"].strip() or len(scope) > MAX_NAME_CHARS or not is_storable(scope):
        raise _refusal("has a `sub` that cannot be part of a scope's name.")
    if claims.get("role") in _NOT_USERS:
        raise _refusal("is a key of the project. Send a signed-in user's access token.")
    if claims.get("is_anonymous") and not variables.ALLOW_ANONYMOUS.value():
        raise Forbidden(
            "Anonymous sign-ins are refused. Sign in with an account, or have the owner set THREADKEEP_ALLOW_ANONYMOUS."
        )
    return UserAccess(only_scope=scope)


def _verified_claims(services: Services, issuer: str, token: str) -> Json:
    header = jwt.get_unverified_header(token)
    if header.get("alg") == "HS256":
        raise _refusal(f"is signed with a shared secret (HS256), which Threadkeep does not take. {LEGACY_FIX}")
    if header.get("alg") not in ALGORITHMS:
        raise _refusal("is not signed with an asymmetric algorithm, such as ES256 or RS256.")
    if (key := issuer_keys_of(services, issuer).key(header.get("kid"))) is None:
        raise _refusal("is signed with a key that THREADKEEP_JWT_ISSUER does not list. Refresh it, or sign in again.")
    return jwt.decode(
        token,
        key,
        algorithms=[key.algorithm_name],
        audience=AUDIENCE,
        issuer=(issuer, f"{issuer}/"),
        # `iat` is not checked, or a clock that runs a second behind the issuer's would refuse every fresh token.
        options={"require": ["exp", "sub"], "verify_iat": False},
    )


def _refusal(cause: str) -> Unauthorized:
    return Unauthorized(f"Authorization: this token {cause}")
