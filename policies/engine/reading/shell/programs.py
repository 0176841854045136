"""Reads one simple command through the catalogue, and follows the commands that it starts."""

import re
from typing import TYPE_CHECKING

from policies.engine.effects import REDACTED, UNKNOWN, Effect
from policies.engine.reading import patches
from policies.engine.reading.addresses import port_of
from policies.engine.reading.catalogue import find_program
from policies.engine.reading.limits import OMITTED
from policies.engine.reading.places import HOLE, known
from policies.engine.reading.shell import builtins
from policies.engine.reading.shell.arguments import Arguments
from policies.engine.reading.shell.redirects import Streams
from policies.engine.reading.shell.scope import UNKNOWN_VALUE, Scope
from policies.engine.reading.shell.text import Text, compose, join, made_up
from policies.engine.reading.shell.touches import ROLES

if TYPE_CHECKING:
    from policies.engine.reading.shell.walker import Walker

_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_PROXIES = ("http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")


class Launcher:
    def __init__(self, shell: "Walker") -> None:
        self.shell = shell
        self.ledger = shell.ledger

    def launch(self, words: list[Text], scope: Scope, assigned: dict[str, Text], streams: Streams) -> None:
        self.ledger.spend(len(words))
        command = " ".join([word.shown for word in words]).strip()
        name = known("program", words[0].rpartition("/")[2])
        if name == UNKNOWN or (name != "[" and re.search(r"[*?\[\ufffd]", name)):
            self.ledger.unreadable(command)
            return
        name, program = find_program(name)
        inner_commands = _split_find(words) if program.special == "find" else []
        arguments = Arguments(name, program, inner_commands.pop(0) if inner_commands else words[1:])
        if _hides_commands(arguments, streams):
            self.ledger.unreadable(command)
            scope.forget_variables()
            return
        run: Effect = {"verb": "run", "tool": "shell", "program": name, "operation": arguments.operation}
        run["command"] = command
        if REDACTED in command:
            run["secret"] = True
        group = self.ledger.open_group(run)

        folder = scope.folder
        for target in arguments.values("cd"):
            folder = self.ledger.workspace.resolve(target, folder)
        self.ledger.add(
            group, self._touches(arguments, folder, scope, assigned) + self._content(arguments, folder, streams)
        )
        builtins.apply(words, scope, self.ledger.workspace)

        if inner_commands or _may_read_script(arguments) or arguments.rest_role or arguments.values("script"):
            inner = scope if program.same_shell else Scope() if arguments.program.remote else scope.child(assigned)
            if not arguments.program.remote:
                inner.folder = folder
            self.shell.descend()
            self._follow(arguments, inner, streams, command)
            for inner_words in inner_commands:
                self.launch(_with_placeholder(inner_words, "{}"), inner, {}, Streams())
            self.shell.depth -= 1

    def _touches(self, arguments: Arguments, folder: str, scope: Scope, assigned: dict[str, Text]) -> list[Effect]:
        program = arguments.program
        uses: list[tuple[str, str]] = [*arguments.uses, *((role, ".") for role in arguments.missing)]
        if arguments.rest_role == "tool" and not arguments.values(program.installs):
            uses.append((program.installs, arguments.rest[0]))
        effects = self._use(uses, folder)
        ports = arguments.values("port")
        if program.reaches or program.environment:
            environment = {name: scope.variables[name] for name in scope.exported if name in scope.variables} | assigned
            settings = [(role, environment[name]) for name, role in program.environment.items() if name in environment]
            ports = ports or [value for role, value in settings if role == "port"]
            if not any("host" in effect for effect in effects):
                effects += self._use(settings, folder)
            if program.reaches and not any(effect["verb"] == "network" for effect in effects):
                effects.append({"verb": "network"})
            proxies = [("url", environment[name]) for name in _PROXIES if name in environment and program.reaches]
        else:
            proxies = []
        if ports:
            port: Effect = {"port": port_of(ports[-1])}
            effects = [effect | port if "host" in effect and "port" not in effect else effect for effect in effects]
        if program.installs and not any(effect["verb"] == "install" for effect in effects):
            effects.append({"verb": "install"})
        return effects + self._use(proxies, folder)

    def _use(self, uses: "list[tuple[str, str]] | list[tuple[str, Text]]", folder: str) -> list[Effect]:
        workspace = self.ledger.workspace
        self.ledger.spend(0, len(uses) * len(folder))
        return [effect for role, value in uses if role in ROLES for effect in ROLES[role](value, workspace, folder)]

    def _content(self, arguments: Arguments, folder: str, streams: Streams) -> list[Effect]:
        """Drops input that is a file's content. Of a patch it keeps the headers, and gives what they touch."""
        special, stdin = arguments.program.special, streams.stdin
        if special == "apply_patch":
            patch = next(iter(arguments.values("patch")), stdin)
            if not isinstance(patch, Text):
                return self._use([("write", HOLE)], folder)
            self.ledger.replace(patch, patches.content_spans(patch), "")
            return self._use(patches.touched(patch) or [("write", HOLE)], folder)
        saves = special == "saves" or (special == "copies" and streams.saved)
        if saves and isinstance(stdin, Text) and stdin.pieces:
            # Only what was typed here goes: a variable that the heredoc mentions may matter to later commands.
            typed = compose([piece for piece in stdin.pieces if piece[2] is self.shell.source])
            self.ledger.replace(typed, [(0, len(typed.removesuffix("\n")))], OMITTED)
        return []

    def _follow(self, arguments: Arguments, scope: Scope, streams: Streams, command: str) -> None:
        program, words, role = arguments.program, arguments.rest, arguments.rest_role
        for assignment in arguments.values("assignment"):
            for name in builtins.assign(scope, assignment):
                scope.export(name)
        if program.special == "xargs" and words:
            marks = arguments.values("placeholder")
            words = _with_placeholder(words, marks[-1]) if marks else [*words, UNKNOWN_VALUE]
            streams = Streams()
        if role == "tool":
            words = [words[0].cut(0, len(re.split(r"(?<=.)[@=<>\[]", words[0])[0])), *words[1:]]
        if role in ("command", "tool") and words:
            self.launch(words, scope, {}, streams)

        scripts = arguments.values("script")
        if role == "line" and words:
            scripts.append(join(words))
        elif role == "rest" and scripts:
            scope.arguments = words[1:]
        elif (
            _may_read_script(arguments)
            and not role == "command"
            and not scripts
            and isinstance(streams.stdin, Text)
            and _wants_stdin(arguments)
        ):
            scripts, streams = [streams.stdin], Streams()
        outer, self.shell.streams = self.shell.streams, streams
        for script in scripts:
            _mark_as_script(script, self.shell.source)
            first = len(self.ledger.groups)
            self.shell.run_script(script, Scope() if program.special == "later" else scope)
            # The shell parses an unknown part too, so it may hold more commands.
            if HOLE in script and all(group[0]["verb"] == "run" for group in self.ledger.groups[first:]):
                self.ledger.unreadable(command)
        self.shell.streams = outer


