import gzip
import json
from functools import cache

from policies.engine.reading import read_action
from tests.recorded import recorded

CWD = "/home/dev/shop"
HISTORIES = ("team-history", "mixed-history")


def shell(command, cwd=CWD):
    return read_action("Bash", {"command": command}, cwd)


def touches(action):
    """Each effect but `run` as one line, such as `network h.test:80`."""
    lines = set()
    for effect in action.effects:
        if effect["verb"] == "?":
            lines.add("unreadable")
        elif effect["verb"] != "run":
            target = effect.get("path") or effect.get("host") or effect.get("package") or ""
            lines.add(f"{effect['verb']} {target}{':' + str(effect['port']) if 'port' in effect else ''}".strip())
    return lines


def operations(action):
    return {effect["operation"] for effect in action.effects if effect["verb"] == "run" and "operation" in effect}


def is_stable(action):
    return read_action(action.tool, json.loads(json.dumps(action.input)), action.cwd) == action


@cache
def history(name):
    with gzip.open(recorded(f"{name}.jsonl.gz")) as lines:
        return [read_action(record["tool"], record["input"], record["cwd"]) for record in map(json.loads, lines)]
