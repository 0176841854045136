from datetime import timedelta

import pytest

from zones.models import AuditEntry

CURL = "curl https://files.example.org"


@pytest.fixture
def editor(clock, corp):
    corp.record(CURL)
    clock.shift(timedelta(days=14, seconds=1))
    for zone in ("web", "lab"):
        for command in (CURL, f"{CURL} https://other.example.org", "curl https://docs.example.com", "git reset --hard"):
            corp.record(command, zone)
    return corp.api("editor")


def changes(api, path):
    written = AuditEntry.objects.count()
    page = api.get(path).json()
    assert (page["changed"], AuditEntry.objects.count()) == (len(page["results"]), written)
    return sorted((row["zone"], row["before"], row["after"]) for row in page["results"])


@pytest.mark.parametrize(
    ("zone", "query", "expected"),
    [
        ("product", "table=good-hosts&value=Files.Example.org", [("web", "ask", "allow")]),
        ("lab", "table=good-hosts&value=*.example.org", []),
        ("lab", "table=good-hosts&value=*.example.org&glob=true", [("lab", "ask", "allow")] * 2),
        ("web", "table=bad-hosts&value=files.example.org", [("web", "ask", "block")] * 2),
        ("web", "table=good-hosts&value=docs.example.com&remove=true", []),
        ("corp", "table=good-hosts&value=docs.example.com&remove=1", [(z, "allow", "ask") for z in ("lab", "web")]),
    ],
)
def test_a_value(editor, zone, query, expected):
    assert changes(editor, f"zones/{zone}/dictionary/what-if/?{query}") == expected


@pytest.mark.parametrize(
    ("zone", "aip", "mode", "expected"),
    [
        ("product", "repos", "enforce", [("web", "allow", "block")]),
        ("product", "repos", "off", [("web", "block", "allow")]),
        ("corp", "repos", "monitor", [("lab", "allow", "block")]),
        ("corp", "hosts", "monitor", [("lab", "ask", "allow")] * 2 + [("web", "ask", "allow")] * 2),
        ("web", "hosts", "off", []),
    ],
)
def test_a_mode(editor, zone, aip, mode, expected):
    assert changes(editor, f"zones/{zone}/attachments/{aip}/what-if/?mode={mode}") == expected


def test_a_draft_is_counted_in_full_on_every_page(editor):
    assert changes(editor, "aips/hosts/draft/what-if/") == []
    draft = editor.get("aips/hosts/draft/").json()
    draft["policies"][0]["verdict"] = "block"
    editor.put("aips/hosts/draft/", draft)
    assert changes(editor, "aips/hosts/draft/what-if/") == [("lab", "ask", "block")] * 2 + [("web", "ask", "block")] * 2
    last = editor.get(editor.get("aips/hosts/draft/what-if/?limit=3").json()["next"]).json()
    assert (len(last["results"]), last["changed"]) == (1, 4)
