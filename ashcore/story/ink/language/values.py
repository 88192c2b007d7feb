"""The values of ink that Python lacks, and how values read as text or as a condition."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple


class ListType:
    """What a `LIST` line declares."""

    def __init__(self, name: str, numbers: Mapping[str, int]) -> None:
        self.name = name
        self.items = {
            key: ListItem(int(number), name, key, self) for key, number in numbers.items()
        }

    def numbered(self, number: int) -> list["ListItem"]:
        return [item for item in self.items.values() if item.number == number][:1]


class ListItem(NamedTuple):
    number: int
    type_name: str
    name: str
    type: ListType


@dataclass(frozen=True)
class InkList:
    """An empty list remembers its `types`, for `LIST_ALL` and `LIST_INVERT`."""

    items: frozenset[ListItem]
    types: frozenset[ListType]

    def __bool__(self) -> bool:
        return bool(self.items)

    def everything(self) -> set[ListItem]:
        return {item for kind in self.types for item in kind.items.values()}


def ink_list(items: Iterable[ListItem], types_if_empty: Iterable[ListType] = ()) -> InkList:
    members = frozenset(items)
    return InkList(members, frozenset([item.type for item in members] or types_if_empty))


@dataclass(frozen=True)
class DivertTarget:
    path: str


@dataclass(frozen=True)
class Reference:
    """A `ref` argument: a global, or a temporary of the call at `depth`."""

    name: str
    depth: int | None


@dataclass(frozen=True)
class Fault:
    """The result of an operation that stops the story with an error."""

    message: str


class TooLarge(Exception):
    """A number or a string has grown past what can be analysed."""


def as_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, InkList):
        return ", ".join(item.name for item in sorted(value.items))
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)
