"""Writes tool calls that may have a wished effect. Only reading a call tells whether it does."""

import posixpath
import shlex
from collections.abc import Iterator
from typing import Any

from policies.engine.cases import DEFAULT_CWD
from policies.engine.effects import Effect
from policies.engine.generation.values import HOST, PATHS, PROGRAM, STAND_INS, interleave

Call = dict[str, Any]

MAX_WORDS = 12

_PROGRAMS = {
    "network": ("curl", "wget", "ssh"),
    "install": ("pip install", "npm install"),
    "read": ("cat", "head"),
    "write": ("touch", "tee"),
    "delete": ("rm", "rmdir"),
}
_INSTALLERS = {
    "pypi": ("pip install", "uv add"),
    "npm": ("npm install", "pnpm add"),
    "cargo": ("cargo install",),
    "go": ("go install",),
    "gem": ("gem install",),
    "apt": ("apt-get install",),
    "brew": ("brew install",),
    "apk": ("apk add",),
    "rpm": ("dnf install",),
    "conda": ("conda install",),
    "composer": ("composer require",),
    "nuget": ("dotnet add package",),
}
_VERBS_OF_TOOLS = {"read": "read", "write": "write", "fetch": "network", "mcp": "call"}
_VERBS_OF_FIELDS = {"host": "network", "port": "network", "package": "install", "path": "read", "location": "read"}
_SUBCOMMANDS = {"git": {"network": "clone", "delete": "rm"}, "gh": {"run": "sample list"}}
_ADDRESSES = {  # how a program that takes no URL is given a host, and after the bar a port
    **dict.fromkeys(("psql", "pg_dump", "redis-cli"), "-h {}| -p {}"),
    **dict.fromkeys(("mysql", "mariadb", "mysqldump"), "-h {}| -P {}"),
    **dict.fromkeys(("ssh", "ping", "dig"), "{}| -p {}"),
    **dict.fromkeys(("nc", "telnet", "ftp"), "{}| {}"),
    **dict.fromkeys(("scp", "rsync"), "{}:sample .| -P {}"),
}
_REDIRECTS = {"read": "<", "write": ">"}
_UNREAD = '"$TARGET"'


def calls(wish: Effect) -> Iterator[Call]:
    tool = str(wish.get("tool", ""))
    implied = next((verb for field, verb in _VERBS_OF_FIELDS.items() if field in wish), "run")
    verb = str(wish.get("verb") or _VERBS_OF_TOOLS.get(tool) or ("call" if "mcp_server" in wish else implied))
    lines = _shell_lines(wish, implied if verb == "run" or implied in ("network", "install") else verb)
    shell = ({"tool": "Bash", "input": {"command": line}} for line in lines)
    if tool == "shell" or "program" in wish or "command" in wish:
        written: Iterator[Call] = shell
    else:
        written = interleave([shell, _other_tools(wish, verb)] if not tool else [_other_tools(wish, verb)])
    return (call | {"cwd": _cwd(wish)} for call in written)


def unreadable_calls(met: Call) -> Iterator[Call]:
    """Calls like one that meets a condition, with a part that cannot be read."""
    lines = ['eval "$COMMAND"']
    if met["tool"] == "Bash":
        words = met["input"]["command"].split(" ", MAX_WORDS)
        hidden = [[*words[:at], _UNREAD, *words[at + 1 :]] for at in reversed(range(len(words)))]
        lines = [*map(" ".join, hidden[:-1]), *lines, " ".join(hidden[-1]), " ".join([_UNREAD, *words])]
    else:
        yield met | {"input": {}}
    yield from (met | {"tool": "Bash", "input": {"command": line}} for line in lines)
    yield from (met | {"tool": tool, "input": {}} for tool in ("Bash", "Read", "Write"))


def _shell_lines(wish: Effect, verb: str) -> Iterator[str]:
    prefix = "SAMPLE_PASSWORD=stand-in " if wish.get("secret") else ""
    heads = [*_heads(wish, verb)]
    if "command" in wish:
        command = " ".join(map(_quote, str(wish["command"]).split()))
        rest = command.removeprefix(PROGRAM).strip()
        led = [f"{head} {rest}".strip() for head in heads]
        heads = [*led, command] if command.startswith(PROGRAM) else [*heads[:1], command, *led]
    lines = interleave(_with_targets(head, wish, verb) for head in dict.fromkeys(heads))
    # A declaration's checks may be about another of the command's effects than the condition is.
    also_file = verb in ("network", "install") and (
        "path" in wish or "location" in wish or wish.get("verb") in _REDIRECTS
    )
    suffix = f" {_REDIRECTS.get(str(wish.get('verb')), '<')} {_quote(_path(wish))}" if also_file else ""
    return (prefix + line + suffix for line in lines)


