"""Generated sequences of answers, runs, editors' actions and passing time, checked against a small model."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from learning.models import Proposal
from learning.nightly import run_now
from policies.decisions.models import Decision
from policies.snapshot import load_snapshot
from tests.conftest import START
from tests.learning.support import ADD, DAY, ENFORCE, KEEP, KINDS, PSQL, RESET, SKIP, full_replay, ok, refusal

BELOW = {"web": {"web"}, "billing": {"billing"}, "lab": {"lab"}, "product": {"product", "web", "billing"}}
BELOW["corp"] = {"corp", "lab", *BELOW["product"]}
LEAVES, HOSTS = ["web", "billing", "lab"], ["a.example.org", "b.example.org"]
CALLS = {**{host: f"curl {host}" for host in HOSTS}, "psql": PSQL, "reset": RESET}
TABLES = {"allow": "good-hosts", "block": "bad-hosts"}
picks = st.integers(0, 99)
subjects, verdicts = st.sampled_from(sorted(CALLS)), st.sampled_from(["allow", "allow", "block"])


class Said(NamedTuple):
    subject: str
    zone: str
    verdict: str
    at: datetime


def change_of(proposal):
    """The proposal's change, as `Org.in_force` writes it."""
    return {
        ENFORCE: (ENFORCE, proposal.zone.key, proposal.aip),
        ADD: (ADD, proposal.zone.key, proposal.table, proposal.value),
        SKIP: (SKIP, proposal.aip, proposal.policy),
        KEEP: (KEEP, proposal.aip, proposal.policy, proposal.pk),
    }[proposal.kind]


def identity(proposal):
    return proposal.title.rpartition(" should ")[0] if proposal.kind == KEEP else change_of(proposal)


