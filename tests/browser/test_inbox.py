import re

from playwright.sync_api import expect


def test_a_hold_arrives_in_the_open_inbox_and_an_allow_releases_it(demo):
    page, decide = demo.open("/inbox/", "reviewer"), demo.agent("payments")
    assert decide("curl https://bank.example.net", id="call")["verdict"] == "hold"
    hold = page.locator("#holds .ask-group", has_text="bank.example.net")
    expect(hold).to_contain_text(re.compile(r"1 h \d+ min left"))
    hold.get_by_role("button", name="Allow").click()
    expect(hold.get_by_role("status")).to_have_text("Allowed")
    assert decide("curl https://bank.example.net", id="call")["verdict"] == "allow"


def test_groups_are_answered_and_corrected_by_keyboard(demo):
    def answers(start):
        answered = demo.rows("decisions/?answered=true&limit=500")
        return [row["answer"]["verdict"] for row in answered if row["input"].get("command", "").startswith(start)]

    page = demo.open("/inbox/", "reviewer")
    first, second = (page.locator(".ask-group", has_text=text) for text in ("gh pr create", "status.example.net"))
    for key in "jjab":  # past the hold, then one answer after the other without waiting
        page.keyboard.press(key)
    expect(first.get_by_role("status")).to_have_text("Allowed")
    expect(second.get_by_role("status")).to_have_text("Blocked")
    assert answers("gh pr create") == ["allow"] * 26
    assert answers("curl -s https://status").count("block") == 13

    for key in "ka":
        page.keyboard.press(key)
    expect(second.get_by_role("status")).to_have_text("Allowed")
    assert answers("curl -s https://status") == ["allow"] * 17


def test_one_call_of_a_group_is_answered_alone(demo):
    page = demo.open("/inbox/", "reviewer")
    group = page.locator(".ask-group", has_text="gh pr create")
    for key in "jjo":
        page.keyboard.press(key)
    group.get_by_role("row").first.get_by_role("button", name="Block").click()
    expect(group.get_by_role("button", name="Allow 20")).to_be_visible()
