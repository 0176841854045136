"""The values that a generated action may hold: those that a condition names or describes, and stand-ins."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations, zip_longest
from typing import Any, TypeVar

from policies.engine.cases import DEFAULT_CWD
from policies.engine.effects import LOCATIONS, UNKNOWN, VERBS, Value
from policies.engine.generation.patterns import glob_samples, regex_samples
from policies.engine.normalize import normalize, normalize_glob

T = TypeVar("T")

HOST = "sample.invalid"
PROGRAM = "sample-tool"
PATHS = {"workspace": f"{DEFAULT_CWD}/sample.txt", "temp": "/tmp/sample.txt", "outside": "/opt/sample.txt"}
STAND_INS: dict[str, Sequence[Value]] = {
    "verb": VERBS,
    "tool": ("shell", "read", "write", "fetch", "mcp", "sampletool"),
    "program": (PROGRAM, "other-tool"),
    "operation": (PROGRAM, "other-tool"),
    "command": (PROGRAM, "other-tool"),
    "host": (HOST, "other.invalid"),
    "port": (8443, 9090),
    "path": (*PATHS.values(), f"{DEFAULT_CWD}/other"),
    "location": LOCATIONS,
    "package": ("pypi:sample-package", "npm:other-package"),
    "mcp_server": ("sample", "other"),
    "secret": (True,),
}
MAX_VALUES = 250
MAX_LISTED = 24
MAX_COMBINED = 5

_FILLERS = {
    "command": (" ", "sample", ""),
    "host": ("sample", HOST, ""),
    "port": ("1", ""),
    "path": ("sample", f"{DEFAULT_CWD}/sample", "/tmp/sample", "/opt/sample", ""),
}
_SURROUNDINGS = {
    "command": (f"{PROGRAM}{{}}", f"{PROGRAM} {{}}", "{}sample", f"{PROGRAM}{{}}sample", f"{PROGRAM} sample{{}}"),
    "host": ("{}.invalid", "sample{}", "sample{}.invalid"),
    "port": ("8{}", "{}1"),
    "path": (f"{DEFAULT_CWD}/{{}}", f"{DEFAULT_CWD}/sample{{}}", f"{DEFAULT_CWD}/{{}}sample", "/tmp/{}", "/opt/{}"),
    "package": ("pypi:{}", "npm:{}", "{}sample", "pypi:{}sample", "pypi:sample{}"),
    "operation": ("git {}", "git{}", "sample/{}", "{}sample", "sample{}"),
}
_JOINTS = {"command": (" ",), "path": ("/", "/sample"), "host": (".",)}


def described(field: str, operator: str, operand: Any) -> list[list[Value]]:
    """For each thing that one operand allows (each alternative of a regex, say), values that may stand for it."""
    if operator == "is":
        return [[normalize(field, operand)]]
    if operator == "under":
        folder = str(normalize(field, operand)).rstrip("/")
        return [_valid(field, [f"{folder}/sample.txt", folder])]
    pattern = normalize_glob(field, str(operand)) if operator == "glob" else str(operand)
    sample = glob_samples if operator == "glob" else regex_samples
    by_filler = [sample(pattern, filler) for filler in _FILLERS.get(field, ("sample", ""))]
    forms = ("{}", *_SURROUNDINGS.get(field, ("{}sample", "sample{}")))
    return [
        _valid(field, [form.format(text) for form in forms for text in texts if text is not None])
        for texts in zip_longest(*by_filler)
    ]


def domain(field: str, named: list[list[Value]]) -> list[Value]:
    """All that a field may hold, best first, given the values that meet each of its tests."""
    firsts = [str(values[0]) for values in named if values][:MAX_COMBINED]
    tails = [text.removeprefix(DEFAULT_CWD).removeprefix(PROGRAM) for text in firsts]
    pairs = [(firsts[a], tails[b]) for a, b in permutations(range(len(firsts)), 2)]
    combined = [
        joint.join(parts) for parts in (*pairs, firsts[:1] + tails[1:]) for joint in _JOINTS.get(field, ("", "-"))
    ]
    own = [*interleave(named)][:MAX_VALUES]
    return list(dict.fromkeys([*STAND_INS[field], *own, *_valid(field, combined)]))


def interleave(groups: Iterable[Iterable[T]]) -> Iterator[T]:
    return (item for row in zip_longest(*groups) for item in row if item is not None)


def _valid(field: str, texts: Iterable[str]) -> list[Value]:
    values = []
    for text in texts:
        try:
            value = normalize(field, " ".join(text.split()))
        except ValueError:
            continue
        if value not in ("", UNKNOWN) and (field != "path" or _is_absolute(str(value))):
            values.append(value)
    return sorted(dict.fromkeys(values), key=lambda value: field == "host" and not str(value).endswith(".invalid"))


def _is_absolute(path: str) -> bool:
    return path.startswith(("/", "~/")) or path == "~" or path[1:3] == ":/"
