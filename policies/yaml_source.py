"""Reads YAML as people mean it, remembering the line of everything in it, and writes it back."""

import re
from typing import Any

import yaml

from policies.documents import Invalid, Problem
from policies.engine.conditions import Place

MAX_BYTES = 2 * 1024 * 1024
MAX_VALUES = 200_000
MAX_DEPTH = 60


class Loader(yaml.SafeLoader):
    """YAML 1.1 reads the mode `off` as false and `1.10` as a number. Here both stay text."""

    yaml_implicit_resolvers: dict[Any, Any] = {}


for _tag, _pattern in {
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": "-?(0|[1-9][0-9]{0,17})",
    "null": "~|null|Null|NULL|",
    "merge": "<<",
}.items():
    Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)


class Unreadable(Invalid):
    """A problem with the text itself, which has a line but no place."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__([Problem((), message)])
        self.line = line


class Source:
    def __init__(self, text: str | bytes) -> None:
        if len(text) > MAX_BYTES:
            raise Unreadable(1, f"the file is larger than {MAX_BYTES // 2**20} MiB")
        self._lines: dict[Place, int] = {}
        self._values = 0
        try:
            loader = Loader(text)
            node = loader.get_single_node()
            if node:
                self._index(node, ())
            self.data: Any = loader.construct_document(node) if node else None
        except yaml.MarkedYAMLError as error:
            mark, opened = error.problem_mark, error.context_mark
            context = f" ({error.context}, from line {opened.line + 1})" if opened else ""
            raise Unreadable(mark.line + 1 if mark else 1, f"not valid YAML: {error.problem}{context}") from None
        except yaml.reader.ReaderError as error:
            line = len(text[: error.position + 1].splitlines())
            raise Unreadable(line, f"{error.reason}; save the file as UTF-8 text") from None
        except RecursionError:
            raise Unreadable(1, f"the file nests more than {MAX_DEPTH} levels deep") from None

    def line_of(self, place: Place) -> int:
        """The line of a place, or of the nearest thing around it."""
        return next((self._lines[place[:n]] for n in range(len(place), 0, -1) if place[:n] in self._lines), 1)

    def _index(self, node: yaml.Node, place: Place) -> None:
        line = node.start_mark.line + 1
        self._lines.setdefault(place, line)
        self._values += 1
        if self._values > MAX_VALUES or len(place) > MAX_DEPTH:
            raise Unreadable(line, f"the file holds more than {MAX_VALUES} values or nests more than {MAX_DEPTH} deep")
        if node.tag.rpartition(":")[2] not in ("str", "int", "bool", "null", "seq", "map") or self._retagged(node):
            raise Unreadable(line, f"tags such as {node.tag} are not supported; quote a value that starts with !")
        if isinstance(node, yaml.SequenceNode):
            for index, item in enumerate(node.value):
                self._index(item, (*place, index))
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                here = (*place, str(key.value))
                if here in self._lines:
                    raise Unreadable(key.start_mark.line + 1, f'the key "{key.value}" appears twice')
                self._lines[here] = key.start_mark.line + 1
                if key.value != "<<":
                    key.tag = "tag:yaml.org,2002:str"
                self._index(value, here)

    @staticmethod
    def _retagged(node: yaml.Node) -> bool:
        if not isinstance(node, yaml.ScalarNode) or node.tag.endswith(":str"):
            return False
        return not any(tag == node.tag and form.match(node.value) for tag, form in Loader.yaml_implicit_resolvers[None])


class Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


def _represent_list(dumper: Dumper, items: list[Any]) -> yaml.Node:
    short = all(isinstance(item, str | int) for item in items) and len(str(items)) < 70
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=short)


Dumper.add_representer(list, _represent_list)


def to_yaml(data: object) -> str:
    return yaml.dump(data, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=110)
