"""docs/api.md against the API."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.routes.access import IN
from tests.routes.visitor import LINES
from tests.world import Api
from zones.tokens import issue_user_token
from zones.writing import SYSTEM

PAGE = (Path(__file__).parents[2] / "docs/api.md").read_text()
ROLES = {
    route: role
    for routes, role in re.findall(r"^\| (`[A-Z]+ .*?) \| (.*?) \|", PAGE, flags=re.MULTILINE)
    for route in re.findall("`(.*?)`", routes)
}
LOWEST_CALLER = {"any": "viewer", "enrolment": "enrolling"}
# Anyone may call these, and gets only the rows that are theirs to see.
SCOPED_BY_ROW = {"GET members/", "DELETE tokens/{id}/", "POST notifications/{id}/read/"}


def test_the_page_lists_the_routes_of_the_openapi_document(db):
    paths = json.loads(Api().get("schema/").content)["paths"]
    assert ROLES.keys() == {f"{verb.upper()} {path.removeprefix('/api/v1/')}" for path in paths for verb in paths[path]}


def test_each_route_takes_the_role_that_the_page_says():
    def lowest_caller(route):
        shape = re.sub(r"\{\w+\}", "[^/]+", route).replace(" ", " /api/v1/") + r"(\?.*)?"
        line = next(line for line in LINES if re.fullmatch(shape, f"{line.method} {line.path}"))
        return next(caller for caller, expected in line.access.items() if expected == IN)

    said = {route: "root" if "root" in role else LOWEST_CALLER.get(role, role) for route, role in ROLES.items()}
    assert {route for route in ROLES if lowest_caller(route) != said[route]} == SCOPED_BY_ROW


@pytest.mark.django_db(transaction=True)
def test_the_example_runs(corp, live_server, program):
    corp.record("curl https://files.example.org/a", times=3)
    corp.record("curl https://other.example.org")
    environment = {"PATH": os.environ["PATH"], "URL": live_server.url}
    environment["TOKEN"] = issue_user_token(SYSTEM, corp.user("editor"))
    program("curl")
    program("jq")
    script = re.search(r"```sh\n(.*?)```", PAGE, re.DOTALL)[1]
    printed = subprocess.check_output(["bash", "-euo", "pipefail", "-c", script], env=environment, text=True)
    *impact, status, undone_by = printed.splitlines()
    assert [line.endswith(": ask -> allow") for line in impact] == [True] * 3
    assert (status, undone_by) == ("accepted", "editor@example.com")
