"""Changes one member of a JSON object in its text, so that the rest keeps its layout and comments."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*+"|(//[^\r\n]*|/\*.*?\*/)', re.DOTALL)
_BETWEEN = re.compile(r"[\s,:]*")


class _Member(NamedTuple):
    key: str
    start: int
    value_start: int
    end: int


def without_comments(text: str) -> str:
    """Spaces take their place, so that every position stays the same."""
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(r"[^\r\n]", " ", found[0]) if found[1] else found[0], text)


def with_member(text: str, key: str, value: Any) -> str:
    """`text` is a valid object. An empty value removes the member. Raises ValueError rather than lose anything."""
    bare = without_comments(text)
    members = list(_members(bare))
    found = [member for member in members if member.key == key]
    if len(found) > 1:
        raise ValueError(f'"{key}" appears twice')
    if any(text[member.start : member.end] != bare[member.start : member.end] for member in found):
        raise ValueError(f'the comments inside "{key}" would be lost; move them above it')

    newline = "\r\n" if "\r\n" in text else "\n"
    indent = indented[1] if (indented := re.search(r'^([ \t]+)"', bare, re.MULTILINE)) else "  "
    written = json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", newline + indent)
    if not found:
        if not value:
            return text
        opening = bare.index("{") + 1
        return f'{text[:opening]}{newline}{indent}"{key}": {written}{"," if members else newline}{text[opening:]}'
    [member] = found
    if value:
        return text[: member.value_start] + written + text[member.end :]

    before, after = text[: member.start], text[member.end :]
    if member != members[-1]:
        comma = bare.index(",", member.end) - member.end
        after = after[:comma] + after[comma + 1 :]
    elif len(members) > 1:
        comma = bare.rindex(",", 0, member.start)
        before = before[:comma] + before[comma + 1 :]
    # Its line goes too, unless the line break is needed to end a comment.
    ends_comment = len(without_comments(before).rstrip()) < len(before.rstrip()) and after[0] not in "\r\n"
    return (before if ends_comment else before.rstrip()) + after


def _members(bare: str) -> Iterator[_Member]:
    def skip(position: int) -> int:
        return gap.end() if (gap := _BETWEEN.match(bare, position)) else position

    decode, start = json.JSONDecoder().raw_decode, skip(bare.index("{") + 1)
    while bare[start] != "}":
        key, key_end = decode(bare, start)
        _, end = decode(bare, skip(key_end))
        yield _Member(key, start, skip(key_end), end)
        start = skip(end)
