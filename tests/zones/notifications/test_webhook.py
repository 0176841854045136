import logging
from io import StringIO

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command

from openlatch.management.base import Command
from tests.zones.notifications.support import propose
from zones.notifications.models import Delivery, Webhook
from zones.tasks import deliver_due


@pytest.fixture
def openlatch(corp, monkeypatch):
    monkeypatch.setattr(Command, "prepare_database", lambda self: None)

    def run(*arguments, stdin=""):
        monkeypatch.setattr("sys.stdin", StringIO(stdin))
        call_command(*arguments, stdout=(printed := StringIO()))
        return printed.getvalue().strip()

    return run


def test_the_operator_sets_shows_tests_and_clears_it(openlatch, corp, chat):
    openlatch("webhook", "set", stdin=f" {chat.url}\r\n")
    assert openlatch("webhook", "show") == chat.url
    openlatch("webhook", "test")
    assert chat.requests == [{"text": "OpenLatch can post here."}]
    propose(corp, "block")
    openlatch("webhook", "clear")
    deliver_due()
    assert len(chat.requests) == 1
    with pytest.raises(CommandError, match="There is no webhook"):
        openlatch("webhook", "show")
    audited = corp.api("admin").results("audit/?action=webhook")
    assert [entry["action"] for entry in audited] == ["webhook.clear", "webhook.set"]


@pytest.mark.parametrize(
    "url",
    [
        *("", "chat.example.com/hook", "file:///hook", "https://", "https://chat.example.com/a b", "http://[/"),
        *("https://me:pw@chat.example.com/", "https://chat.example.com:port/", "https://chat.example.com/é"),
    ],
)
def test_a_bad_url_is_refused_and_the_old_one_stays(openlatch, chat, url):
    openlatch("webhook", "set", chat.url)
    with pytest.raises(CommandError, match="http or https URL"):
        openlatch("webhook", "set", url)
    assert openlatch("webhook", "show") == chat.url


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_no_redirect_is_followed(openlatch, chat, status):
    chat.status = status
    openlatch("webhook", "set", chat.url)
    with pytest.raises(CommandError, match=f"HTTP {status}"):
        openlatch("webhook", "test")
    assert len(chat.requests) == 1


def test_the_url_is_nowhere_but_in_its_own_row(openlatch, corp, chat, caplog):
    caplog.set_level(logging.DEBUG)
    chat.status = 404
    said = openlatch("webhook", "set", chat.url)
    propose(corp, "block")
    deliver_due()
    assert Delivery.objects.get().error == "HTTP 404"
    assert "HTTP 404" in caplog.text

    admin = corp.api("admin")
    shown = [admin.get(path).content.decode() for path in ("organization/", "audit/", "notifications/")]
    assert not [text for text in (said, caplog.text, openlatch("export"), *shown) if chat.secret in text]
    assert [model for model in apps.get_models() if chat.secret in str([*model._base_manager.values()])] == [Webhook]
