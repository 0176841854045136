"""The form of a catalogue entry."""

from collections.abc import Mapping
from functools import cached_property
from typing import TypeVar

Table = Mapping[str, str]
Entry = TypeVar("Entry")


class Program:
    """
    What the arguments of a program, or of one of its subcommands, mean. In every table a key may list several
    names, separated by spaces. docs/actions.md lists the roles.

    operands      A role for each operand in turn. `role*` takes any number, and `role?` stands for `.` if left out.
    values        Options that take a value of no interest. An option that is listed nowhere takes none.
    options       Options whose value has a role. Subcommands inherit both kinds.
    leading       The same, for options that mean this only before the subcommand.
    switches      Options that change `operands`.
    depth         How many further words belong to the operation's name.
    after_dashes  The role of all that follows `--`.
    environment   Variables that name a destination, with their roles.
    installs      The ecosystem that it installs from.
    reaches       It uses the network, even where no argument names a host.
    powerful      It can do almost anything.
    remote        The command that it starts runs on another machine or in a container.
    same_shell    The command that it starts can change this shell's variables and folder.
    assigns       `NAME=value` may come before the command that it starts.
    clusters      `-abc` means `-a -b -c`.
    special       `shell`, `foreign` (a shell with another grammar), `later` (runs its script at an unknown time),
                  `find`, `xargs`, `tar`, `apply_patch`, `saves` (input to a file) or `copies` (input to output).
    """

    def __init__(
        self,
        operands: str = "",
        values: str = "",
        options: Table | None = None,
        *,
        leading: Table | None = None,
        switches: Table | None = None,
        subcommands: Mapping[str, "Program"] | None = None,
        depth: int | None = None,
        after_dashes: str = "",
        environment: Table | None = None,
        installs: str = "",
        reaches: bool = False,
        powerful: bool = False,
        remote: bool = False,
        same_shell: bool = False,
        assigns: bool = False,
        clusters: bool = True,
        special: str = "",
    ) -> None:
        self.operands = tuple(operands.split())
        self._options = {values: "text", **(options or {})}
        self._leading = leading or {}
        self._switches = switches or {}
        self._subcommands = subcommands or {}
        self.depth = depth
        self.after_dashes = after_dashes
        self.environment = environment or {}
        self.installs = installs
        self.reaches = reaches or bool(installs)
        self.powerful = (
            powerful or special in ("shell", "foreign") or bool({"command", "line", "tool"} & {*self.operands})
        )
        self.remote = remote
        self.same_shell = same_shell
        self.assigns = assigns
        self.clusters = clusters
        self.special = special
        self.reads_stdin = special == "shell" or (remote and "line" in self.operands)
        self.option_marks = "-+" if special == "shell" or depth else "-"

    @cached_property
    def roles(self) -> dict[str, str]:
        return by_name(self._options)

    @cached_property
    def leading_roles(self) -> dict[str, str]:
        return by_name(self._leading)

    @cached_property
    def patterns(self) -> dict[str, tuple[str, ...]]:
        return {option: tuple(operands.split()) for option, operands in by_name(self._switches).items()}

    @cached_property
    def subcommands(self) -> dict[str, "Program"]:
        return by_name(self._subcommands)


def by_name(table: Mapping[str, Entry]) -> dict[str, Entry]:
    return {name: entry for names, entry in table.items() for name in names.split()}
