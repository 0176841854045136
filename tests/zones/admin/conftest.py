import pytest

from tests.learning.conftest import org  # noqa: F401
from tests.pages import Person


@pytest.fixture
def root(org):  # noqa: F811
    return Person(org, "admin")


@pytest.fixture
def unit(org):  # noqa: F811
    """The admin of lab."""
    return Person(org, "lab-admin")
