import os
import shutil

from filelock import FileLock

from tests.servers import Server


def new_home(tmp_path_factory):
    """A data folder that has the tests' organization. Copying one is much faster than migrating."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    first = shared / "first-home"
    with FileLock(shared / "first-home.lock"):
        if not first.exists():
            Server(base / "unfinished-home").folder.rename(first)
    return shutil.copytree(first, tmp_path_factory.mktemp("home"), dirs_exist_ok=True)
