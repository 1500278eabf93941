"""Supabase Auth as far as we use it: its keys, its tokens, and signing in from a page."""

import json
import secrets
import time

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from threadkeep_local.loopback import LoopbackServer, Response, json_response

PUBLISHABLE_KEY = "sb_publishable_for_tests"
PASSWORD = "correct horse"
_NEW_KEY = {
    "ES256": lambda: ec.generate_private_key(ec.SECP256R1()),
    "RS256": lambda: rsa.generate_private_key(65537, 2048),
    "EdDSA": ed25519.Ed25519PrivateKey.generate,
}
_CORS = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "apikey, authorization, content-type"}


class Issuer(LoopbackServer):
    """A user's id is the part of their address before the @. While `outage` is a response, every request gets it."""

    def __init__(self):
        super().__init__(lambda request: self._with_cors(self._serve(request)))
        self.issuer = f"{self.url}/auth/v1"
        self.listed = {}  # The public keys, by id.
        self.outage = None
        self.fetches = self.refreshes = 0
        self.expires_in = 3600
        self.refresh_tokens = {}
        self.rotate()

    def rotate(self, algorithm="ES256"):
        """Signs with a new key from now on. The earlier ones stay listed."""
        self.key_id, self._algorithm, self._key = secrets.token_hex(4), algorithm, _NEW_KEY[algorithm]()
        public = jwt.get_algorithm_by_name(algorithm).to_jwk(self._key.public_key(), as_dict=True)
        self.listed[self.key_id] = public | {"kid": self.key_id, "alg": algorithm, "use": "sig"}

    def token(self, user="ana", /, key_id=None, **claims):
        """A claim that is None is left out."""
        now = int(time.time())
        usual = {"iss": self.issuer, "aud": "authenticated", "sub": user, "role": "authenticated"}
        usual |= {"iat": now, "exp": now + 3600, "is_anonymous": False}
        given = {name: value for name, value in (usual | claims).items() if value is not None}
        return jwt.encode(given, self._key, self._algorithm, headers={"kid": key_id or self.key_id})

    def _serve(self, request):
        path = request.target.removeprefix("/auth/v1/")
        self.fetches += path == ".well-known/jwks.json"
        if request.method == "OPTIONS":
            return Response(204)
        if self.outage:
            return self.outage
        if path == ".well-known/jwks.json":
            return json_response(200, {"keys": list(self.listed.values())})
        if request.headers.get("apikey") != PUBLISHABLE_KEY:
            return json_response(401, {"message": "No API key found in request"})
        match path, json.loads(request.body):
            case "token?grant_type=password", {"email": email, "password": password} if password == PASSWORD:
                return self._session(email.partition("@")[0])
            case "token?grant_type=refresh_token", {"refresh_token": given} if given in self.refresh_tokens:
                self.refreshes += 1
                return self._session(self.refresh_tokens.pop(given))
            case "signup", {"email": email}:
                return json_response(200, {"id": email.partition("@")[0]})  # No session until the mail is confirmed.
            case "logout?scope=local", _:
                return Response(204)
        return json_response(400, {"code": 400, "msg": "Invalid login credentials"})

    def _session(self, user):
        self.refresh_tokens[refresh_token := secrets.token_hex(6)] = user
        tokens = {"access_token": self.token(user), "refresh_token": refresh_token}
        return json_response(200, tokens | {"expires_in": self.expires_in, "user": {"id": user}})

    @staticmethod
    def _with_cors(response):
        response.headers |= _CORS
        return response
