"""Gives each argument of a command the role that the catalogue names for it."""

import re

from policies.engine.effects import UNKNOWN
from policies.engine.reading.catalogue.program import Program
from policies.engine.reading.places import is_literal
from policies.engine.reading.shell.text import Text, made_up

# An argument with one of these roles ends the program's own options: it and all that follow go together.
_TAKES_THE_REST = frozenset({"command", "line", "rest", "tool"})
_SUBCOMMAND = re.compile(r"[A-Za-z][\w:-]{0,40}")


class Arguments:
    def __init__(self, name: str, program: Program, words: list[Text]) -> None:
        self.operation = " ".join(name.split())
        self.root = program
        self.program = program  # the innermost subcommand's entry
        self.uses: list[tuple[str, Text]] = []
        self.rest: list[Text] = []
        self.rest_role = ""
        self.pattern = program.operands
        self._levels = [program]
        self._depth = program.depth
        self._operands: list[Text] = []
        self._words = words[::-1]
        if program.special == "tar" and words and words[0].isalpha():
            self._words[-1] = made_up("-" + words[0].replace("f", "") + "f" * ("f" in words[0]))
        self._read()
        self._assign_operands()
        if program.special == "tar":
            packs = self.pattern == program.operands
            roles = {"archive": "write" if packs else "read", "unpack": "cd" if packs else "write"}
            self.uses = [(roles.get(role, role), value) for role, value in self.uses]

    def values(self, role: str) -> list[Text]:
        return [value for used, value in self.uses if used == role] if self.uses else []

    def _read(self) -> None:
        options = True
        while self._words:
            word = self._words.pop()
            if options and word == "--":
                options = False
                if self.program.after_dashes:
                    self.rest_role, self.rest = self.program.after_dashes, self._words[::-1]
                    return
            elif options and len(word) > 1 and word[0] in self.program.option_marks:
                self._option(word)
            elif self._operands or not self._subcommand(word):
                self._operand(word)

    def _subcommand(self, word: Text) -> bool:
        entry = self.program.subcommands.get(word)
        if self._depth and not is_literal(word):
            self.operation, self._depth = UNKNOWN, 0
        elif self._depth and _SUBCOMMAND.fullmatch(word):
            self.operation += " " + word
            self._depth -= 1
        elif not entry:
            return False
        if entry:
            self.program, self.pattern = entry, entry.operands
            self._levels.insert(0, entry)
            self._depth = self._depth if entry.depth is None else entry.depth
        return True

    def _operand(self, word: Text) -> None:
        index = len(self._operands)
        role = self.pattern[index] if index < len(self.pattern) else ""
        if role == "command" and self.program.assigns and (word == "-" or "=" in word.partition("/")[0]):
            self.uses.append(("assignment", word))
        elif role in _TAKES_THE_REST:
            self._take_rest(role, word)
        else:
            self._operands.append(word)
            if self.pattern[index + 1 : index + 2] == ("rest",):
                self.rest_role, self.rest, self._words = "rest", self._words[::-1], []

    def _take_rest(self, role: str, word: Text) -> None:
        self.rest_role, self.rest, self._words = role, [word, *reversed(self._words)], []

    def _option(self, word: Text) -> None:
        name, equals, _ = word.partition("=")
        if word[1] == "-" or not self.root.clusters or (len(name) > 2 and name in self.program.roles):
            self._named(name, word.cut(len(name) + 1) if equals else None)
            return
        for index, letter in enumerate(word[1:64], 2):
            takes_value = self._role("-" + letter)
            self._named("-" + letter, word.cut(index) if takes_value and index < len(word) else None)
            if takes_value:
                return

    def _role(self, option: str) -> str:
        for level in self._levels:
            if role := level.roles.get(option):
                return "" if role == "flag" else role
        return self.program.leading_roles.get(option, "")

    def _named(self, option: str, value: Text | None) -> None:
        if "edit*" not in self.pattern:
            self.pattern = self.program.patterns.get(option, self.pattern)
        for role in self._role(option).split():  # an option may take several values
            if role.startswith("attached"):  # its value is optional, so the next word is not it
                role, value = role.removeprefix("attached-"), made_up("{}") if value is None else value
            elif value is None and self._words:
                value = self._words.pop()
            if value is None:
                return
            if role in _TAKES_THE_REST:
                self._take_rest(role, value)
            else:
                self.uses.append((role, value))
            value = None

    def _assign_operands(self) -> None:
        """One role may be starred. It takes what the roles before and after it leave."""
        if not self.pattern or not (self._operands or "?" in "".join(self.pattern)):
            return
        roles = [role for role in self.pattern if role not in _TAKES_THE_REST]
        if roles[:1] == ["code"]:
            if self.values("code") or self.values("code-file"):  # an option gave it
                del roles[0]
            self._operands = [operand for operand in self._operands if operand]  # as in macOS's `sed -i ''`
        for index, role in enumerate(roles):
            if role.endswith("*"):
                spare = len(self._operands) - len(roles) + 1
                roles[index : index + 1] = [role[:-1]] * max(spare, 0)
                break
        self.uses += zip((role.rstrip("?") for role in roles), self._operands, strict=False)
        self.uses += [(role[:-1], made_up(".")) for role in roles[len(self._operands) :] if role.endswith("?")]
