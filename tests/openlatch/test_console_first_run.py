import pytest
from django.test import Client

from learning.models import Proposal
from openlatch.first_run import claim_path
from tests.world import World, configuration
from zones.models import Organization, User
from zones.roles import Role

FORM = {"name": "New Co", "timezone": "Europe/Berlin", "email": "first@example.com", "password": "a long password"}

pytestmark = pytest.mark.django_db


def test_only_the_link_claims_and_only_once(client):
    assert claim_path() not in client.get("/", follow=True).text
    assert client.post(f"/welcome/{'0' * 32}/", FORM).status_code == 404
    assert "at least 10 characters" in client.post(claim_path(), FORM | {"password": "short"}).text
    assert not Organization.objects.exists()

    assert "Get started" in client.post(claim_path(), FORM | {"starter": "on"}, follow=True).text
    assert Client().post(claim_path(), FORM | {"email": "second@example.com"}).status_code == 404
    admin = User.objects.get()
    assert (admin.access.on_root, admin.organization.key) == (Role.ADMIN, "new-co")
    assert set(admin.organization.aips.values_list("attachments__mode", flat=True)) == {"monitor"}


def test_the_link_is_this_installations_own(client, settings):
    link = claim_path()
    settings.SECRET_KEY = "that of another installation"
    assert client.get(link).status_code == 404


def test_claiming_keeps_what_was_imported_and_sends_no_mail_from_the_request(
    client, monkeypatch, django_capture_on_commit_callbacks
):
    world = World(configuration() | {"members": []})
    world.record("curl https://files.example.org", "corp", answer="allow", times=3)
    world.learn()
    delivered = []
    monkeypatch.setattr("learning.nightly.send_due", delivered.append)
    with django_capture_on_commit_callbacks(execute=True):
        client.post(claim_path(), FORM)
    assert User.objects.get().organization == world.organization
    assert "in New Co" in Proposal.objects.open().get(kind="add_to_dictionary").title
    assert delivered == []
