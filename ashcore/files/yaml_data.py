"""Parses YAML into plain data, without YAML 1.1's surprises: `no` is text, and `010` is ten."""

import math
import re
import unicodedata
from typing import Any

import yaml

from ashcore.errors import InputError

MAX_DEPTH = 100
MAX_VALUES = 2_000_000

_NOT_FINITE = {".nan": math.nan, ".inf": math.inf, "+.inf": math.inf, "-.inf": -math.inf}
_WORDS = {"true": True, "false": False, "null": None, "~": None, **_NOT_FINITE}
_CORE = "tag:yaml.org,2002:"
_TYPE_OF_TAG: dict[str, Any] = {"int": int, "float": float | int, "bool": bool, "null": type(None)}
_INTEGER = re.compile(r"[-+]?[0-9]+(_[0-9]+)*")
_FLOAT = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_ODD_SPACE = "([\xa0\u2000-\u200a\u202f\u205f\u3000])"
# This finds a look-alike of a space after a key's colon, after a list's dash, or as indentation.
_MISPLACED_SPACE = re.compile(
    rf"[ -]*[^:#]+:{_ODD_SPACE}(?!.*:(?: |$))| *-{_ODD_SPACE}| *{_ODD_SPACE}\s*(?:-\s|[\w-]+:)"
)
_LONGEST_NUMBER = 4000  # Longer runs of digits stay text, as Python refuses to parse them.


class _UntypedLoader(getattr(yaml, "CBaseLoader", yaml.BaseLoader)):  # type: ignore[misc]
    def resolve(self, *_: object) -> str:
        """Return no tag, so that a node has a tag only if the file gave it one."""
        return ""


def compose(text: str, name: str) -> yaml.Node | None:
    """Parse YAML into a tree of nodes that know their lines. Return None for an empty text."""
    try:
        _check_events(text, name)
        root: yaml.Node | None = yaml.compose(text, _UntypedLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = mark.line + 1 if mark else 1
        cause = ", ".join(filter(None, (error.context, error.problem)))
        lines = text.split("\n")
        if "\t" in "".join(lines[line - 1 : line]):
            cause += "; indent with spaces, not tabs"
        elif error.context_mark and "：" in "".join(lines[error.context_mark.line :][:1]):
            line, cause = error.context_mark.line + 1, "a key ends with ': ', not with '：'"
        else:  # A look-alike of a space may cause an error a line later, so check two lines.
            filled = [pair for pair in enumerate(lines[:line], 1) if pair[1].strip()]
            for number, source in filled[-2:]:
                _refuse_odd_space(source, f"{name}:{number}")
        raise InputError(f"{name}:{line}: not valid YAML: {cause}") from None
    except yaml.YAMLError as error:
        raise InputError(f"{name}: not valid YAML: {str(error).splitlines()[0]}") from None
    return root


def _check_events(text: str, name: str) -> None:
    """Refuse YAML that `yaml.compose` would silently misread or would crash on.

    Composing drops a bare `!` tag, takes a no-break space for a letter, and recurses in C.
    """
    depth, lines = 0, text.split("\n")
    for event in yaml.parse(text, _UntypedLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        assert event.start_mark
        line, column = event.start_mark.line, event.start_mark.column
        place = f"{name}:{line + 1}"
        if getattr(event, "tag", None) == "!":
            raise _unknown_tag(place, "!")
        if depth > MAX_DEPTH:
            raise too_deep(place)
        if isinstance(event, yaml.ScalarEvent) and not (event.style or event.value.isascii()):
            source = "".join(lines[line : line + 1])
            if not source[:column].strip():  # Text at the start of a line may be a key.
                _refuse_odd_space(source, place)


def _refuse_odd_space(line: str, place: str) -> None:
    """Raise InputError if a line has a look-alike of a space where YAML needs a real space."""
    if found := _MISPLACED_SPACE.match(line):
        space = "".join(filter(None, found.groups()))
        cause = f"it has the character U+{ord(space):04X} ({unicodedata.name(space).lower()})"
        raise InputError(f"{place}: not valid YAML: {cause}; type an ordinary space in its place")


def _unknown_tag(place: str, tag: str) -> InputError:
    advice = "put the value in quotes, or for a negation write 'not'"
    return InputError(f"{place}: YAML takes '{tag.replace(_CORE, '!!')}' for a tag; {advice}")


def too_deep(place: str) -> InputError:
    return InputError(f"{place}: nested deeper than the limit of {MAX_DEPTH} levels")


def to_data(root: yaml.Node, name: str, keep_text: bool, allows_repeats: bool = False) -> Any:
    sizes: dict[int, int] = {}

    def place(node: yaml.Node) -> str:
        return f"{name}:{node.start_mark.line + 1}"

    def size(node: yaml.Node, depth: int) -> int:
        """Return how many values a node expands to, and refuse too many or too deep aliases."""
        if isinstance(node, yaml.ScalarNode):
            return 1
        if depth > MAX_DEPTH:
            raise too_deep(place(node))
        if id(node) not in sizes:
            mapping = isinstance(node, yaml.MappingNode)
            children = [value for _, value in node.value] if mapping else node.value
            sizes[id(node)] = 1 + sum(size(child, depth + 1) for child in children)
        if sizes[id(node)] > MAX_VALUES:
            cause = f"more than the limit of {MAX_VALUES:,} values, aliases counted"
            raise InputError(f"{place(node)}: {cause}")
        return sizes[id(node)]

    def build(node: yaml.Node, depth: int) -> Any:
        if node.tag and node.tag not in (f"{_CORE}map", f"{_CORE}seq"):
            return _tagged_scalar(node, place(node), keep_text)
        if isinstance(node, yaml.ScalarNode):
            return node.value if node.style else _plain_scalar(node.value, keep_text)
        if depth > MAX_DEPTH:
            raise too_deep(place(node))
        if isinstance(node, yaml.SequenceNode):
            return [build(child, depth + 1) for child in node.value]
        own: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"{place(key)}: a key must be plain text")
            if key.tag not in ("", f"{_CORE}str"):
                raise _unknown_tag(place(key), key.tag)
            if key.value in own and not allows_repeats:
                raise InputError(f"{place(key)}: the key '{key.value}' is repeated")
            own[key.value] = build(value, depth + 1)
        return _merged(own, place(node)) if "<<" in own else own

    size(root, 1)
    return build(root, 1)


def _merged(own: dict[str, Any], place: str) -> dict[str, Any]:
    bases = own.pop("<<")
    for base in bases if isinstance(bases, list) else [bases]:
        if not isinstance(base, dict):
            raise InputError(f"{place}: '<<' merges mappings only")
        own = base | own
    return own


def _tagged_scalar(node: yaml.Node, place: str, keep_text: bool) -> Any:
    kind = node.tag.removeprefix(_CORE)
    if isinstance(node, yaml.ScalarNode) and kind in ("str", "timestamp"):
        return node.value
    if not (isinstance(node, yaml.ScalarNode) and kind in _TYPE_OF_TAG):
        raise _unknown_tag(place, node.tag)
    value = _plain_scalar(node.value, keep_text=False)
    if not isinstance(value, _TYPE_OF_TAG[kind]):
        raise InputError(f"{place}: '{node.value}' is not a value of the type !!{kind}")
    return node.value if keep_text else float(value) if kind == "float" else value


def _plain_scalar(text: str, keep_text: bool) -> Any:
    if not text:
        return None
    if keep_text or len(text) > _LONGEST_NUMBER:
        return text
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text):
        return float(text)
    return _WORDS.get(text.lower(), text)
