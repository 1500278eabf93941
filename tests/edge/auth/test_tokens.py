"""How a user's token is checked, through rotations and outages."""

import subprocess
import sys
import time

import jwt
import pytest

from tests.edge.auth.conftest import User, refusal
from tests.fakes.issuer import Issuer
from tests.harness.talk import ok
from threadkeep.edge.auth.issuer_keys import FETCHES_AT_ONCE, REFRESH_SECONDS, RETRY_SECONDS, TRUST_SECONDS
from threadkeep.errors import Misconfigured
from threadkeep.runtime import variables
from threadkeep_local.loopback import Response, json_response


def threads(service, token):
    return User(service, token).get("/v1/threads")


def test_a_token_that_is_no_users_of_this_issuer_is_refused_with_the_cause(service, issuer):
    claims = jwt.decode(issuer.token(), options={"verify_signature": False})
    with Issuer() as stranger:
        forged = stranger.token(iss=issuer.issuer, key_id=issuer.key_id)
        stranger.rotate("EdDSA")
        other_algorithm = stranger.token(iss=issuer.issuer, key_id=issuer.key_id)
    refused = [
        (issuer.token(exp=int(time.time()) - 1), "expired"),
        (issuer.token(exp=None), "no `exp`"),
        (issuer.token(exp=[]), "malformed"),
        (issuer.token(nbf=int(time.time()) + 600), "not valid yet"),
        (issuer.token(iss=f"{issuer.url}/auth"), "`iss`"),
        (issuer.token(aud="anon"), "audience"),
        (issuer.token(aud=None), "no `aud`"),
        (issuer.token(sub=None), "no `sub`"),
        (issuer.token(sub=7), "malformed"),
        *((issuer.token(sub=sub), "`sub`") for sub in ("", "x" * 196, "a\0b")),
        (issuer.token(role="service_role"), "key of the project"),
        (forged, "wrong signature"),
        (other_algorithm, "malformed"),
        (jwt.encode(claims, None, "none"), "asymmetric"),
        (jwt.encode(claims, "s" * 32, "HS256", headers={"kid": issuer.key_id}), "rotate to an asymmetric key"),
        *((garbage, "malformed") for garbage in ("..", "a.b.c", "W10.W10.", "é.é.é")),
    ]
    for token, cause in refused:
        assert cause in refusal(threads(service, token), 401), cause
    ok(threads(service, issuer.token(iat=int(time.time()) + 5, aud=["other", "authenticated"])))
    ok(service.get("/v1/status"))
    service.configure(THREADKEEP_JWT_ISSUER=None)
    assert "set THREADKEEP_JWT_ISSUER" in refusal(threads(service, issuer.token()), 401)


def test_anonymous_sign_ins_are_refused_unless_allowed(service, issuer):
    token = issuer.token(is_anonymous=True, user_metadata={"is_anonymous": False})
    assert "THREADKEEP_ALLOW_ANONYMOUS" in refusal(threads(service, token), 403)
    service.configure(THREADKEEP_ALLOW_ANONYMOUS="true")
    ok(threads(service, token))


def test_a_new_key_works_at_once_and_a_withdrawn_one_stops(service, issuer, clock):
    first_id, first = issuer.key_id, issuer.token()
    issuer.listed |= {"odd": {"kty": "new"}, "broken": {"kty": "EC", "crv": "P-256", "x": "", "y": ""}, "list": []}
    ok(threads(service, first))
    for algorithm in ("RS256", "EdDSA"):
        issuer.rotate(algorithm)
        ok(threads(service, issuer.token()))
    ok(threads(service, first))
    assert issuer.fetches == 3

    refusal(threads(service, issuer.token(key_id="stale")), 401)
    issuer.rotate()
    ok(threads(service, issuer.token()))
    for number in range(10):
        assert "does not list" in refusal(threads(service, issuer.token(key_id=f"made-up-{number}")), 401)
    assert issuer.fetches == 5 + FETCHES_AT_ONCE - 1

    del issuer.listed[first_id]
    clock.now += REFRESH_SECONDS
    refusal(threads(service, first), 401)
    issuer.outage = Response(503)
    service.configure()  # A new instance must not find the withdrawn key among the saved ones.
    assert threads(service, first).status != 200


