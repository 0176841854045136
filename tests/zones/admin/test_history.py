from zones.members import set_password, set_role
from zones.models import AuditEntry
from zones.writing import SYSTEM
from zones.zones import change_zone


def latest_page():
    return f"/admin/zones/auditentry/{AuditEntry.objects.latest('pk').pk}/change/"


def test_a_rows_history_lists_its_writes_and_cannot_be_reverted(org, root):
    web = org.zone("web")
    change_zone(org.user("admin"), web, name="Site")
    assert "name: Web → Site admin@example.com" in root.read(f"/admin/zones/zone/{web.pk}/history/")
    assert "Zone Changed Field Before After Name Web Site" in root.read(latest_page())
    assert root.post(latest_page()).status_code == 403
    assert root.post(f"/admin/zones/zone/{web.pk}/history/{web.history.earliest().pk}/", follow=True).status_code == 404
    assert org.zone("web").name == "Site"


def test_a_removed_row_keeps_its_values(org, root):
    set_role(SYSTEM, org.zone("web"), "web-editor@example.com", None)
    page = root.read(latest_page())
    assert "Role Removed" in page
    assert "Permission Editor" in page


def test_the_rows_of_policies_are_there_too(org, root):
    org.set_mode("repos", "product", "enforce")
    assert "Mode monitor enforce" in root.read(latest_page())


def test_every_kind_of_write_has_a_page_with_no_password_in_it(org, root):
    set_password(org.user("viewer"), "a long password")
    org.answer(org.record("curl https://new.example.org"), "allow")
    org.revise("hosts")
    for pk in dict(AuditEntry.objects.values_list("action", "pk")).values():
        assert org.user("viewer").password not in root.read(f"/admin/zones/auditentry/{pk}/change/")
