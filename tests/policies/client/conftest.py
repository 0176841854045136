"""One real server for these tests. Each test has an agent and a zone of its own, which no other test touches."""

from itertools import count

import pytest

from tests.homes import new_home
from tests.policies.client.machine import Machine
from tests.policies.client.relay import Relay
from tests.servers import Server

_numbers = count()


class Zone:
    """A new zone below `web`, its one agent's token, and an admin's hands on them."""

    def __init__(self, server, admin):
        self.server, self.admin, self.key = server, admin, f"team-{next(_numbers)}"
        self.api("POST", "zones/", {"key": self.key, "name": self.key, "parent": "web"})
        self.token = self.api("POST", f"zones/{self.key}/agent-tokens/", {"name": f"{self.key}-desk"})["token"]

    def api(self, method, path, body=None):
        return self.server.api(method, path, self.admin, body)

    def set_ask(self, ask):
        self.api("PATCH", f"zones/{self.key}/", {"ask": ask})

    def add_entry(self, table, value):
        self.api("POST", f"zones/{self.key}/dictionary/", {"table": table, "value": value})

    def agents(self):
        return self.api("GET", f"agents/?zone={self.key}")["results"]

    def decisions(self, query=""):
        """Oldest first."""
        return self.api("GET", f"decisions/?zone={self.key}&limit=500&{query}")["results"][::-1]

    def answer(self, decision, verdict):
        self.api("POST", f"decisions/{decision['id']}/answer/", {"verdict": verdict})


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(new_home(tmp_path_factory), None) as server:
        yield server


@pytest.fixture(scope="session")
def admin(server):
    return server.token("admin")


@pytest.fixture
def zone(server, admin):
    return Zone(server, admin)


@pytest.fixture
def relay(server):
    with Relay(server.port) as relay:
        yield relay


@pytest.fixture
def machine(tmp_path):
    with Machine(tmp_path) as machine:
        yield machine


@pytest.fixture
def governed(machine, relay, zone):
    """A machine with Claude Code's hook installed, which reaches the server through the relay."""
    machine.install("claude-code", relay.url, zone.token)
    return machine
