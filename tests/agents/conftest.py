import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agents.models import Anthropic, Gemini
from tests.policies.client.conftest import admin, machine, server, zone  # noqa: F401
from tests.policies.client.relay import Relay

MODEL_PORT = 900  # below the ports that the server may be given
MODEL_URL = f"http://127.0.0.1:{MODEL_PORT}"


class RealAgent:
    """Runs in a home folder of its own, with loopback alone, on which it finds the model and the server."""

    def __init__(self, name, command, model, environment, unshare, machine, zone):  # noqa: F811
        self.name, self.command, self.model, self.unshare = name, command, model, unshare
        self.machine, self.zone = machine, zone
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(machine.home), **environment}
        self.project = machine.home.parent / "project"
        self.project.mkdir()

    def install(self):
        self.machine.install(self.name, self.zone.server.url, self.zone.token)

    def files(self):
        return {path.name for path in self.project.iterdir()}

    def follow(self, script, *options):
        model, port = self.model(script), self.zone.server.port
        ours, theirs = socket.socketpair()
        inside = [sys.executable, Path(__file__).with_name("inside.py"), str(theirs.fileno()), f"{MODEL_PORT},{port}"]
        with theirs:
            process = subprocess.Popen(
                [*self.unshare, *inside, *self.command, *options, "-p", "go"],
                env=self.environment,
                cwd=self.project,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
        try:
            with ours:
                listeners = [socket.socket(fileno=number) for number in socket.recv_fds(ours, 1, 2)[1]]
            assert listeners, process.communicate()[0]
            with Relay(None, listeners[0]) as models, Relay(port, listeners[1]):
                models.meddle = model
                output = process.communicate(timeout=180)[0]
        finally:
            process.kill()
            process.wait()
        if model.error:
            raise model.error
        assert model.finished, output


@pytest.fixture
def unshare(program):
    """Its own process namespace too, so that nothing an agent starts outlives it."""
    as_root = ["--map-root-user"] if os.geteuid() else []
    return [program("unshare"), *as_root, "--net", "--pid", "--mount-proc", "--fork", "--kill-child"]


@pytest.fixture
def claude_code(program, request):
    command = [program("claude")]
    environment = {
        "ANTHROPIC_BASE_URL": MODEL_URL,
        "ANTHROPIC_AUTH_TOKEN": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    return RealAgent("claude-code", command, Anthropic, environment, *_surroundings(request))


@pytest.fixture
def gemini_cli(program, request):
    command = [program("gemini"), "--model", "scripted"]
    environment = {"GOOGLE_GEMINI_BASE_URL": MODEL_URL, "GEMINI_API_KEY": "dummy", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    agent = RealAgent("gemini-cli", command, Gemini, environment, *_surroundings(request))
    signed_in = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}
    agent.machine.save_settings(agent.name, signed_in)
    return agent


def _surroundings(request):
    """Asked for only once the program is found, so that a skipped test starts no server."""
    return [request.getfixturevalue(name) for name in ("unshare", "machine", "zone")]
