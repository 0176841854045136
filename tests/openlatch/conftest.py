from tests.learning.conftest import configured, org  # noqa: F401
