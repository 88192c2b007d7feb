"""The wall that several chapters run into."""

from ashcore.games.ashdeck import Ashdeck


def deck_damage(game: Ashdeck) -> int:
    """The deck is never refilled, so no fight deals more than this."""
    return sum(game.cards[card].damage for card in game.deck)