@pytest.mark.parametrize("saved_in", ["Postgres", "the cache"])
def test_an_outage_of_the_issuer_signs_nobody_out_even_on_a_new_instance(
    service, ana, issuer, database, clock, saved_in
):
    ok(ana.get("/v1/threads"))
    for outage in (Response(500), Response(200, b"<html>"), json_response(200, {"keys": 1}), Response(302)):
        issuer.outage = outage
        clock.now += REFRESH_SECONDS
        ok(ana.get("/v1/threads"))
        ok(ana.get("/v1/threads"))
    assert issuer.fetches == 5

    if saved_in == "Postgres":
        service.configure(THREADKEEP_REDIS_URL=None)
    else:
        service.configure()
        database.refuse()
    ok(ana.post("/v1/reply", message="Hello"))

    clock.now += TRUST_SECONDS
    refusal(ana.post("/v1/reply", message="Hello"), 503)


def test_an_outage_before_any_key_is_known_is_a_503_and_heals(service, ana, issuer, clock):
    issuer.outage = Response(502)
    answer = ana.get("/v1/threads")
    assert "status 502" in refusal(answer, 503) and answer.headers["Retry-After"] == str(RETRY_SECONDS)
    issuer.outage = None
    clock.now += RETRY_SECONDS
    ok(ana.get("/v1/threads"))


def test_doctor_checks_the_issuer(service, issuer):
    def findings():
        found = ok(service.post("/v1/doctor"))["findings"]
        return [(finding["level"], finding["message"]) for finding in found if finding["check"] == "sign-in"]

    assert findings() == [("ok", "The issuer lists keys for ES256.")]
    issuer.listed = {"legacy": {"kty": "oct", "k": "c2VjcmV0"}}
    service.configure(THREADKEEP_CORS_ORIGINS=None)
    (level, legacy), (_, no_origins) = findings()
    assert level == "fault" and "JWT Keys" in legacy and "THREADKEEP_CORS_ORIGINS" in no_origins
    service.configure(THREADKEEP_JWT_ISSUER=issuer.url)
    assert "ends in /auth/v1" in findings()[0][1]


def test_the_issuer_needs_https_except_on_loopback(monkeypatch):
    def read(url):
        monkeypatch.setenv("THREADKEEP_JWT_ISSUER", url)
        return variables.JWT_ISSUER.value()

    for url in (
        "https://ref.supabase.co/auth/v1",
        "http://127.0.0.1:54321/auth/v1",
        "http://localhost",
        "http://[::1]",
    ):
        assert read(f"{url}/") == url
    for url in ("http://a.example", "http://127.0.0.1.example", "http://localhost@a.example", "a.example", "https://"):
        with pytest.raises(Misconfigured, match="plain HTTP only on loopback"):
            read(url)


def test_a_server_with_a_key_imports_nothing_of_sign_in(service):
    script = f"""
import sys
from functions.memories.app import handler
from functions.reply.app import handler as reply

class Context:
    def get_remaining_time_in_millis(self): return 29_000

for serve, path in ((reply, "/v1/reply"), (handler, "/v1/commands")):
    print(serve({{
        "rawPath": path,
        "headers": {{"authorization": "Bearer {service.key}"}},
        "requestContext": {{"http": {{"method": "POST", "path": path}}, "stage": "$default"}},
        "body": '{{"scope": "user:42", "message": "Hello"}}',
    }}, Context())["statusCode"], file=sys.stderr)
print(*sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stderr.split() == ["200", "200"]
    loaded = done.stdout.splitlines()[-1].split()
    ours = ("issuer", "issuer_keys", "tokens", "allowance", "user_routes", "cors", "users", "sign_in")
    assert [name for name in loaded if name.startswith("threadkeep") and name.rpartition(".")[2] in ours] == []
    assert "threadkeep.edge.auth.bearer" in loaded and not {"jwt", "cryptography"} & set(loaded)
