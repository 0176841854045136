"""The whole hook process, as the agent's settings start it."""

import json
import shlex
import subprocess
import sys
from uuid import uuid4

from tests.benchmarks import reporting, workload
from tests.benchmarks.rounds import interleave, seconds_each
from tests.servers import BIN

CALLS = 20


def hook(installation):
    home = installation.folder / "developer"
    environment = {"HOME": str(home), "OPENLATCH_HOME": str(home / "state")}
    home.mkdir(exist_ok=True)

    def run(command, payload=""):
        subprocess.run(command, input=payload, env=environment, capture_output=True, text=True, check=True)

    with installation:
        token = installation.run("token", "--agent", "developer", "--zone", "z20")
        server = "--server", installation.url, "--token", token
        run([BIN / "openlatch-hook", "install", "--agent", "claude-code", *server])
        settings = json.loads((home / ".claude" / "settings.json").read_text())
        command = shlex.split(settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"])
        bare = seconds_each(run, [[sys.executable, "-c", "pass"]] * CALLS)
        for name, shell in (("a shell command", True), ("a file tool", False)):
            calls = [call for call in workload.calls(200) if (call["tool"] == "Bash") == shell][:CALLS]
            hooked = seconds_each(lambda call: run(command, _payload(call)), calls)
            reporting.time_taken(f"Hook on {name}, beside `python -c pass`", interleave(hooked, bare, 7), at_most=5)


def _payload(call):
    event = {"hook_event_name": "PreToolUse", "session_id": "s", "tool_use_id": uuid4().hex, "cwd": call["cwd"]}
    return json.dumps(event | {"tool_name": call["tool"], "tool_input": call["input"]})
