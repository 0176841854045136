from playwright.sync_api import expect

from tests.browser.looks import faults

FAILING_CASE = "  tests:\n    - {tool: Bash, input: {command: curl https://wiki.example.net}, expect: allow}\n"


def test_a_draft_is_corrected_fixed_and_ratified(demo):
    page, decide = demo.open("/policies/network/", "editor"), demo.agent("storefront")
    page.get_by_role("link", name="Edit", exact=True).click()
    editor = page.get_by_label("Policies, in YAML")
    text = editor.input_value().replace("  tests:\n", FAILING_CASE, 1)

    editor.fill(text.replace("verb: network", "verbs: network"))
    page.get_by_role("button", name="Save and try").click()
    expect(page.get_by_role("alert")).to_contain_text("Line 4")
    expect(page.locator(".gutter .wrong")).to_have_text("4")
    assert "verbs: network" in editor.input_value()

    editor.fill(text)
    page.get_by_role("button", name="Save and try").click()
    expect(page.locator("#known-hosts")).to_contain_text("1 failing")
    assert faults(page) == []
    page.get_by_role("button", name="Apply to the draft").first.click()
    expect(page.locator("#known-hosts")).to_contain_text("all passing")
    expect(page.get_by_text("of the last 14 days would change")).to_be_visible()
    assert decide("curl https://wiki.example.net")["verdict"] == "ask"

    page.get_by_role("button", name="Ratify as version 2").click()
    expect(page.get_by_text("Version 2 is ratified.")).to_be_visible()
    assert [decide(f"curl https://{host}.example.net")["verdict"] for host in ("wiki", "else")] == ["allow", "ask"]
    page.goto("/policies/network/versions/2/")
    expect(page.locator(".diff")).to_contain_text("wiki.example.net")
