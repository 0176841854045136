from datetime import timedelta

import pytest

from policies.decisions.models import Answer, Decision
from tests.policies.decisions.live.support import CHAT, UNKNOWN_HOST, Caller, add_entry, answer
from zones.notifications.models import Notification


@pytest.fixture
def held(clock, billing):
    """The call `first` is held, and the call `retry` has joined it."""
    first, retry = billing.decide(UNKNOWN_HOST, id="first"), billing.decide(UNKNOWN_HOST, id="retry")
    assert (first["verdict"], retry) == ("hold", first)
    return first


def test_reviewers_see_a_hold_once_and_hear_of_it(corp, held):
    reviewer = corp.api("reviewer")
    assert [decision["id"] for decision in reviewer.results("decisions/")] == [held["id"]]
    assert held["hold_expires_at"] == "2026-03-18T12:15:00Z"
    assert Notification.objects.filter(user=corp.user("reviewer"), group="holds").count() == 1


@pytest.mark.parametrize("winner", ["first", "retry", "latecomer"])
def test_an_allow_releases_the_call_that_collects_it_first(corp, billing, held, winner):
    answer(corp, held, "allow")
    for _ in range(2):  # its reply may have been lost
        reply = billing.decide(UNKNOWN_HOST, id=winner)
        assert (reply["id"], reply["verdict"], reply["released"]) == (held["id"], "allow", True)
    for loser in {"first", "retry"} - {winner}:
        reply = billing.decide(UNKNOWN_HOST, id=loser)
        assert (reply["verdict"], reply["released"]) == ("block", False)
        assert "released once, to another call" in reply["reason"]
    again = billing.decide(UNKNOWN_HOST, id="next")
    assert again["verdict"] == "hold"
    assert again["id"] != held["id"]


def test_calls_without_an_id_are_released_once(corp, billing):
    answer(corp, billing.decide(UNKNOWN_HOST), "allow")
    assert [billing.verdict(UNKNOWN_HOST) for _ in range(2)] == ["allow", "hold"]


def test_a_release_covers_no_other_action_session_or_agent(corp, billing, held):
    answer(corp, held, "allow")
    assert billing.verdict(f"{UNKNOWN_HOST}b", id="first") == "hold"
    assert billing.verdict(UNKNOWN_HOST, id="retry", session="s2") == "hold"
    assert Caller(corp.agent_token("billing", "other")).verdict(UNKNOWN_HOST, id="first") == "hold"


def test_a_release_lapses(clock, corp, billing, held):
    answer(corp, held, "allow")
    clock.shift(timedelta(minutes=20))
    assert "released too long ago" in billing.decide(UNKNOWN_HOST, id="first")["reason"]
    assert billing.verdict(UNKNOWN_HOST, id="next") == "hold"


def test_a_rejection_blocks_its_callers_and_for_a_while_their_retries(clock, corp, billing, held):
    answer(corp, held, "block")
    for caller in ("first", "retry", "latecomer"):
        reply = billing.decide(UNKNOWN_HOST, id=caller)
        assert reply["verdict"] == "block"
        assert "a reviewer rejected it" in reply["reason"]
        assert "new.example.net" in reply["reason"]
    assert Decision.objects.count() == 1
    clock.shift(timedelta(minutes=20))
    assert [billing.verdict(UNKNOWN_HOST, id=caller) for caller in ("next", "retry")] == ["hold", "block"]


def test_a_time_out_blocks_and_is_no_answer(clock, corp, billing, held):
    clock.shift(timedelta(minutes=15))
    assert not Answer.objects.exists()
    answer(corp, held, "allow")
    assert billing.verdict(UNKNOWN_HOST, id="next") == "hold"
    for caller in ("first", "retry"):
        reply = billing.decide(UNKNOWN_HOST, id=caller)
        assert reply["verdict"] == "block"
        assert "timed out" in reply["reason"]


def test_a_correction_to_block_takes_back_a_release(corp, billing, held):
    answer(corp, held, "allow")
    answer(corp, held, "block")
    assert billing.verdict(UNKNOWN_HOST, id="first") == "block"


def test_a_correction_to_allow_releases_nothing_but_ends_the_rejection(corp, billing, held):
    answer(corp, held, "block")
    answer(corp, held, "allow")
    assert [billing.verdict(UNKNOWN_HOST, id=caller) for caller in ("first", "next")] == ["block", "hold"]


@pytest.mark.parametrize("caller", ["first", "retry", "latecomer"])
def test_todays_block_beats_a_release(corp, billing, held, caller):
    answer(corp, held, "allow")
    add_entry(corp, "bad-hosts", "new.example.net")
    reply = billing.decide(UNKNOWN_HOST, id=caller)
    assert (reply["verdict"], reply["released"]) == ("block", False)
    assert "Agents stay away from bad hosts." in reply["reason"]


def test_asking_about_a_hold_leaves_a_comment_for_the_next_call(billing, held):
    billing.decide("# openlatch: personal-data=violates/95")
    assert [billing.verdict(UNKNOWN_HOST, id=caller) for caller in ("first", "retry")] == ["hold", "hold"]
    assert billing.verdict(CHAT) == "block"
