"""Tracks the position in compiled ink through diverts, calls and threads, and counts visits."""

from typing import NamedTuple

from ashcore.story.ink.language import script
from ashcore.story.ink.language.script import Address, Container
from ashcore.story.ink.lowering.facts import StoryFacts, knot_of
from ashcore.story.ink.lowering.graph import VISITS, InkOutcome
from ashcore.story.ink.lowering.memory import Frame, InkSnapshot, Memory, Thread
from ashcore.story.ink.lowering.terms import VOID, ZERO, Read, call, known

TURNS = "TURNS()"
TURNS_SINCE = "turns since "


class Pause(NamedTuple):
    """The interpreter's state where play may branch, and why it stopped, such as "condition"."""

    reason: str
    snapshot: InkSnapshot


class Halt(Exception):
    """Raised to stop the interpreter at a branch, an ending or an error, which `result` holds."""

    def __init__(self, result: Pause | InkOutcome) -> None:
        self.result = result


class Cursor(Memory):
    def __init__(self, facts: StoryFacts, snapshot: InkSnapshot) -> None:
        super().__init__(snapshot)
        self.facts, self.story = facts, facts.story
        self.came_from: Container | None = None

    @property
    def place(self) -> str:
        return self.story.place(self.at)

    def pause(self, reason: str) -> Halt:
        return Halt(Pause(reason, self.snapshot()))

    def error(self, message: str) -> Halt:
        return Halt(InkOutcome("error", self.place, message))

    def find(self, path: str) -> Address:
        if (found := self.story.find(path, self.at.container)) is None:
            raise self.error(f"there is nothing at '{path}' to divert to")
        return found

    def find_start(self, path: str) -> Address:
        """Return the address of the first instruction at `path`, skipping the container's entry.

        Skipping the entry means that a knot which diverts to itself does not count another visit.
        """
        container, position = self.find(path)
        return Address(container, max(position, 0))

    def container_at(self, path: str) -> Container:
        container, position = self.find(path)
        found = container if position < 0 else container.content[position]
        return found if isinstance(found, Container) else container

    def enter(self) -> None:
        """Step into nested containers, counting a visit to each, until an instruction is next."""
        container, position = self.at
        while position < len(container.content):
            inner = container if position < 0 else container.content[position]
            if not isinstance(inner, Container):
                break
            self._count(inner, at_start=True)
            self.at = container, position = Address(inner, 0)

    def advance(self) -> None:
        self.came_from = self.at.container
        container, position = self.at
        while position + 1 >= len(container.content):
            if container.parent is None or container.index is None:
                self._run_out()
                return
            container, position = Address(container.parent, container.index)
        self.at = Address(container, position + 1)

    def jump(self, target: Address, origin: Container | None) -> None:
        """Move to `target`, counting a visit to each container entered on the way from `origin`."""
        self.at, self.came_from = target, origin
        container, position = target
        if not 0 <= position < len(container.content):
            return
        inside = set(origin.lineage()) if origin else set()
        at_start = position == 0
        for outer in container.lineage():
            if outer in inside and not outer.flags & script.COUNTS_AT_START_ONLY:
                break
            self._count(outer, at_start)
            at_start = at_start and outer.index == 0

    def push(self, kind: str, target: Address) -> None:
        self.limit_repeats(sum(frame.back == self.at for frame in self.frames))
        self.frames += (Frame(kind, self.at, self.evaluating),)
        self.evaluating = False
        if kind == "tunnel":
            for name in self.facts.temps[knot_of(target.container)]:
                self.assign_temp(name, len(self.frames) - 1, ZERO)

    def pop(self, kind: str) -> None:
        frame = self.frames[-1]
        if frame.kind != kind or frame.back is None:
            written = "'->->'" if kind == "tunnel" else "'~ return'"
            raise self.error(f"found {written} with no {kind} to return from")
        self.frames, self.at, self.evaluating = self.frames[:-1], frame.back, frame.was_evaluating
        if kind == "function" and self.strings and not self.in_label():
            self.strings[-1] = call("trim", self.strings[-1])

    def in_label(self) -> bool:
        """Return whether the string being built is a choice's text, not an ordinary ink string."""
        return getattr(self.strings[-1], "kind", None) is frozenset

    def start_thread(self) -> None:
        self.advance()
        self.limit_repeats(sum(thread.at == self.at for thread in self.threads))
        self.threads += (Thread(self.at, self.frames),)

    def end_thread(self) -> None:
        (self.at, self.frames), self.threads = self.threads[-1], self.threads[:-1]
        self.advance()

    def limit_repeats(self, repeats: int) -> None:
        if repeats >= self.facts.bounds.recursion[self.place]:
            raise Halt(InkOutcome("bound", self.place, "recursion"))

    def take_turn(self) -> None:
        if self.facts.counts_turns:
            self.assign(TURNS, call("+", Read(TURNS), known(1)))
        for container in self.facts.timed:
            name = TURNS_SINCE + container.path
            self.assign(name, call("next turn", Read(name)))

    def _run_out(self) -> None:
        if self.frames[-1].kind == "function":
            self.pop("function")
            if self.evaluating:
                self.stack.append(VOID)
            self.advance()
        elif self.threads:
            self.end_thread()
        else:
            raise self.pause("out of content")

    def _count(self, container: Container, at_start: bool) -> None:
        if at_start or not container.flags & script.COUNTS_AT_START_ONLY:
            if container.flags & script.COUNTS_VISITS:
                name = VISITS + container.path
                self.assign(name, call("+", Read(name), known(1)))
            if container.flags & script.COUNTS_TURNS:
                self.assign(TURNS_SINCE + container.path, ZERO)
