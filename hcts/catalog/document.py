"""A catalog file as nested sections of text that remember their line.

Every scalar stays text: YAML's own typing would read the label `025` as 21, and `no` as False.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from hcts.errors import HctsError, suggestion


class Section(dict[str, Any]):
    place = ""

    def allow_only(self, keys: Collection[str]) -> None:
        for key in self:
            if key not in keys:
                raise HctsError(f"`{key}` is not one of {', '.join(keys)}{suggestion(key, keys)}")

    def text(self, key: str) -> str:
        value = self.get(key, "")
        if not isinstance(value, str):
            raise HctsError(f"`{key}` takes one piece of text; put it in quotes if it starts with a bracket.")
        return value

    def section(self, key: str) -> "Section":
        value = self.get(key) or Section()
        if not isinstance(value, Section):
            raise HctsError(f"`{key}` takes pairs of `name: value`.")
        return value

    def sections(self, key: str) -> list["Section"]:
        values = self.get(key) or []
        if not isinstance(values, list) or not all(isinstance(value, Section) for value in values):
            raise HctsError(f"`{key}` takes a list of entries, each starting with `- call:`.")
        return values

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Add this section's file, line and name to an error."""
        try:
            yield
        except HctsError as error:
            title = self.get("name") or self.get("call")
            raise HctsError(f"{self.place}{f', entry {title}' if title else ''}: {error}") from None


def read(path: Path, shown_as: str) -> Section:
    try:
        root = yaml.compose(path.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except OSError as error:
        raise HctsError(f"{shown_as} cannot be read: {error.strerror}.") from None
    except yaml.YAMLError as error:
        raise HctsError(f"{shown_as} is not valid YAML: {' '.join(str(error).split())}.") from None
    if not isinstance(root, yaml.MappingNode):
        raise HctsError(f"{shown_as} must start with `operations:`, followed by a list of entries.")
    return _converted(root, shown_as)


def _converted(node: yaml.Node, file: str) -> Any:
    if isinstance(node, yaml.ScalarNode):
        return node.value
    if isinstance(node, yaml.SequenceNode):
        return [_converted(member, file) for member in node.value]
    section = Section()
    section.place = f"{file}, line {node.start_mark.line + 1}"
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise HctsError(f"{section.place}: text that starts with a brace needs quotes.")
        if key.value in section:
            raise HctsError(f"{section.place}: `{key.value}` is given twice.")
        section[key.value] = _converted(value, file)
    return section
