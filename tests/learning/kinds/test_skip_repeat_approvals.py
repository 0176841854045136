import pytest

from tests.learning.support import DAY, PSQL, SKIP, TICK, ago, ok, refusal
from tests.world import shell

ABSENT = PSQL | {"declarations": None}
VERIFIED = PSQL | shell("psql -h db-test.example.com")
CONTRADICTED = PSQL | shell("psql -h db-live.example.com")
VIOLATION = PSQL | {"declarations": {"stage": "live"}}


def chat(assessment, confidence):
    declarations = {"personal-data": {"assessment": assessment, "confidence": confidence}}
    return {"tool": "mcp__chat__send", "input": {"text": "hello"}, "declarations": declarations}


def result(org):
    return [proposal["policy"] for proposal in org.run(SKIP)] or [reason for _, reason in org.misses(SKIP)]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (PSQL, ["live-database"]),
        (chat("complies", 100), ["personal-data"]),
        (chat("violates", 79), ["personal-data"]),
        *((call, []) for call in (chat("violates", 80), ABSENT, VERIFIED, CONTRADICTED, VIOLATION)),
        (PSQL | shell("psql -h db.example.net; git reset --hard"), []),
    ],
)
def test_only_allows_on_unverifiable_declarations_are_evidence(org, call, expected):
    org.record(call, answer="allow", times=3)
    assert result(org) == expected


@pytest.mark.parametrize(
    ("early", "by", "expected"),
    [(0, "editor", "live-database"), (1, "editor", "2 of 3 answers"), (0, "reviewer", "1 of 2 reviewers")],
)
def test_it_takes_three_answers_in_the_window_from_enough_reviewers(org, early, by, expected):
    org.set(min_reviewers=2)
    org.record(PSQL, answer="allow", times=2)
    org.record(PSQL, answer="allow", by=f"{by}@example.com", at=ago(days=14) - early * TICK)
    assert result(org) == [expected]


@pytest.mark.parametrize(
    ("call", "answer", "early", "expected"),
    [
        (PSQL, {"verdict": "block"}, 0, "one reviewer blocked it"),
        (PSQL, {"verdict": "block"}, 1, "live-database"),
        (ABSENT, {"verdict": "block"}, 0, "live-database"),
        (ABSENT, {"verdict": "block", "hold": True}, 0, "one reviewer rejected a hold on this policy"),
        (ABSENT, {"verdict": "block", "hold": True}, 1, "live-database"),
        (ABSENT, {"verdict": "allow", "hold": True}, 0, "live-database"),
        (chat("complies", 90), {"verdict": "block", "hold": True}, 0, "live-database"),
    ],
)
def test_a_block_or_a_rejected_hold_anywhere_is_a_veto(org, call, answer, early, expected):
    org.give_evidence(SKIP)
    org.record(call, "billing", answer=answer, at=ago(days=14) - early * TICK)
    assert result(org) == [expected]


@pytest.mark.parametrize(("minutes", "opens"), [(14, False), (16, True)])
def test_a_live_hold_is_rejected_only_while_it_waits(org, clock, minutes, opens):
    org.give_evidence(SKIP)
    *_, held = (org.live(ABSENT, "billing") for _ in range(3))
    assert held["verdict"] == "hold"
    clock.shift(minutes * 60)
    org.answer(held["id"], "block")
    assert len(org.run(SKIP)) == opens


def test_a_request_is_evidence_for_nothing(org):
    for session in "abc":
        request = org.live(PSQL, session=session)
        assert request["outcome"] is None
        org.admin.post(f"decisions/{request['id']}/answer/", {"verdict": "allow"})
    assert (org.run(), org.misses(SKIP)) == ([], [])
    org.give_evidence(SKIP)
    org.admin.post(f"decisions/{request['id']}/answer/", {"verdict": "block"})
    [proposal] = org.run(SKIP)
    assert (proposal["evidence"]["answers"], proposal["impact"]["changed"]) == (3, 3)


@pytest.mark.parametrize(
    ("change", "expected"), [({"sentence": "Agents take care."}, []), ({"fallback": "block"}, ["live-database"])]
)
def test_evidence_counts_under_the_current_sentence_only(org, change, expected):
    org.give_evidence(SKIP)
    org.revise("records", "live-database", **change)
    assert result(org) == expected


def test_a_block_under_an_earlier_sentence_is_no_veto(org):
    org.record(PSQL, answer="block")
    org.revise("records", "live-database", sentence="Agents take care.")
    org.give_evidence(SKIP)
    assert result(org) == ["live-database"]


def test_it_lives_in_the_home_zone_and_weighs_evidence_from_everywhere(org):
    org.record(PSQL, "lab", answer="allow")
    org.record(PSQL, "web", answer="allow", times=2)
    org.record(PSQL, "billing")
    for _ in range(3):
        org.live(PSQL)  # a client without the capability, which keeps the fallback
    [proposal] = org.run(SKIP)
    assert (proposal["zone"], proposal["effect"], proposal["impact"]) == ("corp", "more", {"changed": 4})
    assert proposal["title"] == (
        "Take the agent's word on “Agents leave live databases alone” wherever Records applies in Corp, "
        "so that agents may do more on their own."
    )
    assert "The evidence comes from Web and Lab." in proposal["checks"]
    assert proposal["warnings"][0].startswith("The agent's word will be taken")
    assert proposal["warnings"][1] == "It affects Corp, Product, Web, Billing and Lab."

    ok(org.act("accept", proposal))
    outcomes = [org.judge(call, "billing").outcome for call in (PSQL, ABSENT, CONTRADICTED, VIOLATION)]
    assert outcomes == ["allow", "ask", "block", "block"]
    assert not org.policy("records", "personal-data")["declarations_decide"]


@pytest.mark.parametrize(
    ("change", "survives"),
    [({"when": {"program": ["psql", "mysql"]}}, True), ({"sentence": "Agents take care."}, False), ({}, False)],
    ids=["new condition", "new sentence", "dropped"],
)
def test_the_setting_lasts_as_long_as_the_sentence(org, clock, change, survives):
    proposal = ok(org.act("accept", org.propose(SKIP)))
    org.revise("records", "live-database", **change)
    assert org.judge(PSQL).oldecisive == survives
    clock.shift(DAY)
    assert org.run(SKIP) == []
    if survives:
        assert ok(org.act("undo", proposal))["undone_at"]
    else:
        assert refusal(org.act("undo", proposal)) == (409, "not_undoable")
