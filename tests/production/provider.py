"""A small OpenID Connect provider on loopback. It signs in whoever `claims` describes, without asking."""

import json
import secrets
import time
from base64 import urlsafe_b64encode
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import ec

CLIENT_ID = "openlatch"


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.secret = f"http://127.0.0.1:{self.server_port}", secrets.token_hex()
        self.key, self.codes = ec.generate_private_key(ec.SECP256R1()), {}
        self.reset()
        Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def reset(self):
        self.claims = {"sub": "1", "email": "viewer@example.com", "email_verified": True}
        self.token_claims = {}  # laid over the ID token's
        self.replies = {}  # by path, in place of the right ones

    def reply(self, path, given):
        """A status, a JSON body and a location."""
        if path in self.replies:
            return *self.replies[path], None
        if path == "/.well-known/openid-configuration":
            endpoints = {f"{name}_endpoint": f"{self.url}/{name}" for name in ("authorization", "token", "userinfo")}
            methods = {"token_endpoint_auth_methods_supported": ["client_secret_post"]}
            return 200, {"issuer": self.url, "jwks_uri": f"{self.url}/keys", **endpoints, **methods}, None
        if path == "/authorization":
            self.codes[code := secrets.token_hex()] = given
            return 302, {}, f"{given['redirect_uri']}?{urlencode({'code': code, 'state': given['state']})}"
        if path == "/token" and self._is_good(given):
            claims = {"iss": self.url, "aud": CLIENT_ID, "exp": int(time.time()) + 300} | self.claims
            token = jwt.encode(claims | self.token_claims, self.key, "ES256")
            return 200, {"access_token": "access", "token_type": "Bearer", "id_token": token}, None
        return (200, self.claims, None) if path == "/userinfo" else (400, {"error": "invalid_grant"}, None)

    def _is_good(self, given):
        asked = self.codes.pop(given["code"], {})
        challenge = urlsafe_b64encode(sha256(given["code_verifier"].encode()).digest()).decode().rstrip("=")
        expected = asked.get("code_challenge"), asked.get("redirect_uri"), CLIENT_ID, self.secret
        return (challenge, given["redirect_uri"], given["client_id"], given["client_secret"]) == expected


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, form = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        status, body, location = self.server.reply(address.path, dict(parse_qsl(form or address.query)))
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        if location:
            self.send_header("Location", location)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_POST = do_GET

    def log_message(self, *arguments):
        pass
