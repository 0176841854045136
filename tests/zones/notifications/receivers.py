"""A real SMTP server and a real HTTP receiver on loopback, as fixtures."""

import json
import secrets
import socket
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from aiosmtpd.controller import Controller

from zones.notifications import webhooks


class Mailbox:
    def __init__(self):
        self.messages, self.refused = [], set()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        return "250 OK"

    def to(self, name):
        return [message for recipients, message in self.messages if f"{name}@example.com" in recipients]

    def recipients(self):
        return sorted(address.split("@")[0] for recipients, _ in self.messages for address in recipients)


class Chat(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), ChatHandler)
        self.requests, self.status, self.secret = [], 200, secrets.token_hex(12)
        self.url = f"http://127.0.0.1:{self.server_port}/hooks/{self.secret}"


class ChatHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(json.loads(body or "null"))
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    do_GET = do_POST

    def log_message(self, *args):
        pass


def send_mail_to(settings, port):
    settings.EMAIL_URL = f"smtp://127.0.0.1:{port}"
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", port


@pytest.fixture
def mailbox(settings):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    box = Mailbox()
    box.port, controller = port, Controller(box, hostname="127.0.0.1", port=port, ready_timeout=30)
    controller.start()
    send_mail_to(settings, port)
    yield box
    controller.stop()


@pytest.fixture
def chat(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Chat() as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def mute_port(settings, monkeypatch):
    """A server that takes connections and never says a word."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(webhooks, "TIMEOUT", 0.2)
    settings.EMAIL_TIMEOUT = 0.2
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]
