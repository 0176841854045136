import pytest

from tests.policies.decisions.live.support import Caller


@pytest.fixture
def web(corp):
    """An agent whose zone prompts."""
    return Caller(corp.agent_token("web"))


@pytest.fixture
def billing(corp):
    """An agent whose zone holds."""
    return Caller(corp.agent_token("billing"))
