from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.fixture
def meanwhile():
    """Starts a function in a thread, and gives its future."""
    with ThreadPoolExecutor(16) as pool:
        yield pool.submit
