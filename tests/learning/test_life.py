"""Accepting, dismissing, expiring and purging."""

from datetime import UTC, datetime

import pytest

from policies.decisions.models import Answer, Decision
from tests.learning.support import (
    ADD,
    AIP_OF,
    CURL,
    DAY,
    ENFORCE,
    HOST,
    KEEP,
    KINDS,
    SKIP,
    TICK,
    ago,
    ok,
    refusal,
)

WRITES = {ENFORCE: "attachment.set", ADD: "dictionary.add", SKIP: "policy.trust", KEEP: "example.add"}


def trail(org, proposal):
    entries = org.admin.results(f"audit/?proposal={proposal['id']}")
    return [(entry["action"], entry["actor"].partition("@")[0]) for entry in reversed(entries)]


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_changes_until_an_editor_accepts(org, kind):
    before = org.in_force()
    proposal = org.propose(kind)
    assert org.in_force() == before
    accepted = ok(org.api("editor").post(f"proposals/{proposal['id']}/accept/"))
    assert (accepted["status"], accepted["closed_by"]) == ("accepted", "editor@example.com")
    assert [change[0] for change in org.in_force() ^ before] == [kind]
    assert trail(org, proposal) == [
        ("proposal.open", "system"),
        (WRITES[kind], "editor"),
        ("proposal.accept", "editor"),
    ]
    assert {refusal(org.act(verb, proposal)) for verb in ("accept", "dismiss")} == {(409, "not_open")}
    assert org.run(kind) == []


@pytest.mark.parametrize("kind", KINDS)
def test_a_dismissal_outlasts_new_versions_new_evidence_and_the_purge(org, clock, kind):
    proposal, before = org.propose(kind), org.in_force()
    assert ok(org.act("dismiss", proposal))["status"] == "dismissed"
    assert refusal(org.act("accept", proposal)) == (409, "not_open")
    assert (org.run(kind), org.in_force()) == ([], before)
    clock.shift(200 * DAY)
    org.run()
    assert org.admin.get(f"proposals/{proposal['id']}/").status_code == 404
    assert org.misses(kind) == []
    org.revise(AIP_OF[kind])
    org.give_evidence(kind)
    assert org.run(kind) == []
    assert trail(org, proposal) == [("proposal.open", "system"), ("proposal.dismiss", "admin")]


@pytest.mark.parametrize(
    ("zones", "verdict", "opens"),
    [
        (["web"] * 3, "allow", []),
        (["lab"] * 3, "allow", ["lab"]),
        (["web", "lab", "lab"], "allow", ["corp"]),
        (["web"] * 3, "block", ["web"]),
    ],
)
def test_dismissing_a_value_covers_the_zones_below_and_no_more(org, clock, zones, verdict, opens):
    org.record(CURL, "product", answer="allow", times=3)
    ok(org.act("dismiss", *org.run(ADD)))
    clock.shift(15 * DAY)
    org.history({"call": CURL, "zone": zone, "answer": {"verdict": verdict}} for zone in zones)
    assert [proposal["zone"] for proposal in org.run(ADD)] == opens


@pytest.mark.parametrize(("kind", "status"), [(ADD, "withdrawn"), (ENFORCE, "open")])
def test_only_a_values_dismissal_reaches_an_open_proposal_below(org, kind, status):
    org.set_mode("repos", "web", "monitor")
    org.give_evidence(kind)
    org.record(CURL, "product", answer="allow", times=3)
    by_zone = {proposal["zone"]: proposal for proposal in org.run(kind)}
    ok(org.act("dismiss", by_zone["product"]))
    org.run()
    assert org.reread(by_zone["web"])["status"] == status


