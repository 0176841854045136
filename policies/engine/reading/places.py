"""Resolves paths as text, against the folder that an action ran in."""

import re

from policies.engine.effects import REDACTED, UNKNOWN, Effect
from policies.engine.normalize import is_windows_path, normalize
from policies.engine.reading.limits import CUT, MAX_TEXT_LENGTH

HOLE = "\0"  # in a value, stands for a part that cannot be read; no input holds it

_HOME = re.compile(r"(?:/home|/Users|/var/home|[a-z]:/users|/mnt/[a-z]/Users)/[^/]+|/root(?=/|$)|/var/root(?=/|$)")
_TEMP = (
    *("/tmp/", "/var/tmp/", "/var/folders/", "/private/tmp/", "/private/var/tmp/", "/private/var/folders/"),
    *("/dev/shm/", "~/appdata/local/temp/", "c:/windows/temp/", "c:/temp/"),
)


def is_literal(text: str) -> bool:
    return HOLE not in text and REDACTED not in text and CUT not in text


def known(field: str, text: str) -> str:
    """The normalized value, or unknown."""
    try:
        return str(normalize(field, text)) if is_literal(text) else UNKNOWN
    except ValueError:
        return UNKNOWN


class Workspace:
    def __init__(self, cwd: str) -> None:
        self.windows = is_windows_path(cwd)
        self.root = known("path", cwd)
        self.home = home[0] if (home := _HOME.match(self.root)) else "~"
        self._inside = self._shorten(self.root).rstrip("/") + "/"

    def resolve(self, path: str, folder: str) -> str:
        """An absolute path, with the home folder spelt out where it is known. `folder` is one too, or unknown."""
        if len(path) > MAX_TEXT_LENGTH:
            return UNKNOWN
        if self.windows and not is_windows_path(path):
            path = re.sub(r"^/([a-z])(?:/|$)", r"\1:/", path.replace("\\", "/").lower())
        first = path.replace("\\", "/").partition("/")[0]
        if first in ("~", "$HOME", "${HOME}", "~" + self.home.rpartition("/")[2]):
            path = self.home + path[len(first) :]
        elif first.startswith("~") and first[1:2].isalpha():
            return UNKNOWN  # another user's home
        elif not path.startswith("/") and not is_windows_path(path):
            if folder == UNKNOWN or len(folder) > MAX_TEXT_LENGTH:
                return UNKNOWN
            path = f"{folder}/{path}"
        return known("path", path)

    def touch(self, verb: str, path: str, folder: str) -> Effect:
        path = self._shorten(self.resolve(path, folder))
        if path == UNKNOWN:
            location = UNKNOWN
        elif f"{path}/".startswith(self._inside):
            location = "workspace"
        else:
            location = "temp" if f"{path}/".startswith(_TEMP) else "outside"
        return {"verb": verb, "path": path, "location": location}

    def _shorten(self, path: str) -> str:
        return "~" + path[len(self.home) :] if f"{path}/".startswith(self.home + "/") else path
