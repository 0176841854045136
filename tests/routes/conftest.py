import pytest

from tests.routes.scene import Scene
from tests.routes.visitor import Visitor, undone


@pytest.fixture(scope="module")
def visitor(django_db_setup, django_db_blocker):
    """Its scene is built once, in a transaction that is rolled back after the module's last test."""
    with django_db_blocker.unblock(), undone():
        yield Visitor(Scene())
