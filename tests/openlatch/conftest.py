from tests.learning.conftest import org  # noqa: F401
