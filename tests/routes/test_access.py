"""Every route, as every kind of caller."""

import json
import re
from contextlib import contextmanager
from typing import NamedTuple

import pytest
from django.db import connection, transaction
from django.test import Client
from django.urls import get_resolver, resolve
from django.utils import timezone

from openlatch.first_run import claim_path
from tests.routes.access import IN, MACHINES, SIGN_IN
from tests.routes.expectations import BY_PREFIX
from tests.routes.scene import PEOPLE, marks_hidden_from
from zones.admin.site import site

pytestmark = pytest.mark.django_db

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
WRITE = re.compile(r'(INSERT)[ A-Z]* "?(\w+)|(UPDATE|DELETE FROM) "?(\w+)')
ZONE_OF = {name: zone for name, (_, zone) in PEOPLE.items() if name != "deactivated"} | {"agent": "product"}


class Line(NamedTuple):
    method: str
    path: str
    access: dict
    body: dict

    @property
    def is_api(self):
        return self.path.startswith("/api/")


LINES = [
    Line(request.split(" ")[0], prefix + request.split(" ")[1], access, body[0] if body else {})
    for prefix, table in BY_PREFIX.items()
    for request, access, *body in table
]


class Reply(NamedTuple):
    status: int | str
    text: str
    written: set


@contextmanager
def noting_writes():
    tables = set()

    def note(execute, sql, params, many, context):
        result = execute(sql, params, many, context)
        if (write := WRITE.match(sql)) and (write[1] or context["cursor"].rowcount):
            tables.add(write[2] or write[4])
        return result

    with connection.execute_wrapper(note):
        yield tables


class Visitor:
    """Makes each request on the scene as it was built."""

    def __init__(self, scene):
        self.scene, self.client = scene, Client()
        self.names = scene.names | {"now": timezone.now().isoformat(), "claim": claim_path().split("/")[2]}

    def filled(self, text):
        return re.sub(r"\{(\w+)\}", lambda name: str(self.names[name[1]]), text)

    def route(self, line):
        return resolve(self.filled(line.path).partition("?")[0]).route

    def call(self, line, caller, csrf=True):
        """Someone with no credentials for this door shows those of an admin for the other."""
        by_session, by_token = (caller, caller if caller in MACHINES else "root")
        if line.is_api:
            by_session, by_token = "root", caller
        session, token = self.scene.sessions.get(by_session), self.scene.tokens.get(by_token)
        self.client.cookies.clear()
        self.client.cookies.load({"sessionid": session} if session else {})
        self.client.handler.enforce_csrf_checks = not csrf
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        path, body = self.filled(line.path), self.filled(json.dumps(line.body))
        with transaction.atomic(), noting_writes() as written:
            if line.method == "POST" and not line.is_api:
                response = self.client.post(path, json.loads(body), headers=headers)
            else:
                content = "" if line.method == "GET" else body
                response = self.client.generic(line.method, path, content, "application/json", headers=headers)
            text = response.getvalue().decode()
            transaction.set_rollback(True)
        to_sign_in = response.get("Location", "").startswith(("/sign-in/?", "/admin/login/?"))
        return Reply(SIGN_IN if response.status_code == 401 or to_sign_in else response.status_code, text, written)


@pytest.fixture(scope="module")
def visitor(scene):
    return Visitor(scene)


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern).removeprefix("^")
        yield from routes(pattern.url_patterns, route) if hasattr(pattern, "url_patterns") else [route]


def test_every_route_has_an_expectation(visitor):
    assert set(routes(get_resolver().url_patterns)) == {visitor.route(line) for line in LINES}


def test_every_action_in_the_admin_has_an_expectation():
    offered = {(section.url, name) for section in site._registry.values() for name in section.actions}
    assert offered == {(line.path, line.body["action"]) for line in LINES if "action" in line.body}


@pytest.mark.parametrize("line", LINES, ids=lambda line: f"{line.method} {line.path}")
def test_each_caller_is_let_in_or_refused_and_sees_only_their_zones(visitor, line):
    expected = dict(line.access)
    if not line.is_api:
        expected |= dict.fromkeys(MACHINES, expected["nobody"])
    replies = {caller: visitor.call(line, caller) for caller in expected}

    def outcome(caller):
        status = replies[caller].status
        return IN if expected[caller] == IN and status in range(200, 400) else status

    assert {caller: outcome(caller) for caller in expected} == expected
    for caller, reply in replies.items():
        assert not [mark for mark in marks_hidden_from(ZONE_OF.get(caller)) if mark in reply.text], caller
    writers = {caller for caller, reply in replies.items() if reply.written}
    admitted = {caller for caller in expected if expected[caller] == IN}
    assert writers <= admitted
    if line.method == "GET":
        assert writers <= {"agent"}, "only an agent's last contact is noted on a read"
    elif admitted:
        assert writers, "the line's body changes nothing, so it proves nothing"
    if line.method == "POST" and not line.is_api:
        assert visitor.call(line, "root", csrf=False)[::2] == (403, set())


def test_a_method_with_no_expectation_does_nothing(visitor):
    listed = {(visitor.route(line), line.method) for line in LINES}
    for route, line in {visitor.route(line): line for line in LINES}.items():
        caller = next((caller for caller in ("root", *line.access) if line.access[caller] == IN), "root")
        for method in METHODS:
            if (route, method) not in listed:
                reply = visitor.call(line._replace(method=method), caller)
                # Django's admin and its sign-in form take any method for a GET or a POST.
                assert reply.status == 405 or route.startswith(("admin/", "sign-in/")), (method, route)
                assert not reply.written, (method, route)


@pytest.mark.parametrize("path", ["/audit/export.csv", "/api/v1/audit/?limit=500"])
def test_the_marks_are_there_to_be_seen(visitor, path):
    text = visitor.call(Line("GET", path, {}, {}), "root").text
    assert {mark for mark in marks_hidden_from(None) if mark not in text} == {"-of-twin"}
