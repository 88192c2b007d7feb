"""Defines the `Game` protocol, through which the analyses can play any game."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol, Self, TypeVar

from ashcore.errors import InputError, suggest

Outcome = Literal["ongoing", "won", "lost"]

S = TypeVar("S", bound=Hashable)


class Parameter(NamedTuple):
    """An adjustable integer of a game: its value, its valid range, and an optional range to try."""

    value: int
    valid: range
    declared: range | None = None

    @property
    def span(self) -> range:
        """The values to try: `declared`, or else from the lowest valid to twice the value."""
        if self.declared is not None:
            return self.declared
        highest = min(self.value + abs(self.value), self.valid[-1])
        return range(self.valid[0], highest + 1)


class Invariant(NamedTuple):
    """A rule that `holds(game, before, action, after)` must confirm for every step of a game.

    `kind` groups invariants in reports.
    """

    name: str
    holds: Callable[[Any, Any, str, Any], bool]
    kind: str = ""


class Game(Protocol[S]):
    """The rules of a one-player game whose only chance is its seed.

    A state is any immutable, hashable value, and equal states must have the same future. So
    whatever chance decides later, such as a draw pile or a generator's state, lives in the state.
    """

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        """The game's adjustable numbers, by name."""

    @property
    def invariants(self) -> Sequence[Invariant]:
        """The rules that must hold after every step of the game. There may be none."""

    def with_params(self, values: Mapping[str, int]) -> Self:
        """Return a copy of the game with some parameters changed."""

    def start(self, seed: int) -> S:
        """Return the opening position for this seed."""

    def actions(self, state: S) -> Sequence[str]:
        """Return the legal actions, always in the same order, or none once the game has ended."""

    def step(self, state: S, action: str) -> S:
        """Return the position after `action`, or `state` unchanged if the action is illegal."""

    def outcome(self, state: S) -> Outcome:
        """Return whether the game is "ongoing", "won" or "lost" in this state."""

    def digest(self, state: S) -> str:
        """Return a short hash of the state, which must be the same in every process."""


def parameter(game: Game[Any], name: str) -> Parameter:
    """Return the parameter called `name`, or raise an InputError that suggests a similar name."""
    parameters = game.parameters
    if name not in parameters:
        raise InputError(f"no parameter '{name}'{suggest(name, parameters)}")
    return parameters[name]


def require_valid(game: Game[Any], name: str, value: int) -> None:
    valid = parameter(game, name).valid
    if not isinstance(value, int) or value not in valid:
        raise InputError(f"{name} should be from {valid[0]} to {valid[-1]}, not {value!r}")
