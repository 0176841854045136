import pytest
from django.db import transaction

from tests.routes.scene import Scene


@pytest.fixture(scope="module")
def scene(django_db_setup, django_db_blocker):
    """Built once, in a transaction that is rolled back after the module's last test."""
    with django_db_blocker.unblock(), transaction.atomic():
        yield Scene()
        transaction.set_rollback(True)
