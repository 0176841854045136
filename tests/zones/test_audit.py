import csv
import io

import pytest
from django.apps import apps

from zones.audit.recording import record
from zones.models import AuditEntry, Zone
from zones.writing import SYSTEM


def test_an_entry_says_who_changed_what_and_its_history_row_points_to_it(corp):
    api = corp.api("lab-admin")
    api.patch("zones/lab/", {"name": "Labs"})
    api.patch("zones/lab/", {"name": "Labs"})
    [entry] = api.results("audit/?action=zone")
    assert (entry["actor"], entry["action"], entry["object"]) == ("lab-admin@example.com", "zone.change", "lab")
    assert entry["changes"] == {"name": {"before": "Lab", "after": "Labs"}}
    row = Zone.history.latest()
    assert (row.audit_entry_id, row.history_user, row.prev_record.name) == (entry["id"], corp.user("lab-admin"), "Lab")


def test_every_history_row_points_to_an_entry(corp):
    admin = corp.api("admin")
    corp.agent_token()
    admin.post(f"decisions/{corp.record('ls', answer='allow').pk}/answer/", {"verdict": "block"})
    admin.put("aips/hosts/draft/", {"revision": 1, "policies": []})
    assert admin.post("aips/hosts/draft/ratify/", {"revision": 2}).status_code == 200
    assert admin.delete("aips/repos/").status_code == admin.delete("zones/web/").status_code == 204
    histories = [model for model in apps.get_models() if hasattr(model, "audit_entry")]
    assert len(histories) > 10
    assert [model.__name__ for model in histories if model.objects.filter(audit_entry=None).exists()] == []


def test_a_unit_sees_only_its_own_entries(corp, rival):
    api = corp.api("web-editor")
    assert {entry["zone"] for entry in api.results("audit/")} == {"web"}
    assert api.results("audit/?zone=lab") == api.results("audit/?zone=corp") == []
    assert len(corp.api("viewer").results("audit/?action=organization.add")) == 1


@pytest.mark.parametrize("moment", ["yesterday", "0001-01-01T00:00:00%2B14:00", "9999-12-31T23:59:59-14:00"])
def test_a_time_that_cannot_be_used_is_refused(corp, moment):
    assert corp.api("viewer").get(f"audit/?since={moment}").status_code == 400


def test_the_csv_is_scoped_and_formulas_stay_text(corp, client):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1"]
    for text in [*formulas, 'é, "quoted"\nline']:
        record(SYSTEM, "test.write", corp.zone("web"), text)
    record(SYSTEM, "test.write", corp.zone("lab"), "beside")
    client.force_login(corp.user("web-editor"))
    content = b"".join(client.get("/audit/export.csv?action=test").streaming_content).decode("utf-8-sig")
    cells = [row["object"] for row in csv.DictReader(io.StringIO(content, newline=""))]
    assert cells[::-1] == [*(f"'{text}" for text in formulas), 'é, "quoted"\nline']
    assert AuditEntry.objects.filter(object__in=formulas).count() == len(formulas)
