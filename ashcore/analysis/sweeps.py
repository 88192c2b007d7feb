"""Plays a game at each of several values of one parameter, and counts the wins."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from ashcore.analysis.players import Attempt, Player
from ashcore.errors import InputError
from ashcore.games.protocol import Game, require_valid
from ashcore.rates import Rate

__all__ = ["Point", "sweep"]


class Point(NamedTuple):
    """One value of the swept parameter, and the result of playing each seed at that value."""

    value: int
    attempts: tuple[Attempt, ...]

    @property
    def wins(self) -> Rate:
        """The wins out of all the seeds. An undecided seed counts as not won."""
        return Rate(sum(attempt.won is True for attempt in self.attempts), len(self.attempts))

    @property
    def undecided(self) -> int:
        """The number of seeds on which a limit stopped the player before a win or a loss."""
        return sum(attempt.won is None for attempt in self.attempts)

    def mean(self, measure: Callable[[Any], float]) -> float:
        """Average `measure` over each seed's final state. Raise ValueError if a seed has none."""
        if any(attempt.state is None for attempt in self.attempts):
            raise ValueError(f"at {self.value} the player left some seeds unplayed")
        return fmean(measure(attempt.state) for attempt in self.attempts)


def sweep(
    game: Game[Any], name: str, values: Iterable[int], seeds: Sequence[int], player: Player
) -> list[Point]:
    """Play every seed at each of the `values` of the parameter `name`, and return a point for each.

    Raises InputError for an unknown parameter, an invalid value, or no seeds.
    """
    if not seeds:
        raise InputError("a sweep needs at least one seed")
    values = list(values)
    for value in values:
        require_valid(game, name, value)
    games = ((value, game.with_params({name: value})) for value in values)
    return [Point(value, tuple(player(tuned, seed) for seed in seeds)) for value, tuned in games]
