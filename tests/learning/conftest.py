import pytest
import time_machine
from django.db import transaction

from tests.conftest import START
from tests.learning.support import Org


@pytest.fixture(scope="module")
def configured(django_db_setup, django_db_blocker):
    """Applies organization.yaml once for a module, in a transaction that its tests nest inside."""
    outer = transaction.atomic()
    with django_db_blocker.unblock(), time_machine.travel(START, tick=False):
        outer.__enter__()
        built = Org()
    yield built
    with django_db_blocker.unblock():
        transaction.set_rollback(True)
        outer.__exit__(None, None, None)


@pytest.fixture
def org(configured, clock, db):
    """Like `corp` with the clock stopped, and quicker. A module that uses it cannot use `corp` or commit."""
    return configured.afresh()
