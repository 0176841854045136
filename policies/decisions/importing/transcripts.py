"""Finds the tool calls in the transcripts that Claude Code and Codex keep, as action records."""

import json
import posixpath
from collections.abc import Iterator
from typing import Any

Event = dict[str, Any]
Found = tuple[int, dict[str, Any]]

REFUSAL = "The user doesn't want to proceed"
CODEX_CALLS = ("function_call", "custom_tool_call", "local_shell_call")


class Transcript:
    """Takes one file's events in order. Events of a kind that holds no call are passed over."""

    def __init__(self) -> None:
        self._awaiting_result: dict[str, Found] = {}
        self._codex: dict[str, Any] = {}

    def read(self, line: int, event: Event) -> Iterator[Found]:
        if event["type"] in ("session_meta", "turn_context"):
            context = _mapping(event.get("payload"))
            self._codex["cwd"] = context.get("cwd") or self._codex.get("cwd")
            self._codex.setdefault("session", context.get("id"))
        elif event["type"] == "response_item":
            if (item := _mapping(event.get("payload"))).get("type") in CODEX_CALLS:
                yield line, self._codex_call(event, item)
        elif event["type"] in CODEX_CALLS:
            yield line, self._codex_call(event, event)
        else:
            yield from self._claude_code(line, event)

    def finish(self) -> Iterator[Found]:
        yield from self._awaiting_result.values()

    def _claude_code(self, line: int, event: Event) -> Iterator[Found]:
        """A call waits for its result, which tells whether the user refused it."""
        # A subagent's messages are wrapped in the progress events of its parent.
        inner = _mapping(_mapping(event.get("data")).get("message")) if event["type"] == "progress" else event
        content = _mapping(inner.get("message")).get("content")
        for block in map(_mapping, content if isinstance(content, list) else ()):
            if block.get("type") == "tool_use":
                record = {
                    "id": block.get("id"),
                    "at": inner.get("timestamp") or event.get("timestamp"),
                    "agent": "claude-code",
                    "session": event.get("sessionId"),
                    "tool": block.get("name"),
                    "input": block.get("input"),
                    "cwd": event.get("cwd"),
                }
                self._awaiting_result[str(block.get("id") or (line, len(self._awaiting_result)))] = line, record
            elif found := self._awaiting_result.pop(str(block.get("tool_use_id")), None):
                result = block.get("content")
                text = _mapping(result[0]).get("text") if isinstance(result, list) and result else result
                yield (
                    found[0],
                    found[1] | {"refused_by_user": bool(block.get("is_error")) and str(text).startswith(REFUSAL)},
                )

    def _codex_call(self, event: Event, item: Event) -> dict[str, Any]:
        """In the shape that Codex gives its hooks."""
        tool, cwd = item.get("name"), self._codex.get("cwd")
        if item["type"] == "custom_tool_call":
            given = {"command" if tool == "apply_patch" else "input": item.get("input")}
        elif item["type"] == "local_shell_call":
            tool, given = "shell", _mapping(item.get("action"))
        else:
            given = _arguments(item.get("arguments"))
        if tool in ("exec_command", "shell_command", "shell"):
            if isinstance(folder := given.get("workdir") or given.get("working_directory"), str):
                cwd = folder if ":" in folder[:2] else posixpath.join(str(cwd or ""), folder)
            command = given.get("cmd", given.get("command"))
            tool, given = "shell" if isinstance(command, list) else "Bash", {"command": command}
        elif str(namespace := item.get("namespace")).startswith("mcp__"):
            tool = f"{str(namespace).rstrip('_')}__{tool}"
        return {
            "id": item.get("call_id"),
            "at": event.get("timestamp"),
            "agent": "codex",
            "session": self._codex.get("session"),
            "tool": tool,
            "input": given,
            "cwd": cwd,
        }


def _mapping(value: object) -> Event:
    return value if isinstance(value, dict) else {}


def _arguments(text: object) -> Event:
    """Arguments that a model garbled give an empty input, which reads as unreadable."""
    try:
        return _mapping(json.loads(text) if isinstance(text, str) else text)
    except (ValueError, RecursionError):
        return {}
