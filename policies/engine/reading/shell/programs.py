"""Reads one simple command through the catalogue, and follows the commands that it starts."""

import re
from typing import TYPE_CHECKING

from policies.engine.effects import REDACTED, UNKNOWN, Effect
from policies.engine.reading import patches
from policies.engine.reading.catalogue import PROGRAMS, find_program
from policies.engine.reading.limits import OMITTED
from policies.engine.reading.places import HOLE, known
from policies.engine.reading.shell import builtins
from policies.engine.reading.shell.arguments import Arguments
from policies.engine.reading.shell.destinations import touched_by
from policies.engine.reading.shell.redirects import Streams
from policies.engine.reading.shell.scope import UNKNOWN_VALUE, Scope
from policies.engine.reading.shell.text import Text, join, made_up

if TYPE_CHECKING:
    from policies.engine.reading.shell.walker import Walker

_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")


class Launcher:
    def __init__(self, shell: "Walker") -> None:
        self.shell = shell
        self.ledger = shell.ledger
        self._placeholders: list[str] = []

    def launch(self, words: list[Text], scope: Scope, assigned: dict[str, Text], streams: Streams) -> None:
        self.ledger.spend(len(words))
        command = " ".join([word.shown for word in words]).strip()
        if (name := _program_name(words[0])) == UNKNOWN:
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

        workspace, folder = self.ledger.workspace, scope.folder
        for target in arguments.values("cd"):
            folder = workspace.resolve(target, folder)
        self.ledger.spend(0, len(words) * len(folder))
        if arguments.uses or arguments.program.reaches or program.environment:
            self.ledger.add(group, touched_by(arguments, scope.environment() | assigned, workspace, folder))
        if arguments.program.special:
            self.ledger.add(group, self._drop_content(arguments, folder, streams))
        builtins.apply(words, scope, workspace)

        if inner_commands or _may_read_script(arguments) or arguments.rest_role or arguments.values("script"):
            for assignment in arguments.values("assignment"):
                assigned = assigned | builtins.assign(Scope(), assignment)
            if arguments.program.remote:
                scope, assigned = Scope(), {}
            elif name == "eval":
                for variable in assigned:
                    scope.forget(variable)
            elif not program.same_shell:
                scope = scope.child(assigned)
                scope.folder = folder
            self.shell.descend()
            self._start_command(arguments, scope, assigned, streams)
            self._start_scripts(arguments, scope, streams, command)
            for inner_words in inner_commands:
                self.launch(self._with_placeholder(inner_words, "{}"), scope, {}, Streams())
            self.shell.depth -= 1

    def _drop_content(self, arguments: Arguments, folder: str, streams: Streams) -> list[Effect]:
        """Drops input that is a file's content. Of a patch it keeps the headers, and gives what they touch."""
        special = arguments.program.special
        if special == "apply_patch":
            patch, files = next(iter(arguments.values("patch")), streams.stdin), []
            if isinstance(patch, Text):
                self.ledger.replace(patch, patches.content_spans(patch), "")
                files = patches.touched(patch)
            return [self.ledger.workspace.touch(verb, path, folder) for verb, path in files or [("write", HOLE)]]
        if streams.typed and (special == "saves" or (special == "copies" and streams.saved)):
            self.ledger.replace(streams.typed, [(0, len(streams.typed.removesuffix("\n")))], OMITTED)
        return []

    def _start_command(self, arguments: Arguments, scope: Scope, assigned: dict[str, Text], streams: Streams) -> None:
        words = arguments.rest
        if arguments.rest_role not in ("command", "tool") or not words:
            return
        if arguments.program.special == "xargs":
            marks = arguments.values("placeholder")
            words = self._with_placeholder(words, marks[-1]) if marks else [*words, UNKNOWN_VALUE]
            streams = Streams()
        elif arguments.rest_role == "tool":
            words = [words[0].cut(0, len(re.split(r"(?<=.)[@=<>\[]", words[0])[0])), *words[1:]]
        self.launch(words, scope, assigned, streams)

    def _start_scripts(self, arguments: Arguments, scope: Scope, streams: Streams, command: str) -> None:
        scripts = arguments.values("script")
        if arguments.rest_role == "line":
            scripts.append(join(arguments.rest))
        elif scripts:
            scope.arguments = arguments.rest[1:]
        elif isinstance(streams.stdin, Text) and _may_read_script(arguments) and _wants_stdin(arguments):
            scripts, streams = [streams.stdin], Streams()
        outer, self.shell.streams = self.shell.streams, streams
        for script in scripts:
            _mark_as_script(script, self.shell.source)
            first = len(self.ledger.groups)
            self.shell.run_script(script, Scope() if arguments.program.special == "later" else scope)
            # A variable's unknown value is parsed too, so it may hold more commands. A `{}` is taken for a name.
            hides = HOLE in script and all(script.replace(HOLE, mark) != script.shown for mark in self._placeholders)
            if hides and all(group[0]["verb"] == "run" for group in self.ledger.groups[first:]):
                self.ledger.unreadable(command)
        self.shell.streams = outer

    def _with_placeholder(self, words: list[Text], mark: str) -> list[Text]:
        """Makes each `{}` an unknown value."""
        self._placeholders = [mark, *self._placeholders[:2]]

        def fill(word: Text) -> Text:
            edges = [0, *(edge for found in re.finditer(re.escape(mark), word) for edge in found.span()), len(word)]
            self.ledger.spend(len(edges), len(edges) * len(mark))
            between = [word.cut(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]
            return join(between, made_up(HOLE, getattr(mark, "shown", mark)))

        return [fill(word) if mark and mark in word else word for word in words]


def _program_name(word: str) -> str:
    name = word.rpartition("/")[2]
    if name in PROGRAMS:
        return str(name)
    return UNKNOWN if re.search(r"[*?\[\ufffd]", name) else known("program", name)  # a glob could match any


def _mark_as_script(text: Text, source: Text) -> None:
    text.is_script = True
    for _, _, origin, _, _ in text.pieces or ():
        if origin is not None and origin is not source:
            origin.is_script = True


def _may_read_script(arguments: Arguments) -> bool:
    return arguments.rest_role != "command" and (arguments.program.reads_stdin or "stdin" in arguments.pattern)


def _wants_stdin(arguments: Arguments) -> bool:
    files = arguments.values("source")
    return "nothing" not in arguments.pattern and (
        not files or files[0] == "-" or files[0].startswith(("/dev/", "/proc/"))
    )


def _hides_commands(arguments: Arguments, streams: Streams) -> bool:
    """Whether it runs a script that is not in the line, other than a file's."""
    special = arguments.program.special
    if special == "foreign":
        return True
    if arguments.operation == "eval":
        return _only_unknown("".join(arguments.rest))
    if "stdin" in arguments.pattern and not arguments.rest:
        return not isinstance(streams.stdin, Text)
    if special != "shell" or arguments.rest_role == "command":
        return False
    if scripts := arguments.values("script"):
        return _only_unknown(scripts[0])
    if any(file.startswith("/dev/fd/") for file in arguments.values("source")):
        return True
    return _wants_stdin(arguments) and streams.stdin is None


def _only_unknown(script: str) -> bool:
    return HOLE in script and not script.strip(HOLE + " ")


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
