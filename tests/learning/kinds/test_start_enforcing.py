from datetime import UTC, datetime, timedelta

import pytest

from tests.learning.support import CURL, DAY, ENFORCE, PSQL, RESET, TICK, ago, ok

FIRST_MIDNIGHT = datetime(2026, 3, 4, tzinfo=UTC)  # the first of the 14 days is a Wednesday
LAST_MIDNIGHT = datetime(2026, 3, 18, tzinfo=UTC)
WEEKDAYS_ONLY = [2, 2, 2, 0, 0, 2, 2] * 2


def result(org):
    """The zones where it opens, or else why it falls short."""
    return [proposal["zone"] for proposal in org.run(ENFORCE)] or [reason for _, reason in org.misses(ENFORCE)]


@pytest.mark.parametrize(
    ("per_day", "quiet", "expected"),
    [
        ([1] * 13 + [7], [], "product"),
        ([1] * 13 + [6], [], "19 of 20 decisions"),
        ([0] + [2] * 13, [], "day 13 of 14"),
        ([0] * 5 + [3] * 9, [], "day 9 of 14"),
        ([2] * 13 + [0], [], "no decisions on Tuesday 17 March"),
        ([0] * 14, [], "no decisions in the 14 days before today"),
        (WEEKDAYS_ONLY, [], "no decisions on Sunday 15 March"),
        (WEEKDAYS_ONLY, ["sunday"], "no decisions on Saturday 14 March"),
        (WEEKDAYS_ONLY, ["saturday", "sunday"], "product"),
        ([1, *WEEKDAYS_ONLY[1:]], ["saturday", "sunday"], "19 of 20 decisions"),
    ],
)
def test_it_takes_twenty_decisions_and_one_on_each_day(org, per_day, quiet, expected):
    org.set(quiet_days=quiet)
    org.watch(per_day)
    assert result(org) == [expected]


@pytest.mark.parametrize(
    ("zone", "now", "first", "last"),
    [
        ("UTC", "2026-03-18T12:00Z", "2026-03-04T00:00Z", "2026-03-18T00:00Z"),
        ("Asia/Tokyo", "2026-03-18T16:00Z", "2026-03-04T15:00Z", "2026-03-18T15:00Z"),
        ("America/New_York", "2026-03-19T02:00Z", "2026-03-04T05:00Z", "2026-03-18T04:00Z"),  # with a 23-hour day
        ("Europe/Berlin", "2026-10-26T02:00Z", "2026-10-11T22:00Z", "2026-10-25T23:00Z"),  # ends with a 25-hour day
    ],
)
def test_the_days_are_complete_days_in_the_organizations_time_zone(org, clock, zone, now, first, last):
    now, first, last = map(datetime.fromisoformat, (now, first, last))
    clock.move_to(now)
    org.set(timezone=zone)
    org.watch([0, *[2] * 12, 0])
    org.history([{"call": "ls", "at": first - TICK}, {"call": "ls", "at": last}])
    assert org.run(ENFORCE) == []
    org.record("ls", at=last - TICK)
    assert result(org) == ["day 13 of 14"]
    org.record("ls", at=first)
    [proposal] = org.run(ENFORCE)
    assert proposal["evidence"] == {"answers": None, "reviewers": None, "decisions": 26, "days": 14}


@pytest.mark.parametrize(("zone", "expected"), [("billing", "product"), ("corp", "day 13 of 14")])
def test_only_decisions_in_the_subtree_count(org, zone, expected):
    org.watch([0] + [2] * 13)
    org.record("ls", zone, at=FIRST_MIDNIGHT)
    assert result(org) == [expected]


def test_decisions_made_before_it_was_attached_or_under_enforce_do_not_count(org):
    org.watch(zone="lab")
    org.set_mode("repos", "lab", "monitor")
    org.set_mode("repos", "web", "enforce")
    org.watch(zone="web")
    assert result(org) == ["no decisions in the 14 days before today"] * 2


