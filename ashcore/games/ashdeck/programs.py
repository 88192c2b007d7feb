"""Finds turn programs, which are the sets of cards that can be played together in one turn."""

from collections import Counter
from collections.abc import Iterable

from ashcore.errors import InputError
from ashcore.games.ashdeck.kernel import Ashdeck
from ashcore.games.ashdeck.state import State

__all__ = ["closure", "offered"]

MAX_PROGRAMS = 200_000

Program = tuple[str, ...]


class TooManyPrograms(InputError):
    def __init__(self) -> None:
        super().__init__(f"the deck allows more than {MAX_PROGRAMS:,} turn programs")


def programs(game: Ashdeck, cards: Iterable[str], energy: int) -> set[Program]:
    """Each choice from `cards` that fits a hand and that `energy` pays for."""
    choices: list[tuple[Program, int]] = [((), energy)]
    for card, copies in sorted(Counter(cards).items()):
        cost = game.cards[card].cost
        for chosen, left in choices.copy():
            room = game.params["handSize"] - len(chosen)
            for n in range(1, min(copies, room) + 1):
                if n * cost <= left:
                    choices.append((chosen + (card,) * n, left - n * cost))
            if len(choices) - 1 > MAX_PROGRAMS:
                raise TooManyPrograms
    return {chosen for chosen, _ in choices if chosen}


def closure(game: Ashdeck) -> set[Program]:
    """Return every set of cards playable in one turn. Over 200,000 sets raise InputError."""
    return programs(game, game.deck, game.params["energyMax"])


def offered(game: Ashdeck, states: Iterable[State]) -> set[Program]:
    """Return every set of cards that can be played in one turn from any of `states`."""
    holdings = {(state.hand, state.energy) for state in states if state.outcome == "ongoing"}
    found: set[Program] = set()
    for hand, energy in {(tuple(sorted(hand)), energy) for hand, energy in holdings}:
        found |= programs(game, hand, energy)
    return found