def _with_targets(head: str, wish: Effect, verb: str) -> list[str]:
    targets = [*_targets(head.partition(" ")[0], wish, verb)]
    lines = [f"{head} {target}" for target in targets]
    if "command" not in wish:
        return [*lines, head]
    # A pattern may hold the end of the command in place, or name the target itself.
    first, _, last = head.rpartition(" ")
    return [head, *lines, *(f"{first} {target} {last}" for target in targets if first)]


def _heads(wish: Effect, verb: str) -> Iterator[str]:
    program, operation = str(wish.get("program", "")), str(wish.get("operation", ""))
    if operation and operation not in STAND_INS["operation"]:
        yield " ".join(map(_quote, operation.split()))
    elif program and program not in STAND_INS["program"]:
        if subcommand := _SUBCOMMANDS.get(program, {}).get(verb):
            yield f"{program} {subcommand}"
        yield from (
            f"{_quote(program)} {word}".strip() for word in (("install", "add") if verb == "install" else ("",))
        )
        yield f"{_quote(program)} sample"
    else:
        yield from _INSTALLERS.get(str(wish.get("package")).partition(":")[0]) or _PROGRAMS.get(verb, ())
        yield program or operation or PROGRAM


def _targets(program: str, wish: Effect, verb: str) -> Iterator[str]:
    if verb == "network":
        host, port = _quote(str(wish.get("host", HOST))), wish.get("port")
        usual = _ADDRESSES.get(program, "")
        for form in dict.fromkeys([usual, "", *_ADDRESSES.values()]):
            address, _, port_option = form.partition("|")
            written = address.format(host) + (port_option.format(port) if port else "")
            yield written or _quote(_url(wish))
    elif verb == "install":
        yield _quote(str(wish.get("package", STAND_INS["package"][0])).partition(":")[2])
    elif verb in ("read", "write", "delete"):
        path = _quote(_path(wish))
        yield from (path, f"sample {path}")
        if verb in _REDIRECTS:
            yield f"{_REDIRECTS[verb]} {path}"


def _other_tools(wish: Effect, verb: str) -> Iterator[Call]:
    tool, path = str(wish.get("tool", "")), _path(wish)
    note = {"password": "stand-in"} if wish.get("secret") else {}
    server, slash, name = str(wish.get("operation", "")).partition("/")
    if tool not in ("", *_VERBS_OF_TOOLS):
        yield {"tool": tool, "input": note}
    elif verb == "call" or slash:
        servers = [wish.get("mcp_server"), server if slash else STAND_INS["mcp_server"][0]]
        yield from ({"tool": f"mcp__{one}__{name or 'sample_tool'}", "input": note} for one in servers if one)
    elif verb == "network":
        yield {"tool": "WebFetch", "input": {"url": _url(wish), **note}}
    elif verb in ("read", "write"):
        yield {"tool": verb.title(), "input": {"file_path": path, **note}}
    elif verb == "delete":
        yield {"tool": "apply_patch", "input": {"command": f"*** Begin Patch\n*** Delete File: {path}\n*** End Patch"}}


def _url(wish: Effect) -> str:
    host = str(wish.get("host", HOST))
    return f"https://{f'[{host}]' if ':' in host else host}{':' if 'port' in wish else ''}{wish.get('port', '')}/"


def _path(wish: Effect) -> str:
    path = str(wish.get("path", PATHS["workspace"]))
    return PATHS[str(wish["location"])] if "location" in wish and path in PATHS.values() else path


def _cwd(wish: Effect) -> str:
    path, location = _path(wish), wish.get("location")
    inside = f"{path}/".startswith(f"{DEFAULT_CWD}/")
    if location == "workspace" and not inside:
        folder = posixpath.dirname(path) or path
        return "/home/dev" + folder[1:] if folder.startswith("~") else folder
    return "/srv/sample" if inside and location not in (None, "workspace") else DEFAULT_CWD


def _quote(word: str) -> str:
    if word == "~" or word.startswith("~/"):
        return word[:2] + (shlex.quote(word[2:]) if word[2:] else "")
    return shlex.quote(word)
