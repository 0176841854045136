import pytest

from tests.world import Api, shell
from zones.members import set_role
from zones.roles import Role
from zones.writing import SYSTEM
from zones.zones import MAX_DEPTH, add_zone


def grant(corp, name, **roles):
    for zone, role in roles.items():
        set_role(SYSTEM, corp.zone(zone), f"{name}@example.com", Role.named(role))
    return corp.api(name)


def column(api, name):
    return {zone["key"]: zone[name] for zone in api.results("zones/")}


def test_the_highest_role_on_the_way_down_holds(corp):
    api = grant(corp, "lead", product="reviewer", web="admin", billing="viewer")
    assert column(api, "role") == {"product": "reviewer", "web": "admin", "billing": "reviewer"}
    assert api.get("zones/corp/").status_code == api.get("zones/lab/").status_code == 404


def test_moving_takes_admin_on_both_parents(corp):
    for name, roles in {"a": {"product": "admin", "lab": "editor"}, "b": {"billing": "admin", "lab": "admin"}}.items():
        assert grant(corp, name, **roles).patch("zones/billing/", {"parent": "lab"}).status_code == 403
    both = grant(corp, "both", product="admin", lab="admin")
    assert both.patch("zones/billing/", {"parent": "lab"}).json()["parent"] == "lab"


def test_roles_ask_and_the_record_follow_a_move(corp):
    corp.record("ls")
    old, new = grant(corp, "lead", product="viewer"), corp.api("lab-admin")
    assert corp.api("admin").patch("zones/web/", {"parent": "lab"}).json()["effective_ask"] == "flag"
    assert (len(old.results("decisions/")), len(new.results("decisions/"))) == (0, 1)


@pytest.mark.parametrize(("zone", "parent"), [("product", "web"), ("product", "product"), ("corp", "lab")])
def test_a_move_into_itself_is_refused_with_the_rest_of_the_request(corp, zone, parent):
    assert corp.api("admin").patch(f"zones/{zone}/", {"name": "New", "parent": parent}).status_code == 400
    assert corp.zone(zone).name != "New"


def test_a_unit_admin_can_send_a_zone_back_as_it_was_read(corp):
    api = corp.api("lab-admin")
    assert api.patch("zones/lab/", api.get("zones/lab/").json() | {"name": "Labs"}).json()["name"] == "Labs"


def test_a_unit_tightens_ask_and_only_the_root_loosens_it_by_any_route(corp):
    unit = grant(corp, "unit", product="admin")
    assert unit.post("zones/", {"key": "cards", "name": "Cards", "parent": "billing"}).json()["effective_ask"] == "hold"
    assert unit.patch("zones/web/", {"ask": "flag"}).status_code == 403
    assert unit.patch("zones/billing/", {"ask": "prompt"}).status_code == 403
    assert unit.patch("zones/billing/", {"ask": None}).status_code == 403
    assert unit.patch("zones/cards/", {"parent": "web"}).status_code == 403
    assert unit.post("zones/", {"key": "x", "name": "X", "parent": "billing", "ask": "prompt"}).status_code == 403
    assert unit.patch("zones/web/", {"ask": "hold"}).status_code == 200
    assert corp.api("admin").patch("zones/billing/", {"ask": "flag"}).status_code == 200
    assert column(unit, "effective_ask") == {"product": "prompt", "web": "hold", "billing": "flag", "cards": "flag"}


def test_deleting_ends_roles_and_agents_and_keeps_the_record_from_a_namesake(corp):
    admin, editor, agent = corp.api("admin"), corp.api("web-editor"), Api(corp.agent_token())
    corp.record("ls")
    editor.post("zones/web/dictionary/", {"table": "good-hosts", "value": "a.example.org"})
    assert admin.delete("zones/web/").status_code == 204
    assert agent.post("decide/", shell("ls")).status_code == 401
    assert (editor.results("zones/"), len(admin.results("decisions/?zone=product"))) == ([], 1)
    assert admin.post("zones/", {"key": "web", "name": "Web", "parent": "lab"}).status_code == 201
    assert corp.api("lab-admin").results("decisions/") == admin.results("zones/web/dictionary/") == []


def test_the_root_a_parent_and_a_home_cannot_be_deleted(corp):
    admin = corp.api("admin")
    assert corp.api("lab-admin").delete("zones/lab/").status_code == 403
    admin.post("aips/", {"key": "own", "name": "Own", "zone": "lab"})
    assert [admin.delete(f"zones/{key}/").status_code for key in ("corp", "product", "lab")] == [409] * 3
    assert corp.zone("lab").grants.exists()


def test_bad_zones_are_refused(corp):
    admin, zone = corp.api("admin"), {"key": "new", "name": "New", "parent": "corp"}
    assert admin.post("zones/", zone | {"key": "web"}).status_code == 409
    for bad in ({"key": "a/b"}, {"key": "k" * 65}, {"name": " "}, {"name": "\x1b[2J"}, {"ask": "never"}):
        assert admin.post("zones/", zone | bad).status_code == 400
    deepest = corp.zone("corp")
    for level in range(MAX_DEPTH - 1):
        deepest = add_zone(SYSTEM, deepest, f"z{level}", "Z")
    assert admin.post("zones/", zone | {"parent": deepest.key}).status_code == 400
    assert admin.patch("zones/product/", {"parent": deepest.parent.key}).status_code == 400
    assert admin.patch("zones/lab/", {"parent": deepest.parent.key}).status_code == 200
