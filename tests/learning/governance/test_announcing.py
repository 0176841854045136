from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from learning import nightly, tasks
from learning.models import Proposal, Routing
from learning.proposals import accept, dismiss
from tests.learning.governance.support import log_outcomes
from tests.zones.notifications.support import answer_thrice, heard, propose
from zones.members import set_role
from zones.notifications.models import Notification
from zones.organizations import update_organization
from zones.roles import Role
from zones.writing import SYSTEM

DAY = timedelta(days=1)


@pytest.fixture(autouse=True)
def _without_examples(clock, corp):
    update_organization(SYSTEM, corp.organization, max_open_examples=0)


def named(world, name):
    """Oldest first."""
    return [set(notification["proposals"]) for notification in reversed(heard(world, name))]


def ids(*proposals):
    return {str(proposal.pk) for proposal in proposals}


def fail(*args):
    raise RuntimeError("quotes a record")


def test_each_editor_gets_one_that_names_only_their_zones(corp):
    set_role(SYSTEM, corp.zone("corp"), "web-editor@example.com", Role.REVIEWER)
    answer_thrice(corp, zone="web")
    answer_thrice(corp, zone="lab")
    lab, web = sorted(corp.learn(), key=lambda proposal: proposal.zone.key)
    corp.learn()
    assert named(corp, "editor") == named(corp, "admin") == [ids(web, lab)]
    assert (named(corp, "web-editor"), named(corp, "lab-admin")) == ([ids(web)], [ids(lab)])
    assert Notification.objects.count() == 4


def test_later_ones_go_in_the_next_days_even_if_nothing_opens_then(clock, corp):
    first, later, closed = propose(corp, zone="lab"), propose(corp, "block"), propose(corp, zone="lab")
    dismiss(SYSTEM, closed)
    assert named(corp, "editor") == [ids(first)]
    for _ in range(2):
        clock.shift(DAY)
        assert corp.learn() == []
        assert named(corp, "editor") == [ids(first), ids(later)]
        assert (named(corp, "web-editor"), named(corp, "lab-admin")) == ([ids(later)], [ids(first)])
    assert heard(corp, "editor")[0]["channel"] == "interrupt"


@pytest.mark.parametrize("day", ["2026-03-29", "2026-10-25"], ids=["23 hours", "25 hours"])
def test_a_day_is_the_organizations_across_a_clock_change(clock, corp, day):
    update_organization(SYSTEM, corp.organization, timezone="Europe/Berlin")
    midnight = datetime.fromisoformat(day).replace(tzinfo=ZoneInfo("Europe/Berlin"))
    counts = []
    for moment in (midnight.timestamp(), (midnight + DAY).timestamp() - 1, (midnight + DAY).timestamp()):
        clock.move_to(moment)
        propose(corp)
        counts.append([len(proposals) for proposals in named(corp, "editor")])
    assert counts == [[1], [1], [1, 2]]


def test_a_silent_proposal_is_listed_and_accepted_but_never_named(clock, corp):
    log_outcomes(corp, dismissed=5)
    silent = propose(corp)
    assert not Notification.objects.exists()
    assert [proposal["channel"] for proposal in corp.api("editor").results("proposals/")] == ["silent"]
    log_outcomes(corp, accepted=20)
    loud = propose(corp)
    assert named(corp, "editor") == [ids(loud)]
    accept(corp.user("editor"), silent)
    assert silent.status == "accepted"


def test_the_budget_is_each_editors_and_frees_up_after_seven_days(clock, corp):
    log_outcomes(corp, accepted=5)
    for day in range(9):
        assert propose(corp, "block" if day == 8 else "allow", "lab" if day == 3 else "web").channel == "interrupt"
        clock.shift(DAY)
    channels = [notification["channel"] for notification in reversed(heard(corp, "editor"))]
    assert channels == ["interrupt"] * 3 + ["digest"] * 4 + ["interrupt"] * 2
    assert heard(corp, "lab-admin")[0]["channel"] == "interrupt"
    assert heard(corp, "editor")[2]["reason"] == (
        "You had 3 interruptions in the last seven days, and the limit is 3, so this is a digest."
    )


def test_tightening_interrupts_with_no_score_and_no_budget(corp):
    update_organization(SYSTEM, corp.organization, interrupts_per_week=0)
    log_outcomes(corp, dismissed=9)
    assert propose(corp, "block").channel == heard(corp, "editor")[0]["channel"] == "interrupt"


def test_proposals_and_notifications_commit_together(corp, monkeypatch):
    answer_thrice(corp)
    with monkeypatch.context() as patch:
        patch.setattr(nightly.NearMiss.objects, "bulk_create", fail)
        with pytest.raises(RuntimeError):
            corp.learn()
    assert (Proposal.objects.count(), Routing.objects.count(), named(corp, "editor")) == (0, 0, [])
    opened = corp.learn()
    assert named(corp, "editor") == [ids(*opened)]


@pytest.mark.parametrize("step", ["plan_run", "purge_decisions"])
def test_admins_hear_of_a_failed_run_once_a_day(clock, corp, monkeypatch, step):
    monkeypatch.setattr(nightly, step, fail)
    for wait, notifications in ((0, 1), (3600, 1), (DAY, 2)):
        clock.shift(wait)
        tasks.build()
        tasks.purge()
        assert len(heard(corp, "admin", "system")) == len(heard(corp, "lab-admin", "system")) == notifications
    assert Notification.objects.count() == 4
    assert "quotes a record" not in str(heard(corp, "lab-admin", "system"))
