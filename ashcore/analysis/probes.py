"""Tests whether a parameter can be removed, by checking whether changing it affects play."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, Literal, NamedTuple, TypeVar

from ashcore.errors import InputError
from ashcore.games.protocol import Game, Parameter, parameter
from ashcore.games.script import play

__all__ = ["Probe", "probe", "script_layer"]

MAX_VALUES = 1000

Verdict = Literal["active", "dormant", "dead", "unknown"]

G = TypeVar("G", bound=Game[Any])


class Probe(NamedTuple):
    """The result of varying one parameter to see whether a game plays out differently.

    The verdict is `active` if changing `value` by 1 changes the outcome, `dormant` if only a
    farther value in `span` does, `dead` if none does, and `unknown` if `max_values` ran out.
    `wakes_at` is the nearest value that changed the outcome (the lower, in a tie). `tried` lists
    those played.
    """

    name: str
    value: int
    span: range
    verdict: Verdict
    wakes_at: int | None
    tried: tuple[int, ...]

    def __str__(self) -> str:
        if self.verdict == "dormant":
            return f"dormant, wakes at {self.wakes_at}"
        if self.verdict == "dead":
            return f"dead from {self.span[0]} to {self.span[-1]}"
        if self.verdict == "unknown":
            return f"unknown, no change in the nearest {len(self.tried)} values"
        return self.verdict


def script_layer(actions: Iterable[str]) -> Callable[[Game[Any], int], str]:
    """Return a function for `probe` that plays `actions` and gives the last state's digest."""
    script = tuple(actions)
    return lambda game, seed: game.digest(play(game, seed, script).state)


def probe(
    game: G,
    name: str,
    layer: Callable[[G, int], str],
    seeds: Sequence[int],
    max_values: int = MAX_VALUES,
) -> Probe:
    """Try ever more distant values of a parameter, until the outcome of playing changes.

    `layer(game, seed)` plays the game once and returns a digest of the outcome. Only valid values
    are played. The verdict holds for these seeds and that way of playing, with every other
    parameter unchanged.
    """
    if not seeds:
        raise InputError("a probe needs at least one seed")
    knob = parameter(game, name)
    baseline = {seed: layer(game, seed) for seed in seeds}
    values = _values_to_try(knob)
    tried, wakes_at = [], None
    for value in islice(values, max_values):
        tried.append(value)
        moved = game.with_params({name: value})
        if any(layer(moved, seed) != digest for seed, digest in baseline.items()):
            wakes_at = value
            break
    verdict = judge(knob.value, wakes_at, tried_all=next(values, None) is None)
    return Probe(name, knob.value, knob.span, verdict, wakes_at, tuple(tried))


def judge(value: int, wakes_at: int | None, tried_all: bool) -> Verdict:
    """`wakes_at` is the nearest value that changed a digest, if any did."""
    if wakes_at is None:
        return "dead" if tried_all else "unknown"
    return "active" if abs(wakes_at - value) == 1 else "dormant"


def _values_to_try(knob: Parameter) -> Iterator[int]:
    """Yield valid values to try: the current value ± 1, then all of `knob.span`, nearest first."""
    here, low, high = knob.value, knob.span[0], knob.span[-1]
    near = [here - 1, here + 1]
    below = range(min(here - 2, high), low - 1, -1)
    above = range(max(here + 2, low), high + 1)
    wide = heapq.merge(below, above, key=lambda value: abs(value - here))
    return (value for value in chain(near, wide) if value in knob.valid)
