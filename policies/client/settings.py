"""An agent's settings file, in which the client changes its own hook and nothing else."""

import codecs
import json
import os
import re
import stat
from pathlib import Path
from typing import Any, NoReturn

from policies.client.adapters import Adapter, Json
from policies.client.errors import ClientError
from policies.client.json_text import with_member, without_comments
from policies.client.state import replace_file


class Settings:
    def __init__(self, adapter: Adapter) -> None:
        """Refuses a file that the agent itself could not read."""
        self.adapter = adapter
        folder = os.environ.get(adapter.folder_variable) or adapter.default_folder
        self.path = Path(folder, adapter.settings_name).expanduser().absolute()
        content = self.path.read_bytes() if self.path.exists() else b""
        self._mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        try:
            self._text = content.decode("utf-8-sig") if content.removeprefix(self._mark).strip() else "{}\n"
            self.values = json.loads(without_comments(self._text) if adapter.settings_take_comments else self._text)
        except UnicodeDecodeError:
            self._refuse("it is not UTF-8")
        except (ValueError, RecursionError) as error:
            self._refuse(f"it is not valid JSON: {error}")
        if not isinstance(self.values, dict):
            self._refuse("it does not hold a JSON object")
        self._events = self.values.get("hooks") or {}
        if not isinstance(self._events, dict):
            self._refuse('"hooks" is not an object')
        self._groups = self._events.get(adapter.event) or []
        if not isinstance(self._groups, list):
            self._refuse(f'"hooks.{adapter.event}" is not a list')

    def own_hooks(self) -> list[Json]:
        return [hook for group in self._groups for hook in _hooks_in(group) if _is_own(hook)]

    def with_hook(self, hook: Json | None) -> str:
        """The file's text with this as the client's only hook, or with none."""
        wanted = [{"hooks": [hook]}] if hook else []
        if self.own_hooks() == ([hook] if hook else []) and all(group in self._groups for group in wanted):
            return self._text
        groups = []
        for group in self._groups:
            if not any(map(_is_own, _hooks_in(group))):
                groups.append(group)
            elif others := [other for other in _hooks_in(group) if not _is_own(other)]:
                groups.append(group | {"hooks": others})
        events = self._events | {self.adapter.event: groups + wanted}
        if not groups + wanted:
            del events[self.adapter.event]
        try:
            return with_member(self._text, "hooks", events)
        except ValueError as error:
            self._refuse(str(error))

    def save(self, text: str) -> None:
        if text != self._text:
            target = self.path.resolve()  # a link stays a link
            target.parent.mkdir(parents=True, exist_ok=True)
            mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600
            replace_file(str(target), self._mark + text.encode(errors="backslashreplace"), mode)

    def _refuse(self, problem: str) -> NoReturn:
        raise ClientError(f"{self.path} is left as it is, because {problem}.")


def _hooks_in(group: Any) -> list[Any]:
    return group["hooks"] if isinstance(group, dict) and isinstance(group.get("hooks"), list) else []


def _is_own(hook: Any) -> bool:
    return isinstance(hook, dict) and bool(re.search(r"\bopenlatch-hook'? run --agent ", str(hook.get("command"))))
