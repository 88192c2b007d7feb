"""A game holds the rules, a state holds a position, and the analyses know neither."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol, Self, TypeVar

from ashcore.errors import InputError, suggest

Outcome = Literal["ongoing", "won", "lost"]

S = TypeVar("S", bound=Hashable)


class Parameter(NamedTuple):
    """A whole number that a designer can turn: its value, what is valid, and what to try."""

    value: int
    valid: range
    declared: range | None = None

    @property
    def span(self) -> range:
        """What sweeps and probes try: as declared, or from the least valid to twice the value."""
        if self.declared is not None:
            return self.declared
        highest = min(self.value + abs(self.value), self.valid[-1])
        return range(self.valid[0], highest + 1)


class Invariant(NamedTuple):
    """What no step may break: `holds(game, before, action, after)`. `kind` groups it in reports."""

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
        """The numbers that sweeps and probes may turn, by name."""

    @property
    def invariants(self) -> Sequence[Invariant]:
        """What every step must keep true. There may be none."""

    def with_params(self, values: Mapping[str, int]) -> Self:
        """The same rules with some parameters changed. This game stays as it is."""

    def start(self, seed: int) -> S:
        """The opening position."""

    def actions(self, state: S) -> Sequence[str]:
        """The legal actions, always in the same order. There are none once the game has ended."""

    def step(self, state: S, action: str) -> S:
        """The position after an action. One that is not legal returns `state` unchanged."""

    def outcome(self, state: S) -> Outcome:
        """Whether the game goes on, is won or is lost."""

    def digest(self, state: S) -> str:
        """A short text that is the same in every process, and differs when the position does."""


def parameter(game: Game[Any], name: str) -> Parameter:
    """The parameter called `name`, or an InputError that suggests the nearest."""
    parameters = game.parameters
    if name not in parameters:
        raise InputError(f"no parameter '{name}'{suggest(name, parameters)}")
    return parameters[name]


def require_valid(game: Game[Any], name: str, value: int) -> None:
    valid = parameter(game, name).valid
    if not isinstance(value, int) or value not in valid:
        raise InputError(f"{name} should be from {valid[0]} to {valid[-1]}, not {value!r}")
