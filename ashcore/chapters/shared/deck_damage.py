"""Computes the most damage that the card game's deck can deal in one fight."""

from ashcore.games.ashdeck import Ashdeck


def deck_damage(game: Ashdeck) -> int:
    """Return the total damage of all the cards. No fight deals more: the deck is never refilled."""
    return sum(game.cards[card].damage for card in game.deck)
