import re
from html.parser import HTMLParser

from learning.models import Proposal
from tests.learning.support import ADD, CURL, KEEP, SKIP, ok
from tests.pages import Person

OWN_AFFAIRS = ("/account/", "/notifications/", "/sign-out/")


class Controls(HTMLParser):
    """A page's links, and where its buttons lead, apart from those that filter a list."""

    def __init__(self, path, html):
        super().__init__()
        self.links, self.posts, self._path, self._form = set(), set(), path, {}
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        if tag == "form":
            self._form = attributes
        elif tag == "button" and {"method", "action"} & set(self._form):
            self.posts.add(self._form.get("action", self._path))
        elif tag == "a" and attributes["href"].startswith("/"):
            self.links.add(attributes["href"].partition("#")[0])


def wander(person):
    """Follows every link, each of which must open. Returns where the buttons on the way would post."""
    seen, waiting, posts = set(), ["/"], set()
    while waiting:
        path = waiting.pop()
        shape = re.sub(r"/decisions/\d+|(?<==)[^&]*", "", path)
        if shape in seen or path.startswith("/api/"):
            continue
        seen.add(shape)
        response = person.get(path)
        assert response.status_code == 200, path
        if not response.streaming:
            controls = Controls(path, response.text)
            waiting += sorted(controls.links)
            posts |= controls.posts
    return {path for path in posts if not path.startswith(OWN_AFFAIRS)}


def test_nobody_is_shown_a_link_or_button_that_their_role_refuses(org):
    org.set(max_open_examples=1)
    for kind in (SKIP, KEEP):
        org.give_evidence(kind)
        for proposal in org.run():
            ok(org.act("accept", proposal))
    org.add_entry("corp", "good-hosts", "wiki.example.org")
    org.record("curl https://lab.example.org", "lab", answer="allow", times=3)
    org.record("curl https://web.example.org", "web", answer="allow", times=3)
    assert org.run(ADD)
    org.live(CURL, "billing")
    org.record("curl https://unanswered.example.org", "web")

    assert wander(Person(org, "viewer")) == set()
    assert wander(Person(org, "reviewer")) == {"/inbox/answer/"}
    in_web = {str(pk) for pk in Proposal.objects.open().filter(zone=org.zone("web")).values_list("pk", flat=True)}
    posts = wander(Person(org, "web-editor"))
    assert {path.split("/")[2] for path in posts if path.endswith("/accept/")} == in_web != set()
    elsewhere = {path for path in posts if "/web/" not in path and not path.startswith("/learning/")}
    assert elsewhere == {"/inbox/answer/", "/policies/-/new/"}


def test_times_and_days_are_the_organizations(org):
    decision = org.record(CURL, at="2026-03-17T20:30:00Z")
    org.set(timezone="Asia/Tokyo")
    admin = Person(org, "admin")
    for path in ("/inbox/", "/decisions/", f"/decisions/{decision.pk}/"):
        assert "18 Mar, 05:30" in admin.read(path), path
    for path in ("/audit/", "/dictionaries/", "/admin/", "/admin/zones/token/"):
        assert "18 Mar, 21:00" in admin.read(path), path
    assert "17 Mar, 0; 18 Mar, 1" in admin.get("/").text
    assert "2026-03-18T21:00:00+09:00" in b"".join(admin.get("/audit/export.csv")).decode()