class Learning(RuleBasedStateMachine):
    def __init__(self, org, clock, seen):
        super().__init__()
        self.start = transaction.savepoint()
        clock.move_to(START)
        self.org, self.clock, self.seen = org.afresh(), clock, seen
        self.said, self.undos, self.closed, self.ran_at = {}, [], {}, None
        self.in_force = self.org.in_force()

    def teardown(self):
        transaction.savepoint_rollback(self.start)

    @initialize(verdict=verdicts, accepted=st.lists(picks, min_size=1, max_size=2))
    def begin_with_proposals(self, verdict, accepted):
        self.org.set(max_open_examples=2)
        self.org.watch(call=RESET)
        self.answer(HOSTS[0], ["web"] * 3, verdict)
        self.answer(HOSTS[1], ["web", "web", "billing"], "allow")
        self.answer("psql", LEAVES, "allow")
        self.run(0)
        for pick in accepted:
            self.decide("accept", pick)

    @rule(subject=subjects, zones=st.lists(st.sampled_from(LEAVES), min_size=1, max_size=4), verdict=verdicts)
    def answer(self, subject, zones, verdict):
        self.clock.shift(1)
        self.org.history({"call": CALLS[subject], "zone": zone, "answer": {"verdict": verdict}} for zone in zones)
        for pk, zone in Decision.objects.filter(at=timezone.now()).values_list("pk", "zone__key"):
            self.said[pk] = Said(subject, zone, verdict, timezone.now())

    @rule(pick=picks)
    def correct(self, pick):
        self.clock.shift(1)
        pk = sorted(self.said)[pick % len(self.said)]
        verdict = "allow" if self.said[pk].verdict == "block" else "block"
        if Decision.objects.filter(pk=pk).exists():
            self.org.answer(pk, verdict)
            self.said[pk] = self.said[pk]._replace(verdict=verdict, at=timezone.now())

    @rule(days=st.sampled_from([1, 6, 13, 30]))
    def wait(self, days):
        self.clock.shift(days * DAY)

    @rule(aip=st.sampled_from(["hosts", "repos", "records"]))
    def ratify(self, aip):
        self.org.revise(aip, *["spare"] * self.org.aip(aip).policies.filter(key="spare").count())

    @rule(zone=st.sampled_from(sorted(BELOW)), host=st.sampled_from(HOSTS))
    def add_by_hand(self, zone, host):
        if (ADD, zone, "good-hosts", host) not in self.in_force:
            self.org.add_entry(zone, "good-hosts", host)
            self.in_force.add((ADD, zone, "good-hosts", host))

    @precondition(lambda self: self.ran_at != timezone.now())
    @rule(days=st.sampled_from([0, 1]))
    def run(self, days):
        self.clock.shift(days * DAY)
        self.ran_at = timezone.now()
        for proposal in self.org.learn():
            self.seen["opened", proposal.kind] += 1
            assert not self.is_barred(identity(proposal))
        again = run_now(self.org.organization)
        assert (again.opened, again.withdrawn, again.expired) == ([], 0, 0)
        still_open = list(Proposal.objects.open())
        assert len(set(map(identity, still_open))) == len(still_open)
        for proposal in still_open:
            self.check_holds(proposal)
        self.check_nothing_is_missing(set(map(identity, still_open)))

    @rule(verb=st.sampled_from(["accept", "accept", "dismiss"]), pick=picks)
    def decide(self, verb, pick):
        self.clock.shift(1)
        if not (proposal := self.pick(pick, status="open")):
            return
        before = load_snapshot(self.org.organization.pk)
        response = self.org.act(verb, {"id": proposal.pk})
        if proposal.opened_at + 30 * DAY <= timezone.now():
            assert refusal(response) == (409, "not_open")
        elif verb == "dismiss":
            ok(response)
        elif response.status_code == 409:
            assert refusal(response) == (409, "withdrawn")
        else:
            self.check_holds(proposal)
            self.in_force.add(change_of(proposal))
            after, decisions = load_snapshot(self.org.organization.pk), Decision.objects.select_related("action")
            measure = "enforced" if proposal.kind == ENFORCE else "outcome"
            changed = full_replay(decisions, before, after, proposal.opened_at - 14 * DAY, measure)
            assert ok(response)["impact"]["changed"] == len(changed)

    @rule(pick=picks)
    def undo(self, pick):
        self.clock.shift(1)
        if proposal := self.pick(pick, status="accepted", undone_at=None):
            assert ok(self.org.act("undo", {"id": proposal.pk}))["status"] == "accepted"
            self.in_force.remove(change_of(proposal))
            self.undos.append((proposal.table, proposal.value or proposal.kind, proposal.zone.key, timezone.now()))
            self.seen["undone"] += 1

    @invariant()
    def only_editors_change_what_is_in_force_and_closed_is_final(self):
        assert self.org.in_force() == self.in_force
        for proposal in Proposal.objects.select_related("zone"):
            if proposal.pk in self.closed:
                assert proposal.status == self.closed[proposal.pk].status
            elif not proposal.is_open:
                self.closed[proposal.pk] = proposal
                self.seen[proposal.status] += 1

    def pick(self, number, **conditions):
        found = Proposal.objects.filter(**conditions).order_by("opened_at", "title")
        return found[number % len(found)] if found else None

    def is_barred(self, wanted):
        for closed in self.closed.values():
            same, today = identity(closed) == wanted, closed.closed_at.date() == timezone.now().date()
            below = closed.kind == wanted[0] == ADD and wanted[2:] == (closed.table, closed.value)
            if closed.status == "dismissed" and (same or (below and wanted[1] in BELOW[closed.zone.key])):
                return True
            if same and closed.status != "accepted" and (today or (closed.kind, closed.status) == (KEEP, "expired")):
                return True
        return False

    def weigh(self, subject, table, zone, verdict, since):
        """How many answers may support a change, and how many go the other way."""
        said = [s for s in self.said.values() if s.subject == subject and s.zone in BELOW[zone] and s.at >= since]
        undos = [(z, at) for *what, z, at in self.undos if what == [table, subject if table else SKIP]]
        fresh = [s for s in said if not any(s.zone in BELOW[z] and s.at <= at for z, at in undos)]
        return sum(s.verdict == verdict for s in fresh), sum(s.verdict != verdict for s in said)

    def check_holds(self, proposal):
        since, zone = proposal.opened_at - 14 * DAY, proposal.zone.key
        assert timezone.now() < proposal.opened_at + 30 * DAY
        assert change_of(proposal) not in self.in_force
        if proposal.kind == ENFORCE:
            assert self.weigh("reset", "", zone, "block", since)[1] == 0
        elif proposal.kind != KEEP:
            verdict = "allow" if proposal.effect == "more" else "block"
            agreeing, contrary = self.weigh(proposal.value or "psql", proposal.table or "", zone, verdict, since)
            if proposal.value != "db.example.net":  # psql's host, which blocks on it can feed to a table
                assert (agreeing >= 3, contrary) == (True, 0)

    def check_nothing_is_missing(self, identities):
        since = timezone.now() - 14 * DAY
        for zone, host, verdict in ((z, h, v) for z in LEAVES for h in HOSTS for v in TABLES):
            agreeing, contrary = self.weigh(host, TABLES[verdict], zone, verdict, since)
            wanted = ADD, zone, TABLES[verdict], host
            if agreeing >= 3 and not contrary and self.org.judge(CALLS[host], zone).outcome == "ask":
                assert wanted in identities or self.is_barred(wanted) or self.just_closed(wanted)

    def just_closed(self, wanted):
        return wanted in map(identity, Proposal.objects.filter(closed_at=timezone.now()))


@pytest.mark.sweep
def test_the_rules_hold_through_any_sequence_of_events(org, clock):
    seen = Counter()
    limits = settings(
        max_examples=10,
        stateful_step_count=25,
        derandomize=True,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Learning(org, clock, seen), settings=limits)
    assert set(seen) >= {*(("opened", kind) for kind in KINDS), "accepted", "withdrawn", "undone"}, seen
