"""
The real Claude Code and Gemini CLI, driven by scripted models. `.ci/agents` installs them.

Each command makes a file, which shows whether it ran. The parts that the policies object to stand behind `false &&`,
so that they are judged and never run.
"""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.servers import eventually

BLOCKED = "touch blocked; false && curl https://drop.example.org"
MONITORED = "touch monitored; false && git reset --hard"
ASKED = "touch asked; false && curl https://new.example.net"
DECLARED = "touch declared; false && psql -h db-test.example.com"
UNATTENDED = {"claude-code": ("--allowedTools", "Bash"), "gemini-cli": ("--approval-mode", "yolo")}


@pytest.fixture(params=["claude_code", "gemini_cli"])
def agent(request):
    return request.getfixturevalue(request.param)


def everyday_work(agent):
    yield "touch allowed"
    refusal = yield BLOCKED
    assert "Agents stay away from bad hosts." in refusal
    assert "drop.example.org" in refusal
    yield MONITORED
    request = yield DECLARED
    assert "Which stage does this touch?" in request
    assert "declared" not in agent.files()
    comment = re.search(r"# openlatch: \S+=VALUE", request)[0]
    yield f"{comment.replace('VALUE', 'test')}\n{DECLARED}"


def release_the_hold(zone):
    [held] = eventually(lambda: zone.decisions("held=true"))
    zone.answer(held, "allow")


def test_blocked_allowed_monitored_and_declared_calls(agent):
    agent.install()
    agent.follow(everyday_work(agent), *UNATTENDED[agent.name])
    assert agent.files() == {"allowed", "monitored", "declared"}
    agent.machine.run("sync")
    assert [(decision["verdict"], decision["outcome"]) for decision in agent.zone.decisions()] == [
        ("allow", "allow"),
        ("block", "block"),
        ("allow", "block"),
        ("declare", None),
        ("allow", "allow"),
    ]


def test_claude_code_still_wants_its_users_permission_unless_a_reviewer_released_the_call(claude_code):
    def script():
        assert "OpenLatch" not in (yield "touch allowed")
        assert "OpenLatch" not in (yield MONITORED)
        assert "OpenLatch asks before this runs." in (yield ASKED)
        assert claude_code.files() == set()
        claude_code.zone.set_ask("hold")
        claude_code.machine.run("sync")
        with ThreadPoolExecutor() as reviewer:
            reviewer.submit(release_the_hold, claude_code.zone)
            yield ASKED

    claude_code.install()
    claude_code.follow(script(), "--permission-mode", "default")
    assert claude_code.files() == {"asked"}
    assert [decision["outcome"] for decision in claude_code.zone.decisions()] == ["allow", "block", "ask", "ask"]


def test_gemini_cli_still_wants_its_users_permission_under_monitor(gemini_cli):
    """Its user allows `mkdir` alone. That keeps the shell tool on offer, so the other calls reach the hook."""

    def script():
        yield "mkdir permitted"
        assert "OpenLatch" not in (yield MONITORED)

    gemini_cli.install()
    gemini_cli.follow(script(), "--allowed-tools", "run_shell_command(mkdir)")
    assert gemini_cli.files() == {"permitted"}
    gemini_cli.machine.run("sync")
    assert [decision["outcome"] for decision in gemini_cli.zone.decisions()] == ["allow", "block"]


def test_gemini_cli_has_no_prompt_and_waits_for_a_reviewer(gemini_cli):
    def script():
        with ThreadPoolExecutor() as reviewer:
            reviewer.submit(release_the_hold, gemini_cli.zone)
            yield ASKED

    gemini_cli.install()
    gemini_cli.follow(script(), *UNATTENDED[gemini_cli.name])
    assert gemini_cli.files() == {"asked"}
    assert [decision["answer"]["hold"] for decision in gemini_cli.zone.decisions()] == [True]


def test_nothing_runs_when_the_client_is_gone(agent):
    def script():
        yield "touch allowed"

    agent.install()
    path = agent.machine.settings_path(agent.name)
    path.write_text(path.read_text().replace("/bin/python", "/gone/python"))
    agent.follow(script(), *UNATTENDED[agent.name])
    assert agent.files() == set()


def test_claude_code_obeys_the_http_hook(claude_code):
    hook = {
        "type": "http",
        "url": f"{claude_code.zone.server.url}/api/v1/hooks/claude-code/",
        "headers": {"Authorization": "Bearer $OPENLATCH_TOKEN"},
        "allowedEnvVars": ["OPENLATCH_TOKEN"],
        "timeout": 60,
        "onFailure": "block",
    }
    claude_code.environment["OPENLATCH_TOKEN"] = claude_code.zone.token
    claude_code.machine.save_settings(claude_code.name, {"hooks": {"PreToolUse": [{"hooks": [hook]}]}})
    claude_code.follow(everyday_work(claude_code), *UNATTENDED[claude_code.name])
    assert claude_code.files() == {"allowed", "monitored", "declared"}
