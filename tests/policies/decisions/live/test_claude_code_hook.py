import json

import pytest

from policies.decisions.live import deciding, waiting
from policies.decisions.models import Decision
from tests.policies.decisions.live.support import BAD_HOST, DATABASE, UNKNOWN_HOST, answer, claude_payload, permission


def hook(agent, payload):
    body = payload if isinstance(payload, bytes) else json.dumps(payload)
    response = agent.post("hooks/claude-code/", body, content_type="application/json")
    assert response.status_code == 200
    return response.json()


@pytest.mark.parametrize("command", ["ls", "git reset --hard"])
def test_an_allow_and_a_monitor_finding_are_no_objection(web, command):
    assert hook(web, claude_payload(command)) == {}
    assert Decision.objects.get().decisive


@pytest.mark.parametrize(
    ("command", "decision", "words"),
    [(BAD_HOST, "deny", "drop.example.org"), (UNKNOWN_HOST, "ask", "new.example.net"), (DATABASE, "deny", "stage=")],
)
def test_objections_come_in_claude_codes_form(web, command, decision, words):
    given, reason = permission(hook(web, claude_payload(command)))
    assert given == decision
    assert words in reason


def test_other_events_and_unknown_tools_are_fine(web):
    assert hook(web, claude_payload(BAD_HOST, hook_event_name="PostToolUse")) == {}
    assert hook(web, {"hook_event_name": "SessionStart"}) == {}
    assert not Decision.objects.exists()
    assert hook(web, claude_payload("", tool_name="Novel", tool_input={}, novelty=[1])) == {}


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        (b"", "no tool_name"),
        (b'{"tool_name": "Ba', "not JSON"),
        (b"\xff\x00\xfe", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b" " * (10 * 2**20 + 1), "at most 10 MiB"),
        ([], "not a JSON object"),
        (claude_payload("ls", tool_input="ls"), "tool_input"),
        (claude_payload("ls", tool_use_id=["a"]), "id: expected text"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_what_cannot_be_read_is_denied_with_status_200(web, payload, cause):
    decision, reason = permission(hook(web, payload))
    assert decision == "deny"
    assert cause in reason


def test_an_internal_error_is_denied_with_status_200(web, monkeypatch, caplog):
    monkeypatch.setattr(deciding, "store_decisions", None)
    decision, reason = permission(hook(web, claude_payload("ls")))
    assert (decision, "TypeError" in reason, "TypeError" in caplog.text) == ("deny", False, True)


def test_past_the_wait_the_agent_is_told_to_retry_and_the_retry_collects_the_release(corp, billing, monkeypatch):
    monkeypatch.setattr(waiting, "MAX_SECONDS", 0)
    decision, reason = permission(hook(billing, claude_payload(UNKNOWN_HOST, tool_use_id="a")))
    assert decision == "deny"
    assert "same call again" in reason
    answer(corp, {"id": Decision.objects.get().pk}, "allow")
    decisions = [permission(hook(billing, claude_payload(UNKNOWN_HOST, tool_use_id=name)))[0] for name in "bc"]
    assert decisions == ["allow", "deny"]
