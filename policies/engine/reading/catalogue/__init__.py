"""What each program's arguments mean. To add a program, add an entry to one of these modules."""

from policies.engine.reading.catalogue import cloud, files, network, packages, runners, source_control
from policies.engine.reading.catalogue.program import Program, by_name

PROGRAMS = {
    name: program
    for module in (files, network, source_control, packages, runners, cloud)
    for name, program in by_name(module.PROGRAMS).items()
}
UNLISTED = Program("link*")  # an argument that is a URL is taken to be reached


def find_program(name: str) -> tuple[str, Program]:
    """A listed name is found in any case, as macOS and Windows would run it, and with any version: `python3.12`."""
    lowered = name.lower()
    program = PROGRAMS.get(lowered) or PROGRAMS.get(lowered.rstrip("0123456789."))
    return (lowered, program) if program else (name, UNLISTED)


def can_do_anything(operation: list[str]) -> bool:
    """A program alone stands for all of its subcommands."""
    if not operation:
        return False
    program = find_program(operation[0])[1]
    for word in operation[1:]:
        if word not in program.subcommands:
            return program.powerful
        program = program.subcommands[word]
    return program.powerful or any(can_do_anything([*operation, word]) for word in program.subcommands)