def _mark_as_script(text: Text, source: Text) -> None:
    text.is_script = True
    for _, _, origin, _, _ in text.pieces or ():
        if origin is not None and origin is not source:
            origin.is_script = True


def _may_read_script(arguments: Arguments) -> bool:
    return arguments.program.reads_stdin or "stdin" in arguments.pattern


def _wants_stdin(arguments: Arguments) -> bool:
    files = arguments.values("source")
    return "nothing" not in arguments.pattern and (not files or files[0] == "-" or files[0].startswith("/dev/"))


def _hides_commands(arguments: Arguments, streams: Streams) -> bool:
    """Whether it runs a script that is not in the line, other than a file's."""
    special = arguments.program.special
    if special == "foreign":
        return True
    if "stdin" in arguments.pattern and not arguments.rest:
        return not isinstance(streams.stdin, Text)
    if special != "shell" or arguments.rest_role == "command":
        return False
    if scripts := arguments.values("script"):
        return not scripts[0].strip(HOLE + " ") and HOLE in scripts[0]
    if any(file.startswith("/dev/fd/") for file in arguments.values("source")):
        return True
    return _wants_stdin(arguments) and streams.stdin is None


def _with_placeholder(words: list[Text], mark: str) -> list[Text]:
    """Makes each `{}` an unknown value."""
    hole = made_up(HOLE, mark)

    def fill(word: Text) -> Text:
        edges = [0, *(edge for found in re.finditer(re.escape(mark), word) for edge in found.span()), len(word)]
        return join([word.cut(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)], hole)

    return [fill(word) if mark and mark in word else word for word in words]


def _split_find(words: list[Text]) -> list[list[Text]]:
    """Find's own starting points and options, then each command that it runs."""
    commands: list[list[Text]] = [[]]
    inside = tests = False
    for word in words[1:]:
        if inside:
            inside = word != ";" and not (word == "+" and commands[-1][-1:] == ["{}"])
            commands[-1] += [word] * inside
        elif word in _FIND_ACTIONS:
            inside = tests = True
            commands.append([])
        else:
            tests |= word.startswith(("-", "(", "!")) and word not in ("-H", "-L", "-P")
            commands[0] += [word] * (not tests or word == "-delete")
    return commands[:1] + [command for command in commands[1:] if command]
