from datetime import timedelta

from tests.world import Api
from zones.agents import issue_enrolment_token
from zones.models import AuditEntry, Token
from zones.tokens import LINK_LIFETIME, find_token, issue_sign_in_link, redeem_sign_in_link
from zones.writing import SYSTEM


def link(corp, name):
    return issue_sign_in_link(SYSTEM, corp.user(name)).split("/")[2]


def test_the_last_admin_cannot_leave_until_there_is_another(corp):
    api, admin = corp.api("admin"), corp.user("admin")
    role = f"zones/corp/roles/{corp.zone('corp').grants.get(user=admin).pk}/"
    assert api.delete(role).status_code == 409
    assert api.post("zones/corp/roles/", {"email": admin.email, "role": "editor"}).status_code == 409
    assert api.patch(f"members/{admin.pk}/", {"active": False}).status_code == 409
    assert api.post("zones/corp/roles/", {"email": "Second@Example.com", "role": "admin"}).status_code == 201
    assert api.delete(role).status_code == 204
    assert (api.results("zones/"), len(corp.api("second").results("zones/"))) == ([], 5)


def test_a_unit_admin_acts_only_on_accounts_wholly_within_the_unit(corp):
    api = corp.api("lab-admin")
    for name, status in {"newcomer": 201, "editor": 403}.items():
        assert api.post("zones/lab/roles/", {"email": f"{name}@example.com", "role": "viewer"}).status_code == 201
        assert api.post(f"members/{corp.user(name).pk}/link/").status_code == status
    assert api.patch(f"members/{corp.user('editor').pk}/", {"active": False}).status_code == 403


def test_a_token_lasts_until_it_is_revoked_or_its_member_is_switched_off(clock, corp):
    viewer, editor = corp.api("viewer"), corp.api("editor")
    clock.shift(timedelta(days=3650))
    [own] = viewer.results("tokens/")
    assert viewer.delete(f"tokens/{own['id']}/").status_code == 204
    assert editor.get("zones/").status_code == 200
    corp.api("admin").patch(f"members/{corp.user('editor').pk}/", {"active": False})
    assert viewer.get("zones/").status_code == editor.get("zones/").status_code == 401


def test_no_secret_is_stored(corp):
    secrets = [corp.agent_token(), link(corp, "viewer"), corp.api("viewer").post("tokens/").json()["token"]]
    kept = str([list(model.objects.values()) for model in (Token, AuditEntry)])
    assert all(find_token(secret) and secret[4:] not in kept for secret in secrets)


def test_a_link_is_replaced_expires_and_is_no_api_token(clock, corp):
    first, second, other = link(corp, "viewer"), link(corp, "viewer"), link(corp, "editor")
    assert Api(second).get("zones/").status_code == 401
    assert redeem_sign_in_link(first) is redeem_sign_in_link(corp.api("viewer").post("tokens/").json()["token"]) is None
    clock.shift(LINK_LIFETIME - timedelta(seconds=1))
    assert redeem_sign_in_link(second) == corp.user("viewer")
    clock.shift(1)
    assert redeem_sign_in_link(other) is None


def test_an_enrolment_token_expires_and_never_gives_away_a_name(clock, corp):
    machine = Api(issue_enrolment_token(SYSTEM, corp.zone("web"), days=1))
    assert len({machine.post("enrol/", {"name": "laptop"}).json()["token"] for _ in range(2)}) == 2
    assert corp.zone("web").agents.count() == 2
    clock.shift(timedelta(days=1))
    assert machine.post("enrol/", {"name": "late"}).status_code == 401


def test_a_revoked_agent_comes_back_with_its_new_token_alone(corp):
    old = corp.agent_token()
    corp.api("admin").post(f"agents/{corp.organization.agents.get().pk}/revoke/")
    new = corp.agent_token()
    assert [Api(token).get("bundle/").status_code for token in (old, new)] == [401, 200]
