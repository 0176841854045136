"""Each agent's side of a hook: what it sends, which replies it obeys, and where it keeps its settings."""

from typing import Any

Json = dict[str, Any]

MAX_SESSION_LENGTH = 200


class BadPayload(Exception):
    pass


class Adapter:
    name: str
    title: str
    event = "PreToolUse"
    can_prompt = False
    folder_variable: str  # the environment variable that moves its settings
    default_folder: str
    settings_name: str
    settings_take_comments = False
    after_install = ""

    def call(self, payload: object) -> Json | None:
        """The action record in a hook's payload, or None for an event that comes at another time."""
        if not isinstance(payload, dict):
            raise BadPayload("the payload is not a JSON object.")
        event = payload.get("hook_event_name")
        is_name = isinstance(event, str) and event.isascii() and event.isalpha()  # a garbled one excuses nothing
        if is_name and str(event).lower() not in ("pretooluse", "beforetool"):
            return None
        tool, arguments, cwd = payload.get("tool_name"), payload.get("tool_input"), payload.get("cwd") or ""
        if not isinstance(tool, str) or not tool.strip():
            raise BadPayload("the payload has no tool_name.")
        if not isinstance(arguments, dict):
            raise BadPayload("the payload's tool_input is not a JSON object.")
        if not isinstance(cwd, str):
            raise BadPayload("the payload's cwd is not text.")
        session = "".join(filter(str.isprintable, str(payload.get("session_id") or "")[:MAX_SESSION_LENGTH]))
        return {"tool": tool.strip(), "input": arguments, "cwd": cwd, "session": session.strip()}

    def reply(self, verdict: str, reason: str, released: bool = False) -> Json:
        """An Allow is no objection: only a reviewer's release may skip the agent's own prompt."""
        if verdict == "allow":
            return self.permission("allow", reason) if released else {}
        return self.permission("ask" if verdict == "ask" and self.can_prompt else "deny", reason)

    def failure(self, cause: object) -> Json:
        return self.permission("deny", f"OpenLatch blocks this call because it could not judge it: {cause}")

    def permission(self, decision: str, reason: str) -> Json:
        output = {"hookEventName": self.event, "permissionDecision": decision, "permissionDecisionReason": reason}
        return {"hookSpecificOutput": output}

    def hook(self, command: str, seconds: int) -> Json:
        return {"type": "command", "command": command, "timeout": seconds}

    def hooks_are_off(self, settings: Json) -> bool:
        return False


class ClaudeCode(Adapter):
    name, title = "claude-code", "Claude Code"
    can_prompt = True
    folder_variable, default_folder, settings_name = "CLAUDE_CONFIG_DIR", "~/.claude", "settings.json"

    def hook(self, command: str, seconds: int) -> Json:
        return super().hook(command, seconds) | {"onFailure": "block"}

    def hooks_are_off(self, settings: Json) -> bool:
        return settings.get("disableAllHooks") is True


class Codex(Adapter):
    """It takes `ask` for a failed hook, and runs the call."""

    name, title = "codex", "Codex"
    folder_variable, default_folder, settings_name = "CODEX_HOME", "~/.codex", "hooks.json"
    after_install = "Codex skips this hook, silently, until you trust it in Codex's own hook review screen."


class GeminiCli(Adapter):
    """An `ask` hangs it when it runs headless."""

    name, title = "gemini-cli", "Gemini CLI"
    event = "BeforeTool"
    folder_variable, default_folder, settings_name = "GEMINI_CLI_HOME", "~", ".gemini/settings.json"
    settings_take_comments = True

    def call(self, payload: Any) -> Json | None:
        call = super().call(payload)
        if call and isinstance(context := payload.get("mcp_context"), dict):
            server, tool = context.get("server_name"), context.get("tool_name")
            # Its own name for the tool is ambiguous where the server's name has an underscore.
            if server and tool and call["tool"].split("_")[:2] != ["mcp", server]:
                call["tool"] = f"mcp__{server}__{tool}"
        return call

    def permission(self, decision: str, reason: str) -> Json:
        return {"decision": decision, "reason": reason}

    def hook(self, command: str, seconds: int) -> Json:
        return super().hook(command, seconds * 1000)

    def hooks_are_off(self, settings: Json) -> bool:
        options = settings.get("hooksConfig")
        return isinstance(options, dict) and options.get("enabled") is False


ADAPTERS = {adapter.name: adapter for adapter in (ClaudeCode(), Codex(), GeminiCli())}
