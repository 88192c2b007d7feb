"""Measures how many different combinations, such as sets of cards, a game offers per rule."""

from collections.abc import Callable, Hashable, Iterable, Set
from dataclasses import dataclass
from typing import Generic, TypeVar

from ashcore.analysis.search import DEFAULT_LIMITS, Limits, explore
from ashcore.errors import InputError
from ashcore.games.protocol import Game, S

__all__ = ["Emergence", "Reach", "measure_emergence"]

C = TypeVar("C", bound=Hashable)


@dataclass(frozen=True)
class Reach(Generic[C]):
    """One seed's search: the combinations offered, the state count, and whether it finished."""

    seed: int
    offered: frozenset[C]
    states: int
    complete: bool


@dataclass(frozen=True)
class Emergence(Generic[C]):
    """The combinations that play offered on each seed, and the number of rules in the game."""

    per_seed: tuple[Reach[C], ...]
    rules: int

    @property
    def reachable(self) -> frozenset[C]:
        """The combinations offered on at least one seed."""
        return frozenset().union(*(reach.offered for reach in self.per_seed))

    @property
    def score(self) -> int:
        """Combinations per rule, per mille: a proxy that depends on the seeds."""
        return 1000 * len(self.reachable) // self.rules

    @property
    def complete(self) -> bool:
        """Whether every search was complete. If not, the score is only a lower bound."""
        return all(reach.complete for reach in self.per_seed)


def measure_emergence(
    game: Game[S],
    seeds: Iterable[int],
    offered: Callable[[Iterable[S]], Set[C]],
    rules: int,
    limits: Limits = DEFAULT_LIMITS,
) -> Emergence[C]:
    """Search each seed and return the combinations found. `offered` lists those in given states."""
    if rules < 1:
        raise InputError("emergence is counted per rule, so there must be at least one")

    def reach(seed: int) -> Reach[C]:
        search = explore(game, seed, limits)
        return Reach(seed, frozenset(offered(search.states)), len(search.states), search.complete)

    return Emergence(tuple(map(reach, seeds)), rules)