def test_live_and_imported_days_are_shown_apart_and_requests_count_for_nothing(org, clock):
    org.watch([0] + [2] * 13)
    clock.move_to(FIRST_MIDNIGHT)
    assert org.live(PSQL)["verdict"] == "declare"
    clock.move_to(LAST_MIDNIGHT)
    assert result(org) == ["day 13 of 14"]
    clock.move_to(FIRST_MIDNIGHT)
    org.live("ls")
    clock.move_to(LAST_MIDNIGHT)
    days = org.rows("evidence", *org.run(ENFORCE))
    assert (len(days), days[0], days[-1]) == (
        14,
        {"day": "2026-03-17", "live": 0, "imported": 2},
        {"day": "2026-03-04", "live": 1, "imported": 0},
    )


@pytest.mark.parametrize(
    ("changed", "expected"),
    [(FIRST_MIDNIGHT - TICK, "product"), (FIRST_MIDNIGHT, "its mode was changed on 4 March")],
)
def test_the_mode_has_not_changed_since_the_first_day_began(org, clock, changed, expected):
    clock.move_to(changed)
    org.set_mode("repos", "product", "off")
    org.set_mode("repos", "product", "monitor")
    clock.move_to(LAST_MIDNIGHT)
    org.watch()
    assert result(org) == [expected]


def test_creating_an_attachment_is_no_change_and_each_attachment_gets_its_own_proposal(org):
    org.set_mode("repos", "web", "monitor")
    org.watch()
    assert sorted(result(org)) == ["product", "web"]


@pytest.mark.parametrize(("mode", "expected"), [("off", ["product"]), ("enforce", [])])
def test_no_attachment_above_enforces_it(org, mode, expected):
    org.watch()
    org.set_mode("repos", "corp", mode)
    assert result(org) == expected


@pytest.mark.parametrize(
    ("call", "zone", "verdict", "answered", "opens"),
    [
        ("gh pr merge 1", "web", "allow", FIRST_MIDNIGHT, False),
        ("gh pr merge 1", "web", "allow", FIRST_MIDNIGHT - TICK, True),
        (RESET, "billing", "allow", LAST_MIDNIGHT + timedelta(hours=1), False),
        (RESET, "web", "block", LAST_MIDNIGHT, True),
        (RESET, "lab", "allow", LAST_MIDNIGHT, True),
        (CURL, "web", "allow", LAST_MIDNIGHT, True),
    ],
)
def test_no_reviewer_has_since_allowed_what_it_would_stop(org, call, zone, verdict, answered, opens):
    org.watch()
    org.record(call, zone, at=FIRST_MIDNIGHT - 9 * DAY, answer={"verdict": verdict, "at": answered})
    assert result(org) == ["product" if opens else "one reviewer allowed an action that it would stop"]


@pytest.mark.parametrize("call", [RESET, "git clean -fd"], ids=["as recorded", "under the current version"])
def test_an_allow_counts_against_it_under_either_version(org, call):
    org.watch()
    org.record(call, answer="allow")
    org.record(call, answer="allow", by="editor@example.com")
    org.revise("repos", "hard-reset", when={"operation": "git clean"})
    assert result(org) == ["2 reviewers allowed an action that it would stop"]


def test_it_shows_what_enforcing_would_add(org):
    org.watch()
    org.record(RESET, at=ago(days=14) - TICK)
    org.record(RESET, at=ago(days=14))
    org.record("gh pr merge 1", "billing", times=2)
    org.record("gh pr merge 1", answer="block")
    org.record(f"{RESET}; curl https://drop.example.org")  # blocked already
    [proposal] = org.run(ENFORCE)
    assert proposal["title"] == "Enforce Repositories in Product, so that agents may do less."
    assert (proposal["effect"], proposal["impact"], proposal["warnings"]) == ("less", {"changed": 4}, [])
    assert proposal["impact_detail"]["unreviewed"] == 3
    assert proposal["impact_detail"]["results"] == [
        {"before": "allow", "after": "ask", "count": 3},
        {"before": "allow", "after": "block", "count": 1},
    ]


def test_it_says_if_nothing_matched_and_where_an_ask_is_only_flagged(org):
    for zone in ("web", "billing"):
        ok(org.admin.patch(f"zones/{zone}/", {"ask": "flag"}))
    org.watch()
    assert org.run(ENFORCE)[0]["warnings"] == [
        "An Ask is only flagged, and the action still runs, in Web and Billing.",
        "The AIP matched nothing that is not stopped already, so no decision would change.",
    ]
