"""Parses typed actions: `p2` plays the card at index 2, and `e` ends the turn."""

import re

from ashcore.errors import InputError

END_TURN = "e"

FIXED_STRATEGY = ("p0", "p0", "p0", "p0", END_TURN) * 5

_PLAY = re.compile(r"p0*([0-9]+)")


def parse_actions(text: str) -> tuple[str, ...]:
    """Split text such as "p0 p2, e" into actions. Any other word raises InputError."""
    actions = []
    for number, word in enumerate(text.replace(",", " ").split(), 1):
        if word.lower() == END_TURN:
            actions.append(END_TURN)
        elif match := _PLAY.fullmatch(word.lower()):
            actions.append(f"p{match[1]}")
        else:
            advice = "write p0, p1, … to play a card and e to end the turn"
            raise InputError(f"action {number} is '{word}'; {advice}")
    return tuple(actions)