@pytest.mark.parametrize("first", ["accept", "dismiss", "run"])
@pytest.mark.parametrize("overdue", [False, True])
def test_it_expires_after_thirty_days_whether_or_not_the_run_has_come(org, clock, first, overdue):
    proposal, before = org.propose(ADD), org.in_force()
    assert proposal["expires_at"] == "2026-04-17T12:00:00Z"
    clock.shift(30 * DAY - (not overdue) * TICK)
    if first == "run":
        org.run()
    elif overdue:
        assert refusal(org.act(first, proposal)) == (409, "not_open")
    else:
        ok(org.act(first, proposal))
    in_time = {"accept": "accepted", "dismiss": "dismissed", "run": "open"}[first]
    assert org.reread(proposal)["status"] == ("expired" if overdue else in_time)
    if overdue:
        assert (org.in_force(), trail(org, proposal)[-1]) == (before, ("proposal.expire", "system"))


@pytest.mark.parametrize("kind", KINDS)
def test_what_expired_may_return_on_a_later_day_unless_it_is_an_example(org, clock, kind):
    org.propose(kind)
    clock.shift(30 * DAY)
    org.give_evidence(kind)
    assert org.run(kind) == org.run(kind) == []
    clock.shift(DAY)
    org.give_evidence(kind)
    assert len(org.run(kind)) == (kind != KEEP)


@pytest.mark.parametrize("kind", KINDS)
def test_what_was_withdrawn_returns_on_the_organizations_next_day(org, clock, kind):
    org.set(timezone="Asia/Tokyo")
    proposal = org.propose(kind)
    org.record("ls")  # today will be the last of the next 14 days
    org.revise(AIP_OF[kind])
    midnight = datetime(2026, 3, 18, 15, tzinfo=UTC)
    assert org.run(kind) == []
    assert refusal(org.act("accept", proposal)) == (409, "not_open")
    clock.move_to(midnight - TICK)
    assert org.run(kind) == []
    clock.move_to(midnight)
    [again] = org.run(kind)
    assert (again["title"], trail(org, proposal)[-1]) == (proposal["title"], ("proposal.withdraw", "system"))


def test_a_proposal_is_purged_180_days_after_closing_and_its_change_and_trail_stay(org, clock):
    proposal = org.propose(ADD)
    clock.shift(10 * DAY)
    ok(org.act("accept", proposal))
    entries = trail(org, proposal)
    clock.shift(180 * DAY - TICK)
    org.run()
    assert org.reread(proposal)["status"] == "accepted"
    clock.shift(TICK)
    org.run()
    assert org.admin.get(f"proposals/{proposal['id']}/").status_code == 404
    assert (org.judge(CURL).outcome, trail(org, proposal)) == ("allow", entries)


@pytest.mark.parametrize("days", [180, 30])
def test_decisions_and_answers_are_kept_for_retention_days(org, days):
    if days != 180:
        org.set(retention_days=days)
    edge = ago(days=days)
    org.record("ls", at=edge - TICK, answer="allow")
    kept = org.record("ls", at=edge), org.record("pwd", at=edge - DAY, answer={"verdict": "allow", "at": edge})
    org.run()
    assert set(Decision.objects.all()) == set(kept)
    assert Answer.objects.count() == Answer.history.count() == 1


def test_a_closed_proposal_keeps_its_figures_and_a_sample(org, clock):
    org.set(retention_days=20, max_open_examples=0)
    org.record(CURL, answer="allow", times=25)
    proposal = ok(org.act("accept", *org.run(ADD)))
    assert [row["purged"] for row in org.rows("evidence", proposal)] == [False] * 25
    clock.shift(21 * DAY)
    org.run()
    assert not Decision.objects.exists()
    assert org.reread(proposal) == proposal
    for name, key, value in [("evidence", "verdict", "allow"), ("impact", "before", "ask")]:
        page = ok(org.admin.get(f"proposals/{proposal['id']}/{name}/?limit=20"))
        assert [(row["purged"], row[key]) for row in page["results"]] == [(True, value)] * 20
        assert HOST in page["results"][0]["summary"]
        assert page["next"] is None
