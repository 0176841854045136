import pytest

from tests.copies import new_world
from tests.learning.support import Org


@pytest.fixture
def org(clock, db):
    """Like `corp`, with the clock stopped and an admin who works through the API."""
    return new_world("corp", Org)
