import io
import json

import pytest
from django.core.management import call_command

from tests.world import Api

ENTRY = {"table": "good-hosts", "value": "a.example.org"}


def pages(api, path):
    while path:
        page = api.get(path).json()
        yield page["results"]
        path = page["next"]


def test_pages_are_newest_first_through_ties_and_arrivals(clock, corp):
    newest = corp.record("ls").pk
    corp.record("ls", times=6, at="2026-01-01T00:00:00.000001Z")
    seen = []
    for page in pages(corp.api("viewer"), "decisions/?limit=2&zone=web"):
        seen += [int(decision["id"]) for decision in page]
        corp.record("ls")
    assert seen == [newest, *range(newest + 6, newest, -1)]


@pytest.mark.parametrize("path", ["zones/", "zones/corp/dictionary/", "audit/"])
def test_pages_add_up_to_the_list(corp, path):
    api = corp.api("viewer")
    assert [row for page in pages(api, f"{path}?limit=3") for row in page] == api.results(path)


def test_a_page_holds_at_most_500(corp):
    corp.record("ls", times=501)
    assert [len(page) for page in pages(corp.api("viewer"), "decisions/?limit=9999")] == [500, 1]


@pytest.mark.parametrize(
    "query", ["limit=0", "limit=-1", "limit=ten", "cursor=x", "cursor=1_x", "cursor=%00", f"cursor={'9' * 30}_1x"]
)
def test_a_bad_limit_or_cursor_is_refused(corp, query):
    api = corp.api("viewer")
    for path in ("decisions/", "zones/", "tables/", "proposals/"):
        assert api.get(f"{path}?{query}").json()["code"] == "bad_input"


def test_every_error_has_one_shape(corp, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 2**20
    api, path = corp.api("web-editor"), "zones/web/dictionary/"
    api.post(path, ENTRY)
    errors = {
        (400, "bad_input"): api.post(path, {}),
        (401, "unauthorized"): Api("olu_unknown").get(path),
        (403, "forbidden"): api.patch("zones/web/", {"name": "New"}),
        (404, "not_found"): api.get("no/such/route/"),
        (405, "method_not_allowed"): api.put(path),
        (409, "conflict"): api.post(path, ENTRY),
        (413, "too_large"): api.post(path, ENTRY | {"value": "x" * 2**20}),
    }
    for (status, code), response in errors.items():
        assert (response.status_code, response.json()) == (status, {"code": code, "detail": response.json()["detail"]})


@pytest.mark.parametrize(
    "body",
    [
        *(b"", b"{", b"[]", b"null", b"\xff", pytest.param(b"[" * 100_000, id="deep")),
        rb'{"table": "good-hosts", "value": "\ud800", "revision": 1, "policies": [{"\ud800": 1}]}',
        rb'{"table": "\u0000", "value": [], "revision": NaN, "policies": 1}',
    ],
)
def test_a_malformed_body_is_a_400(corp, body):
    api = corp.api("editor")
    for method, path in (("POST", "zones/web/dictionary/"), ("PUT", "aips/hosts/draft/")):
        assert api.generic(method, path, body, "application/json").status_code == 400


def test_json_is_read_whatever_curl_calls_it(corp):
    form = "application/x-www-form-urlencoded"
    assert corp.api("editor").generic("POST", "zones/web/dictionary/", json.dumps(ENTRY), form).status_code == 201


def test_the_openapi_document_is_valid_and_marks_proposals_as_beta(db):
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=io.StringIO())
    paths = json.loads(Api().get("schema/").content)["paths"]
    beta = {path for path, item in paths.items() if all(operation.get("x-beta") for operation in item.values())}
    assert beta >= {path for path in paths if "/proposals/" in path} != set()
    assert "/api/v1/decisions/" in paths.keys() - beta
