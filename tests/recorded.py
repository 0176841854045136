"""Real agents' history and payloads are not part of the project. OPENLATCH_RECORDED names a folder that has some."""

import os
from pathlib import Path

import pytest


def recorded(name):
    """The file of that name anywhere in the folder. Without it, the test is skipped."""
    folder = os.environ.get("OPENLATCH_RECORDED")
    if not (path := folder and next(Path(folder).rglob(name), None)):
        pytest.skip(f"OPENLATCH_RECORDED holds no {name}")
    return path
