import pytest

CURL = "curl https://files.example.org"


def ids(api, query):
    return {int(decision["id"]) for decision in api.results(f"decisions/?{query}")}


def test_a_correction_replaces_the_answer_and_both_stay_in_the_trail(corp):
    path, reviewer, editor = f"decisions/{corp.record('ls').pk}/answer/", corp.api("reviewer"), corp.api("editor")
    assert reviewer.post(path, {"verdict": "ask"}).status_code == 400
    given = reviewer.post(path, {"verdict": "allow"}).json()["answer"]
    assert editor.post(path, {"verdict": "allow"}).json()["answer"] == given
    corrected = editor.post(path, {"verdict": "block"}).json()
    assert (corrected["outcome"], corrected["answer"]["by"]) == ("allow", "editor@example.com")
    assert [(entry["actor"], entry["changes"]["verdict"]) for entry in editor.results("audit/?action=answer")] == [
        ("editor@example.com", {"before": "allow", "after": "block"}),
        ("reviewer@example.com", {"before": None, "after": "allow"}),
    ]


def test_several_are_answered_all_or_none(corp):
    api, own, beside = corp.api("web-editor"), corp.record(CURL).pk, corp.record(CURL, "lab").pk
    assert api.post("answers/", {"verdict": "allow", "decisions": [own, beside]}).status_code == 404
    assert ids(api, "answered=true") == set()
    assert api.post("answers/", {"verdict": "allow", "decisions": [own, str(own)]}).status_code == 204
    assert ids(api, "answered=true") == {own}


def test_filters_combine_and_a_zone_covers_its_subtree(corp):
    asked, answered = corp.record(CURL).pk, corp.record(CURL, "billing", answer="allow").pk
    allowed, beside, api = corp.record("ls").pk, corp.record(CURL, "lab").pk, corp.api("viewer")
    assert ids(api, "zone=product") == {asked, answered, allowed}
    assert ids(api, "outcome=ask&answered=false") == {asked, beside}
    assert (ids(api, "held=true"), ids(api, "held=false&answered=1")) == (set(), {answered})


@pytest.mark.parametrize("query", ["outcome=hold", "answered=maybe", "held=maybe", "agent=%00"])
def test_a_filter_that_is_not_understood_is_refused(corp, query):
    assert corp.api("viewer").get(f"decisions/?{query}").status_code == 400
