import shutil
from functools import cache

from tests.servers import Server


def new_home(tmp_path_factory):
    """A data folder that has the tests' organization. Copying one is much faster than migrating."""
    first = _first_home(tmp_path_factory.getbasetemp())
    return shutil.copytree(first, tmp_path_factory.mktemp("home"), dirs_exist_ok=True)


@cache
def _first_home(base):
    return Server(base / "first-home").folder
