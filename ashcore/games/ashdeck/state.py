from typing import NamedTuple

from ashcore.games.protocol import Outcome


class State(NamedTuple):
    """A position in a fight. Cards are named by id; `pile` holds the cards to draw, next first.

    `played` is kept sorted, so the order of the discard pile never tells two states apart.
    """

    turn: int
    player_hp: int
    enemy_hp: int
    energy: int
    block: int
    hand: tuple[str, ...]
    pile: tuple[str, ...]
    played: tuple[str, ...]
    outcome: Outcome
