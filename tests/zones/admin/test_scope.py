import pytest
from django.test import Client

from tests.pages import Person
from tests.world import World, configuration
from zones.agents import issue_enrolment_token
from zones.members import set_role
from zones.models import AuditEntry, Grant, Token
from zones.roles import Role
from zones.writing import SYSTEM

MODELS = ("zone", "user", "grant", "agent", "token", "auditentry")


def rows_of_web(org):
    org.agent_token("web")
    agent, member = org.organization.agents.get(name="web-laptop"), org.user("web-editor")
    entry = AuditEntry.objects.filter(zone=org.zone("web")).latest("pk")
    rows = org.zone("web"), member, Grant.objects.get(user=member), agent, agent.tokens.get(), entry, org.organization
    return dict(zip((*MODELS, "organization"), rows, strict=True))


def test_only_the_admin_role_admits(org, root, unit):
    editor = Person(org, "editor")
    for path in ["/admin/", "/admin/zones/", *(f"/admin/zones/{model}/" for model in MODELS)]:
        assert [person.get(path).status_code for person in (root, unit, editor)] == [200, 200, 403], path
    assert editor.post("/admin/zones/zone/add/", {"key": "new", "name": "New", "parent": "corp"}).status_code == 403
    assert 'href="/admin/"' in unit.get("/").text
    assert 'href="/admin/"' not in editor.get("/").text


def test_signing_in_is_the_consoles(org):
    response = Client().get("/admin/zones/user/", follow=True)
    assert response.redirect_chain[-1][0] == "/sign-in/?next=/admin/zones/user/"


def test_losing_the_role_ends_the_visit(org, unit):
    grant = Grant.objects.get(user=org.user("lab-admin"))
    assert "Overview" in unit.submit(f"/admin/zones/grant/{grant.pk}/change/", role="editor")
    assert unit.get("/admin/").status_code == 403


def test_a_unit_reads_nothing_of_the_zones_above_or_beside(org, root, unit):
    rows_of_web(org)
    org.agent_token("lab")
    issue_enrolment_token(SYSTEM, org.zone("billing"))
    set_role(SYSTEM, org.zone("web"), "lab-admin@example.com", Role.EDITOR)  # a lesser role opens nothing here
    member = f"/admin/zones/user/{org.user('lab-admin').pk}"
    paths = ["/admin/", f"{member}/change/", f"{member}/history/", *(f"/admin/zones/{model}/" for model in MODELS)]
    for path in paths + [f"/admin/zones/{model}/add/" for model in MODELS[:-1]]:
        assert "Web" in root.read(path) or "web" in root.read(path), path
        assert not {"web", "billing", "product"} & set(unit.read(path).lower().replace("-", " ").split()), path
    assert [len(unit.listed(f"/admin/zones/{model}/")) for model in MODELS[:-1]] == [1] * 5
    assert "1 in all" in unit.read("/admin/zones/agent/")
    assert unit.listed("/admin/zones/user/?zone=web") == unit.listed("/admin/zones/user/?q=web") == []


def test_rows_outside_the_scope_do_not_exist(org, root, unit):
    stranger = Person(World(configuration("rival")), "admin")
    rows = rows_of_web(org)
    written = AuditEntry.objects.count()
    for model, row in rows.items():
        assert root.get(f"/admin/zones/{model}/{row.pk}/change/").status_code == 200
        for outsider in (unit, stranger):
            for page in ("change", "history", "delete"):
                path = f"/admin/zones/{model}/{row.pk}/{page}/"
                assert (outsider.get(path).status_code, outsider.post(path).status_code) == (404, 404), path
    for model, action in [("user", "deactivate"), ("user", "new_link"), ("agent", "new_token"), ("token", "revoke")]:
        chosen = {"action": action, "index": 0, "_selected_action": rows[model].pk}
        assert [person.post(f"/admin/zones/{model}/", chosen).status_code for person in (unit, stranger)] == [404, 404]
    assert AuditEntry.objects.count() == written
    assert not {row.pk for row in stranger.listed("/admin/zones/user/")} & {
        m.pk for m in org.organization.members.all()
    }


@pytest.mark.parametrize("model", MODELS[:-1])
def test_a_form_takes_no_zone_outside_the_scope(org, unit, model):
    written = AuditEntry.objects.count()
    fields = {"key": "new", "name": "new", "email": "new@example.com", "role": "admin", "days": 7}
    assert "Select a valid choice" in unit.submit(f"/admin/zones/{model}/add/", zone="web", parent="web", **fields)
    assert AuditEntry.objects.count() == written


def test_filters_and_search_narrow_a_list(org, root):
    org.agent_token("web")
    issue_enrolment_token(SYSTEM, org.zone("lab"))
    assert root.listed("/admin/zones/user/?zone=product&state=active&q=") == [org.user("web-editor")]
    assert [grant.user for grant in root.listed("/admin/zones/grant/?role=admin&q=lab")] == [org.user("lab-admin")]
    assert [token.holder for token in root.listed("/admin/zones/token/?zone=product")] == ["web-laptop"]
    assert [token.holder for token in root.listed("/admin/zones/token/?kind=enrolment&zone=")] == ["Lab"]
    assert {entry.action for entry in root.listed("/admin/zones/auditentry/?about=agent.")} == {"agent.add"}


def test_hashes_can_be_neither_read_nor_searched(org, root):
    token = Token.objects.first()
    assert token.digest not in root.get(f"/admin/zones/token/{token.pk}/change/").text
    for path in ("user/?password__startswith=md5", "token/?digest__startswith=a", "grant/?user__password__gt=m"):
        assert root.get(f"/admin/zones/{path}").status_code == 400


def test_djangos_own_ways_to_write_are_gone(org, root):
    member, written = org.user("viewer"), AuditEntry.objects.count()
    for path in ("password_change/", "autocomplete/", "auth/group/", "r/1/1/"):
        assert root.get(f"/admin/{path}").status_code == 404
    for path in (f"user/{member.pk}/change/", f"user/{member.pk}/delete/", "auditentry/add/"):
        assert root.post(f"/admin/zones/{path}", {"email": "else@example.com", "post": "yes"}).status_code == 403
    root.act("/admin/zones/zone/", "delete_selected", org.zone("lab"))
    root.act("/admin/zones/user/", "delete_selected", member)
    assert (org.user("viewer"), org.zone("lab").deleted_at, AuditEntry.objects.count()) == (member, None, written)


@pytest.mark.parametrize("model", MODELS)
def test_bad_input_is_no_server_error(root, model):
    for rest in ("?p=x", "?p=99", "?o=9.x", "?o=0", "?q=%00", "?zone=%00", "?all=", "?_popup=1", "x/change/"):
        assert root.get(f"/admin/zones/{model}/{rest}", follow=True).status_code < 500, rest
    assert root.get(f"/admin/zones/{model}/{'9' * 30}/change/").status_code == 404
    for chosen in ("x", "", "9" * 30):
        assert "Choose rows from the list" in root.act(f"/admin/zones/{model}/", "revoke", chosen)
