from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from openlatch.management import base
from openlatch.serving import DEFAULT_PORT
from zones.tokens import issue_sign_in_link
from zones.writing import SYSTEM


class Command(base.Command):
    help = "Print a one-time sign-in link for a member."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", metavar="EMAIL", required=True)

    def handle(self, user: str, **options: Any) -> None:
        address = settings.OPENLATCH_URL or f"http://127.0.0.1:{DEFAULT_PORT}"
        self.say(address + issue_sign_in_link(SYSTEM, self.member(user)))
