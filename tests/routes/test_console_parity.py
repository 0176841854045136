"""What pages of the console show, read through the API."""


def test_a_decisions_lookups(corp):
    decision = corp.record("curl https://a.static.example.com https://new.example.org")
    found = corp.api("web-editor").results(f"decisions/{decision.pk}/lookups/")
    assert {(row["table"], row["value"], row["matched"], row["entry"] and row["entry"]["zone"]) for row in found} == {
        ("good-hosts", "a.static.example.com", "*.static.example.com", "corp"),
        ("good-hosts", "new.example.org", None, None),
    }


def test_an_aips_modes_in_the_callers_zones(corp):
    def modes(name):
        rows = corp.api(name).results("aips/repos/attachments/")
        return {row["zone"]: (row["mode"], row["effective_mode"]) for row in rows}

    inherited, off = ("off", "monitor"), ("off", "off")
    assert modes("web-editor") == {"web": inherited}
    assert modes("viewer") == {
        "corp": off,
        "lab": off,
        "product": ("monitor",) * 2,
        "web": inherited,
        "billing": inherited,
    }


def test_searching_a_dictionary(corp):
    def values(path):
        return sorted(entry["value"] for entry in corp.api("viewer").results(path))

    assert values("zones/corp/dictionary/?table=bad-hosts") == ["drop.example.org"]
    assert values("zones/web/dictionary/inherited/?search=DB-") == ["db-live.example.com", "db-test.example.com"]


def test_ones_own_account(corp):
    account = corp.api("web-editor").get("account/").json()
    assert account["email"] == "web-editor@example.com"
    assert [(role["zone"], role["role"]) for role in account["roles"]] == [("web", "editor")]
