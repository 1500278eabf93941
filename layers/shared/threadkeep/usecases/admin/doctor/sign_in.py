"""Check that users can sign in, if the owner has named an issuer."""

from collections.abc import Iterator

from threadkeep.api.findings import Verdict
from threadkeep.domain.time_budgets import FIRST_ISSUER_SECONDS
from threadkeep.errors import IssuerUnavailable
from threadkeep.runtime import variables
from threadkeep.services import Services


def check_sign_in(services: Services) -> Iterator[Verdict]:
    if not (issuer := variables.JWT_ISSUER.value()):
        if variables.CORS_ORIGINS.value():
            yield Verdict("warning", "Pages may call, but only with an API key. Set THREADKEEP_JWT_ISSUER for users.")
        return
    yield _check_issuer(issuer)
    if not variables.CORS_ORIGINS.value():
        yield Verdict("warning", "No web page may call. Put your app's origin in THREADKEEP_CORS_ORIGINS.")
    if not variables.USER_DAILY_TOKENS.value():
        yield Verdict("warning", "A user may spend without limit. Set THREADKEEP_USER_DAILY_TOKENS.")
    if variables.ALLOW_ANONYMOUS.value():
        yield Verdict("warning", "Each anonymous sign-in gets limits of its own. Have the issuer ask for a CAPTCHA.")


def _check_issuer(issuer: str) -> Verdict:
    from threadkeep.adapters.issuer import LEGACY_FIX, fetch_key_set, signing_keys

    try:
        keys = signing_keys(fetch_key_set(issuer, FIRST_ISSUER_SECONDS))
    except IssuerUnavailable as error:
        fix = "THREADKEEP_JWT_ISSUER must be the `iss` of its tokens, which for Supabase ends in /auth/v1."
        return Verdict("fault", f"{error.message} {fix}")
    if not keys:
        return Verdict("fault", f"The issuer lists no asymmetric key, so no token can be checked. {LEGACY_FIX}")
    return Verdict("ok", f"The issuer lists keys for {', '.join(sorted({k.algorithm_name for k in keys.values()}))}.")
