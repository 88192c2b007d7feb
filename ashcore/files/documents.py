"""Loads JSON and YAML files, and finds the line of any field for an error message."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import yaml

from ashcore.errors import InputError
from ashcore.files.text import MEGABYTE, read_text
from ashcore.files.yaml_data import MAX_DEPTH, compose, to_data, too_deep

MAX_DOCUMENT_BYTES = 16 * MEGABYTE

FieldPath = Sequence[str | int]


@dataclass(eq=False)
class Document:
    """Holds parsed data, with the name and text of its file so that errors can give a line."""

    data: Any
    name: str
    text: str = ""

    def place(self, path: FieldPath) -> str:
        """Return the file, line and name of a field, such as `deck.json:7: cards[1].cost`."""
        line = self._line(path)
        field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
        file = f"{self.name}:{line}" if line else self.name
        return f"{file}: {field.removeprefix('.')}" if field else file

    def error(self, path: FieldPath, cause: str) -> InputError:
        return InputError(f"{self.place(path)}: {cause}")

    @cached_property
    def _root(self) -> yaml.Node | None:
        try:
            return compose(self.text.replace("\t", " "), self.name)
        except InputError:  # Some valid JSON is not valid YAML. Its errors get no line number.
            return None

    def _line(self, path: FieldPath) -> int | None:
        node = self._root
        if node is None:
            return None
        line: int = node.start_mark.line
        for step in path:
            if isinstance(node, yaml.MappingNode):
                pairs = [pair for pair in node.value if pair[0].value == step]
                pairs = pairs or [pair for pair in node.value if fold(pair[0].value) == fold(step)]
                if pairs:
                    line, node = pairs[0][0].start_mark.line, pairs[0][1]
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int):
                node = node.value[min(step, len(node.value) - 1)] if node.value else node
                line = node.start_mark.line
        return line + 1


def fold(key: object) -> str:
    """Return a key in lower case and without surrounding spaces, for comparing keys."""
    return str(key).strip().casefold()


def load_document(
    path: str | os.PathLike[str],
    name: str | None = None,
    *,
    keep_text: bool = False,
    limit: int = MAX_DOCUMENT_BYTES,
    encoding: str | None = None,
) -> Document:
    """Read a `.json` file as JSON and any other as YAML. A repeated key is refused.

    With `keep_text`, each YAML scalar stays the text that was typed (an empty one is None).
    """
    name = name or os.fspath(path)
    text = read_text(path, name, limit, encoding)
    if os.fspath(path).lower().endswith((".json", ".ipynb")) and text.strip():
        return Document(_json_data(text, name), name, text)
    return yaml_document(text, name, keep_text)


def yaml_document(
    text: str, name: str, keep_text: bool = False, allows_repeats: bool = False
) -> Document:
    """With `allows_repeats`, the last of two equal keys wins, as it does in Jupyter Book."""
    root = compose(text, name)
    if root is None:
        raise InputError(f"{name}: the file is empty")
    return Document(to_data(root, name, keep_text, allows_repeats), name, text)


def _json_data(text: str, name: str) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping = dict(pairs)
        if len(mapping) < len(pairs):
            root = Document(None, name, text)._root
            if root is not None:
                to_data(root, name, keep_text=True)  # This raises the same error with its line.
            keys = [key for key, _ in pairs]
            raise InputError(f"{name}: the key '{max(mapping, key=keys.count)}' is repeated")
        return mapping

    try:
        data = json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        cause = error.msg
        if text[: error.pos].rstrip().endswith(",") and text[error.pos : error.pos + 1] in "]}":
            cause = "a comma before the closing bracket"
        elif found := text[error.pos :].partition("\n")[0]:
            cause += f" (found {found[:30]!r})"
        raise InputError(f"{name}:{error.lineno}: not valid JSON: {cause}") from None
    except RecursionError:
        raise too_deep(name) from None
    except InputError:
        raise
    except ValueError:
        raise InputError(f"{name}: a number has too many digits") from None
    level = [data]  # Descend one level per pass. Any values left at the end are nested too deeply.
    for _ in range(MAX_DEPTH + 1):
        lists = [value for value in level if isinstance(value, list)]
        mappings = [value.values() for value in level if isinstance(value, dict)]
        level = [*chain(*lists, *mappings)]
    if level:
        raise too_deep(name)
    return data
