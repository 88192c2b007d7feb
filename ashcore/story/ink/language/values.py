"""Defines the ink value types that Python lacks, such as lists and divert targets."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple


class ListType:
    """The named, numbered items that one `LIST` line of an ink story declares."""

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
    """An ink list value. `types` holds the LISTs that it draws on, even when it has no items."""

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
    """The variable behind an ink `ref` argument. `depth` is its call frame, or None if global."""

    name: str
    depth: int | None


def as_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, InkList):
        return ", ".join(item.name for item in sorted(value.items))
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)
