"""Fetch and read the public keys with which an issuer, such as Supabase Auth, signs its users' tokens."""

import json
from contextlib import suppress

import jwt
import urllib3

from threadkeep.errors import IssuerUnavailable
from threadkeep.runtime.deadline import Pending

# Asymmetric only: whoever could check a token with a shared secret could also make one.
ALGORITHMS = ("ES256", "ES384", "ES512", "RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "EdDSA")
LEGACY_FIX = (
    "In Supabase, open Project Settings > JWT Keys, migrate the legacy secret and rotate to an asymmetric key; "
    "tokens issued after that work."
)
_MAX_BYTES = 200_000


def fetch_key_set(issuer: str, seconds: float) -> str:
    """The issuer's key set as JSON. Raises `IssuerUnavailable` unless it answers with one."""
    return Pending(lambda: _download(issuer, seconds), seconds, IssuerUnavailable, "The issuer").result()


def signing_keys(key_set: str) -> dict[str | None, jwt.PyJWK]:
    """The keys that can check a token, by their id. One of a kind that we do not know does not spoil the others."""
    keys = {}
    for fields in json.loads(key_set)["keys"]:
        with suppress(jwt.PyJWTError, AttributeError, KeyError, TypeError, NotImplementedError):
            key = jwt.PyJWK(fields)
            if key.algorithm_name in ALGORITHMS and key.public_key_use in (None, "sig"):
                keys[key.key_id] = key
    return keys


def _download(issuer: str, seconds: float) -> str:
    try:
        with urllib3.PoolManager(retries=False, timeout=seconds) as http:
            # A redirect is not followed, since it could lead to plain HTTP.
            answer = http.request("GET", f"{issuer}/.well-known/jwks.json", redirect=False, preload_content=False)
            body = answer.read(_MAX_BYTES)
            answer.close()
    except urllib3.exceptions.HTTPError as error:
        raise IssuerUnavailable(f"The issuer could not be reached ({type(error).__name__}).") from error
    if answer.status != 200:
        raise IssuerUnavailable(f"The issuer answered with status {answer.status} when asked for its keys.")
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        if isinstance(keys := json.loads(body)["keys"], list):
            return json.dumps({"keys": keys})
    raise IssuerUnavailable("The issuer's answer is not a set of keys.")
