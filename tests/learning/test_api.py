import pytest

from tests.learning.support import ADD, CURL, ENFORCE, HOST, KEEP, KINDS, SKIP, Org, ok, refusal
from tests.world import Api, configuration

READS, WRITES = ("", "evidence/", "impact/"), ("accept/", "dismiss/", "undo/")


def caller(org, name):
    if name == "another organization":
        return Org(configuration("rival")).admin
    return {"nobody": Api, "an agent": lambda: Api(org.agent_token())}.get(name, lambda: org.api(name))()


@pytest.mark.parametrize(
    ("name", "kind", "read", "write"),
    [
        ("viewer", ADD, 200, 403),
        ("reviewer", ADD, 200, 403),
        ("lab-admin", ADD, 404, 404),
        *(("web-editor", kind, 404, 404) for kind in (ENFORCE, SKIP, KEEP)),  # these live in a zone above
        ("another organization", ADD, 404, 404),
        ("nobody", ADD, 401, 401),
        ("an agent", ADD, 403, 403),
    ],
)
def test_who_may_not_act_on_a_proposal(org, name, kind, read, write):
    proposal, api = org.propose(kind), caller(org, name)
    path = f"proposals/{proposal['id']}/"
    for _ in ("open", "accepted"):
        before = org.reread(proposal), org.in_force()
        assert [api.get(path + route).status_code for route in READS] == [read] * 3
        assert [api.post(path + route).status_code for route in WRITES] == [write] * 3
        assert (proposal["id"] in api.get("proposals/").content.decode()) == (read == 200)
        assert (org.reread(proposal), org.in_force()) == before
        org.act("accept", proposal)


@pytest.mark.parametrize("name", ["editor", "web-editor"])
@pytest.mark.parametrize("writes", [("accept/", "undo/"), ("dismiss/",)])
def test_an_editor_of_the_zone_or_above_may_do_everything(org, name, writes):
    path, api = f"proposals/{org.propose(ADD)['id']}/", org.api(name)
    assert [api.get(path + route).status_code for route in READS] == [200] * 3
    assert [ok(api.post(path + route))["closed_by"] for route in writes] == [f"{name}@example.com"] * len(writes)


@pytest.mark.parametrize(
    ("name", "opened", "misses"),
    [
        ("editor", [ADD, KEEP], 2),
        ("web-editor", [ADD], 0),
        ("lab-admin", [], 1),
        ("viewer", None, 2),
        ("reviewer", None, 2),
        ("another organization", [], 1),
    ],
)
def test_an_editor_starts_the_run_and_each_sees_their_own_zones(org, name, opened, misses):
    org.give_evidence(ADD)
    org.record(CURL, "lab", answer="allow")
    api = caller(org, name)
    response = api.post("nightly-run/")
    if opened is None:
        assert response.status_code == 403
    else:
        assert [found["kind"] for found in ok(response)["opened"]] == opened
    org.run()
    assert len(api.results("near-misses/")) == misses
    assert ok(api.get("nightly-run/"))["finished_at"]


def test_a_proposal_has_the_documented_keys(org):
    proposal = org.reread(org.propose(ADD))
    expected = dict.fromkeys(["aip", "policy", "expect", "closed_at", "closed_by", "reason", "undone_at"]) | {
        "status": "open",
        "zone": "web",
        "table": "good-hosts",
        "value": HOST,
        "evidence": {"answers": 3, "reviewers": 1, "decisions": None, "days": None},
        "impact": {"changed": 3},
        "opened_at": "2026-03-18T12:00:00Z",
    }
    assert {key: proposal[key] for key in expected} == expected


def test_the_list_is_filtered_and_paged(org):
    for kind in KINDS:
        org.give_evidence(kind)
    ok(org.act("dismiss", *org.run(SKIP)))
    for query, kinds in [("status=dismissed", [SKIP]), (f"kind={ADD}", [ADD]), ("zone=product", [ADD, ENFORCE])]:
        assert sorted(found["kind"] for found in org.admin.results(f"proposals/?{query}")) == kinds
    assert [org.admin.get(f"proposals/?{query}").status_code for query in ("status=x", "kind=x")] == [400, 400]
    assert refusal(org.admin.get("proposals/7/"))[0] == 404
    first = ok(org.admin.get("proposals/?limit=3"))
    assert first["results"] + org.admin.results(first["next"]) == org.admin.results("proposals/")


def test_evidence_and_impact_are_paged_newest_first(org, clock):
    decisions = []
    for _ in range(3):
        decisions.insert(0, str(org.record(CURL, answer="allow").pk))
        clock.shift(1)
    [proposal] = org.run(ADD)
    for name in ("evidence", "impact"):
        first = ok(org.admin.get(f"proposals/{proposal['id']}/{name}/?limit=2"))
        assert [row["decision"] for row in first["results"] + org.admin.results(first["next"])] == decisions


def test_rows_from_a_zone_that_has_left_yours_are_hidden(org):
    ok(org.admin.patch("zones/billing/", {"parent": "web"}))
    org.record(CURL, "billing", answer="allow", times=2)
    org.record(CURL, answer="allow")
    proposal = ok(org.act("accept", *org.run(ADD)))
    ok(org.admin.patch("zones/billing/", {"parent": "lab"}))
    for name in ("evidence", "impact"):
        assert [row["zone"] for row in org.api("web-editor").results(f"proposals/{proposal['id']}/{name}/")] == ["web"]
