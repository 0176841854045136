"""The real server's two processes, called from many threads."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from policies.decisions.live.waiting import MAX_WAITERS
from tests.homes import new_home
from tests.policies.decisions.live.support import DATABASE, UNKNOWN_HOST, claude_payload, permission
from tests.servers import Server, eventually
from tests.world import shell


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(new_home(tmp_path_factory), None) as server:
        server.admin = server.token("admin")
        server.agent = server.api("POST", "zones/billing/agent-tokens/", server.admin, {"name": "desk"})["token"]
        yield server


def at_once(server, path, bodies):
    with ThreadPoolExecutor(len(bodies)) as pool:
        return list(pool.map(lambda body: server.api("POST", path, server.agent, body), bodies))


def test_parallel_retries_get_two_requests_one_hold_and_one_release(server):
    calls = [shell(DATABASE) | {"id": f"call-{number}", "session": "retries"} for number in range(16)]
    replies = at_once(server, "decide/", calls)
    assert Counter(reply["verdict"] for reply in replies) == {"declare": 2, "hold": 14}
    [hold] = {reply["id"] for reply in replies if reply["verdict"] == "hold"}
    server.api("POST", f"decisions/{hold}/answer/", server.admin, {"verdict": "allow"})
    verdicts = Counter(reply["verdict"] for reply in at_once(server, "decide/", calls))
    assert verdicts == {"declare": 2, "allow": 1, "block": 13}


def test_the_same_call_or_upload_sent_many_times_at_once_is_stored_once(server):
    call = shell("make once") | {"id": "once", "session": "once", "at": datetime.now(UTC).isoformat()}
    assert len({reply["id"] for reply in at_once(server, "decide/", [call] * 8)}) == 1
    batch = {"records": [call | {"id": f"upload-{number}"} for number in range(50)]}
    assert sum(receipt["stored"] for receipt in at_once(server, "records/", [batch] * 8)) == 50
    assert len(server.api("GET", "decisions/?session=once", server.admin)["results"]) == 51


def test_more_holds_than_threads_stall_nothing(server):
    def hook(command):
        return server.api("POST", "hooks/claude-code/", server.agent, claude_payload(command, session_id="many"))

    def held():
        return [row["id"] for row in server.api("GET", "decisions/?session=many&held=true", server.admin)["results"]]

    with ThreadPoolExecutor(24) as pool:
        calls = [pool.submit(hook, f"{UNKNOWN_HOST}{number}") for number in range(24)]
        eventually(lambda: len(held()) == 24 and sum(not call.done() for call in calls) <= 2 * MAX_WAITERS)
        assert hook("ls") == {}
        server.api("POST", "answers/", server.admin, {"verdict": "allow", "decisions": held()})
    replies = [permission(call.result()) for call in calls]
    assert MAX_WAITERS <= sum(decision == "allow" for decision, _ in replies) <= 2 * MAX_WAITERS
    assert all("same call again" in reason for decision, reason in replies if decision != "allow")


def test_the_sender_of_an_oversize_payload_hears_the_denial(server):
    payload = claude_payload("x" * 30 * 2**20)
    assert permission(server.api("POST", "hooks/claude-code/", server.agent, payload))[0] == "deny"
