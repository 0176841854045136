import time
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from policies.decisions.models import Decision
from tests.world import Api, shell
from zones.api import throttling

HOOK_CALL = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}
TOO_MUCH = b" " * (10 * 2**20 + 1)


@pytest.fixture
def three_a_minute(clock, settings, monkeypatch):
    settings.OPENLATCH_RATE_LIMIT = 3
    monkeypatch.setattr(throttling, "monotonic", time.time)


def statuses(api, times):
    return [api.post("decide/", shell("ls")).status_code for _ in range(times)]


def test_a_token_past_its_rate_is_told_when_to_return(three_a_minute, clock, corp):
    agent = Api(corp.agent_token())
    assert statuses(agent, 5) == [200, 200, 200, 429, 429]
    refusal = agent.post("decide/", shell("ls"))
    assert (refusal.json()["code"], refusal["Retry-After"], Decision.objects.count()) == ("rate_limited", "20", 3)
    assert "3 requests a minute" in refusal.json()["detail"]
    assert statuses(Api(corp.agent_token(name="another")), 1) == [200]
    clock.shift(timedelta(seconds=20))
    assert statuses(agent, 2) == [200, 429]
    clock.shift(timedelta(hours=1))
    assert statuses(agent, 4) == [200, 200, 200, 429]


def test_a_person_is_limited_too_and_zero_lifts_the_limit(three_a_minute, corp, settings):
    viewer = corp.api("viewer")
    assert [viewer.get("zones/").status_code for _ in range(4)] == [200, 200, 200, 429]
    settings.OPENLATCH_RATE_LIMIT = 0
    assert viewer.get("zones/").status_code == 200


def test_a_refusal_costs_only_the_look_up_of_the_token(three_a_minute, corp, django_assert_num_queries):
    statuses(agent := Api(corp.agent_token()), 3)
    with django_assert_num_queries(1):
        assert statuses(agent, 1) == [429]


def test_past_the_rate_the_hook_denies_with_status_200(three_a_minute, corp):
    agent = Api(corp.agent_token())
    *allowed, denied = [agent.post("hooks/claude-code/", HOOK_CALL) for _ in range(4)]
    assert [response.json() for response in allowed] == [{}] * 3
    output = denied.json()["hookSpecificOutput"]
    assert (denied.status_code, output["permissionDecision"]) == (200, "deny")
    assert "3 requests a minute" in output["permissionDecisionReason"]


def test_a_large_body_or_batch_is_refused_by_the_api(corp):
    agent = Api(corp.agent_token())
    body = agent.post("decide/", TOO_MUCH, content_type="application/json")
    batch = agent.post("records/", {"records": [shell("ls")] * 501})
    assert [(response.status_code, response.json()["code"]) for response in (body, batch)] == [(413, "too_large")] * 2


@pytest.mark.parametrize("field", [TOO_MUCH.decode(), SimpleUploadedFile("upload", TOO_MUCH)], ids=["text", "file"])
def test_a_large_form_is_refused_by_the_console(db, client, field):
    page = client.post("/sign-in/", {"username": field})
    assert (page.status_code, "at most 10 MiB" in page.text) == (413, True)
