"""Holds the ink runtime's state (call stack, threads, choices), with symbolic values."""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from ashcore.story.ink.language.script import Address, Container
from ashcore.story.ink.language.values import DivertTarget, Reference
from ashcore.story.ink.lowering.terms import Known, Read, Term, reads


class Frame(NamedTuple):
    """A frame of ink's call stack, which returns to `back`. `kind` is "function", "tunnel" or "".

    A temporary that is not listed in `temps` is stored in the variable named by `temp_variable`.
    """

    kind: str = ""
    back: Address | None = None
    was_evaluating: bool = False
    temps: tuple[tuple[str, Term], ...] = ()


Frames = tuple[Frame, ...]


class Offer(NamedTuple):
    """A choice that the interpreter has passed, which the player is offered if `guard` holds."""

    at: Address
    guard: Term
    frames: Frames
    came_from: Container | None
    places: frozenset[str]


class Thread(NamedTuple):
    """A suspended ink thread, which resumes at `at` when the thread that it started finishes."""

    at: Address
    frames: Frames


class InkSnapshot(NamedTuple):
    """An immutable copy of the interpreter's state. Equal snapshots share a point in the graph."""

    at: Address
    evaluating: bool = False
    frames: Frames = (Frame(),)
    threads: tuple[Thread, ...] = ()
    offers: tuple[Offer, ...] = ()
    stack: tuple[Term, ...] = ()
    strings: tuple[Term, ...] = ()


def temp_variable(name: str, depth: int) -> str:
    return f"{name} (temp {depth})"


def affects_control_flow(term: Term) -> bool:
    """Return whether `term` is a constant divert target or `ref`, which snapshots must keep."""
    return isinstance(term, Known) and term.kind in (DivertTarget, Reference)


class Memory:
    """The interpreter's mutable state. `effects` lists the assignments made since the snapshot."""

    def __init__(self, snapshot: InkSnapshot) -> None:
        self.at, self.evaluating, self.frames, self.threads, self.offers = snapshot[:5]
        self.stack, self.strings = list(snapshot.stack), list(snapshot.strings)
        self.effects: list[tuple[str, Term]] = []

    def snapshot(self) -> InkSnapshot:
        held = (self.frames, self.threads, self.offers, tuple(self.stack), tuple(self.strings))
        return InkSnapshot(self.at, self.evaluating, *held)

    def assign(self, name: str, term: Term) -> None:
        """Record the assignment `name = term`.

        A pending term that reads `name`, such as `x + 1` on the stack, still needs the old value.
        So that term is first assigned to a spare variable.
        """
        in_use, stale = set(reads(term)), {}

        def inspect(held: Term) -> Term:
            in_use.update(reads(held))
            if name in reads(held):
                stale[held] = held
            return held

        self._rewrite(inspect)
        spare = (f"a value kept from {name} ({number})" for number in count())
        for held in stale:
            copy = next(candidate for candidate in spare if candidate not in in_use)
            self.effects.append((copy, held))
            stale[held] = Read(copy)
        if stale:
            self._rewrite(lambda held: stale.get(held, held))
        self.effects.append((name, term))

    def hold_temp(self, name: str, depth: int, term: Term | None) -> None:
        self.frames = _with_temp(self.frames, depth, name, term)

    def assign_temp(self, name: str, depth: int, term: Term) -> None:
        """Assign a temporary variable. Other threads and pending choices keep its old value."""
        variable = temp_variable(name, depth)

        def pinned(frames: Frames) -> Frames:
            if depth >= len(frames) or frames[depth].kind == "function":
                return frames
            old = dict(frames[depth].temps).get(name, Read(variable))
            return _with_temp(frames, depth, name, old)

        self._rewrite_waiting(pinned)
        self.hold_temp(name, depth, None)
        self.assign(variable, term)
        if self.frames[depth].kind == "function":
            self.hold_temp(name, depth, Read(variable))

    def store_temps(self) -> None:
        """Move ink temporaries from call frames into variables, so that more graph points merge."""
        for depth, frame in enumerate(self.frames):
            for name, term in frame.temps:
                if not affects_control_flow(term):
                    self.assign_temp(name, depth, dict(self.frames[depth].temps)[name])

    def _rewrite_waiting(self, change: Callable[[Frames], Frames]) -> None:
        self.threads = tuple(t._replace(frames=change(t.frames)) for t in self.threads)
        self.offers = tuple(o._replace(frames=change(o.frames)) for o in self.offers)

    def _rewrite(self, change: Callable[[Term], Term]) -> None:
        def in_frames(frames: Frames) -> Frames:
            return tuple(
                f._replace(temps=tuple((k, change(v)) for k, v in f.temps)) if f.temps else f
                for f in frames
            )

        self.frames = in_frames(self.frames)
        self._rewrite_waiting(in_frames)
        self.offers = tuple(offer._replace(guard=change(offer.guard)) for offer in self.offers)
        self.stack = [change(term) for term in self.stack]
        self.strings = [change(term) for term in self.strings]


def _with_temp(frames: Frames, depth: int, name: str, term: Term | None) -> Frames:
    temps = {**dict(frames[depth].temps), name: term}
    kept = tuple((key, value) for key, value in sorted(temps.items()) if value is not None)
    return (*frames[:depth], frames[depth]._replace(temps=kept), *frames[depth + 1 :])
