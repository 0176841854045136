"""Reads JSON Lines, so that one bad line costs only itself."""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

MAX_LINE = 32 * 1024 * 1024
SUFFIXES = (".jsonl", ".jsonl.gz", ".ndjson", ".ndjson.gz")
# How a file that has no lines of UTF-8 at all begins, with what to do about it.
OTHER_FILES = {
    ("\udcff\udcfe", "\udcfe\udcff", "{\0", "\0{"): "this is UTF-16 text; save it as UTF-8",
    ("\x1f\udc8b",): "this is gzip; end its name with .gz, or unpack it",
}
ONE_PER_LINE = "expected one JSON object on each line"


class BadLine(NamedTuple):
    line: int
    cause: str


def files_under(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            yield from sorted(f for f in path.rglob("*") if f.name.lower().endswith(SUFFIXES) and f.is_file())
        else:
            yield path


def read_file(path: Path) -> Iterator[tuple[int, dict[str, Any]] | BadLine]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    number = 0
    try:
        with opener(path, "rt", encoding="utf-8", errors="surrogateescape") as text:
            for item in read_lines(text):
                number = item[0]
                yield item
    except (OSError, EOFError, zlib.error) as error:
        yield BadLine(number + 1, f"cannot be read: {getattr(error, 'strerror', None) or error}")


def read_lines(text: IO[str]) -> Iterator[tuple[int, dict[str, Any]] | BadLine]:
    """Each object with its line number. The stream must use `surrogateescape`."""
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), start=1):
        if len(line) > MAX_LINE:
            while line and not line.endswith("\n"):
                line = text.readline(MAX_LINE)
            yield BadLine(number, f"the line is longer than {MAX_LINE // 2**20} MiB")
        elif number == 1 and (causes := [cause for starts, cause in OTHER_FILES.items() if line.startswith(starts)]):
            yield BadLine(number, causes[0])
            return
        elif line := line.lstrip("\ufeff").strip():
            yield _parsed(number, line)


def _parsed(number: int, line: str) -> tuple[int, dict[str, Any]] | BadLine:
    if line == "{" or line.startswith("["):
        return BadLine(number, f"{ONE_PER_LINE}, not an array or indented JSON; `jq -c` converts those")
    try:
        found = json.loads(line.encode())
    except UnicodeError:
        return BadLine(number, "this is not UTF-8 text; save it as UTF-8")
    except json.JSONDecodeError as error:
        return BadLine(number, f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}")
    except (RecursionError, ValueError):
        return BadLine(number, "the JSON nests too deeply or holds too long a number")
    return (number, found) if isinstance(found, dict) else BadLine(number, ONE_PER_LINE)
