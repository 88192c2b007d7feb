"""Reads compiled ink into a tree of containers, and records where each instruction came from."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ashcore.errors import InputError
from ashcore.story.ink.language.values import ListType

_VERSIONS = range(18, 22)

# Compiled ink stores these bit flags in a container's `#f` field.
COUNTS_VISITS, COUNTS_TURNS, COUNTS_AT_START_ONLY = 1, 2, 4
# Compiled ink stores these bit flags in a choice's `flg` field.
HAS_CONDITION, HAS_START_TEXT, HAS_CHOICE_TEXT, IS_FALLBACK, ONCE_ONLY = 1, 2, 4, 8, 16


class Container:
    """A block of instructions in compiled ink, such as a knot.

    `index` is the block's position in its parent, or None if the block is reachable only by name.
    """

    def __init__(
        self, data: list[Any], parent: "Container | None", index: int | None, name: str = ""
    ) -> None:
        extras = data[-1] or {}
        self.parent, self.index = parent, index
        self.name: str = extras.get("#n", name)
        self.flags: int = extras.get("#f", 0)
        self.path: str = parent.path_of(self.name or index) if parent else ""
        self.content: list[Any] = [
            Container(item, self, position) if isinstance(item, list) else item
            for position, item in enumerate(data[:-1])
        ]
        self.named: dict[str, Container] = {
            item.name: item for item in self.content if isinstance(item, Container) and item.name
        }
        for key, item in extras.items():
            if isinstance(item, list):
                self.named[key] = Container(item, self, None, key)

    def path_of(self, step: object) -> str:
        return f"{self.path}.{step}" if self.path else str(step)

    def lineage(self) -> Iterator["Container"]:
        container: Container | None = self
        while container:
            yield container
            container = container.parent


class Address(NamedTuple):
    """The location of an instruction. Position -1 means that play is about to enter `container`."""

    container: Container
    position: int


def is_fallback(choice: Address) -> bool:
    return bool(choice.container.content[choice.position].get("flg", 0) & IS_FALLBACK)


def ends_sequence(divert: Address) -> bool:
    """Return whether `divert` is the last branch of an ink sequence `{a|b}`, so always taken."""
    content = divert.container.content
    return content[:2] == ["ev", "visit"] and content[divert.position + 1 :] == ["nop"]


class InkStory:
    """A story written in ink, as `load_story` returns it.

    `sources` holds the text of each `.ink` file, and is empty for a story that came compiled.
    """

    def __init__(
        self,
        data: Mapping[str, Any],
        name: str,
        lines: Mapping[str, Sequence[Any]] | None = None,
        sources: Mapping[str, str] | None = None,
    ) -> None:
        self.name, self.sources, self._lines = name, dict(sources or {}), lines or {}
        if (version := data.get("inkVersion")) not in _VERSIONS:
            newer = isinstance(version, int) and version > _VERSIONS[-1]
            raise InputError(
                f"{name}: inkVersion {version} is {'newer than' if newer else 'not one of'} those "
                f"that ashcore reads, {_VERSIONS[0]} to {_VERSIONS[-1]}"
            )
        # This maps each instruction to its `FILE:LINE` or ink path, in script order.
        self.places: dict[Address, str] = {}
        # This holds every piece of text that a player may be shown.
        self.text: dict[Address, str] = {}
        self.labels: dict[Address, str] = {}  # This holds the text of each choice.
        self.label_starts: set[Address] = set()
        self._last_place = f"{Path(name).name}:1" if sources else name
        try:
            self.root = Container(data["root"], None, None)
            self.lists = {k: ListType(k, items) for k, items in data.get("listDefs", {}).items()}
            self._index(self.root, hidden=False, label=None)
        except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
            raise InputError(f"{name}: is not compiled ink; export it from Inky again") from None

    def instructions(self) -> Iterator[tuple[Address, Any]]:
        return ((at, at.container.content[at.position]) for at in self.places)

    def place(self, at: Address) -> str:
        return self.places.get(at) or self._own_place(at.container.path) or self.name

    def place_before_choices(self, at: Address) -> str:
        """Return where play stops if no choice is on offer, which is at the text above them."""
        if at not in self.labels:
            return self.place(at)
        of_choices = set(map(self.place, self.labels))
        container, end = at.container, at.position
        while True:
            above = (Address(container, each) for each in reversed(range(end)))
            texts = (self.place(each) for each in above if each in self.text)
            if place := next((each for each in texts if each not in of_choices), None):
                return place
            if container.parent is None or container.index is None:
                return self._own_place(container.path) or self.place(at)
            end, container = container.index, container.parent

    def full_place(self, typed: str) -> str:
        """Return the place that a user typed in its standard form: "14" becomes "gate.ink:14"."""
        file, _, line = typed.strip().rpartition(":")
        if not self.sources:
            return typed.strip()
        folder = Path(self.name).parent
        names = (name for name in self.sources if not file or folder / name == Path(file))
        return f"{next(names, file)}:{line}"

    def in_order(self, places: Iterable[str]) -> list[str]:
        """Return the places in natural order without repeats: "a.ink:9" comes before "a.ink:10"."""

        def key(place: str) -> list[Any]:
            return [int(p) if n % 2 else p for n, p in enumerate(re.split("([0-9]+)", place))]

        return sorted(set(places), key=key)

    @cached_property
    def visible_choices(self) -> list[Address]:
        return [at for at in self.labels if not is_fallback(at)]

    @cached_property
    def text_places(self) -> list[str]:
        return self.in_order(map(self.place, [*self.text, *self.visible_choices]))

    def ending_places(self, more: Iterable[str]) -> list[str]:
        """Return the place of every `END` in the script, together with the places in `more`."""
        ends = (at for at, item in self.instructions() if item == "end")
        written = (self.place(at) for at in ends if at.container.name != "global decl")
        return self.in_order([*written, *more])

    def refusal(self, place: str, cause: str) -> InputError:
        return InputError(f"{place}: {cause}" if self.sources else f"{self.name}: {place}: {cause}")

    def find(self, path: str, origin: Container) -> Address | None:
        """Return the address of an ink path, or None. A leading `.^` stands for `origin`."""
        found: Any = origin if path.startswith(".") else self.root
        steps = path.split(".")[2:] if path.startswith(".") else path.split(".")
        for count, step in enumerate(steps, 1):
            if not isinstance(found, Container):
                return None
            if step.isascii() and step.isdigit():
                if count == len(steps):
                    return Address(found, int(step))
                found = found.content[int(step)] if int(step) < len(found.content) else None
            else:
                found = found.parent if step == "^" else found.named.get(step)
        return Address(found, -1) if isinstance(found, Container) else None

    def _own_place(self, path: str) -> str | None:
        if not self.sources:
            return path
        return "{}:{}".format(*self._lines[path]) if path in self._lines else None

    def _index(
        self, container: Container, hidden: bool, label: Address | None, is_branch: bool = False
    ) -> None:
        """Record the place and the visible text of every instruction inside `container`.

        `hidden` is true inside a tag or a string. `label` is the choice whose text is being read.
        `is_branch` is true inside conditional text, such as `{a: this|that}`.
        """
        owners = self._find_labels(container)
        modes = [(hidden, label)]
        for position, item in enumerate(container.content):
            at = Address(container, position)
            hidden, label = modes[-1]
            if isinstance(item, Container):
                self._index(item, hidden, label, is_branch=label is not None)
                continue
            own = label or at
            place = self._own_place(own.container.path_of(own.position))
            self.places[at] = self._last_place = place or self._last_place
            if item in ("str", "#"):
                modes.append((False, owners[at]) if at in owners else (True, label))
            elif item in ("/str", "/#") and len(modes) > 1:
                modes.pop()
            elif not hidden and isinstance(item, str) and (item == "out" or item[:1] == "^"):
                words = "…" if item == "out" else item[1:]
                if words.strip():
                    self.text[at] = words
                if label and not (is_branch and self.labels[label].endswith("…")):
                    self.labels[label] += "…" if is_branch else words
            # The container named "s" holds the part of a choice's text that comes before `[`.
            elif label and item == {"->": ".^.s"}:
                self._index(container.named["s"], False, label)
        for name, child in container.named.items():
            if child.index is None and not (name == "s" and owners):
                self._index(child, *modes[0], is_branch=modes[0][1] is not None)

    def _find_labels(self, container: Container) -> dict[Address, Address]:
        """Map each `str` instruction that starts a choice's text to the address of that choice."""
        owners: dict[Address, Address] = {}
        depth = 0
        strings: list[Address] = []
        for position, item in enumerate(container.content):
            if item == "ev" and not depth:
                strings = []
            elif item == "str" and not depth:
                strings.append(Address(container, position))
            elif isinstance(item, dict) and "*" in item:
                parts = (item.get("flg", 0) & (HAS_START_TEXT | HAS_CHOICE_TEXT)).bit_count()
                owners |= dict.fromkeys(strings[:parts], Address(container, position))
                self.labels[Address(container, position)] = ""
            depth += (item == "str") - (item == "/str")
        self.label_starts.update(owners)
        return owners
