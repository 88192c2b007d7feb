"""Loads the written list of the game's rules. The emergence score divides by their number."""

from ashcore.files.documents import load_document
from ashcore.files.models import Model, validate


class Rules(Model):
    play: tuple[str, ...]
    invariants: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.play) + len(self.invariants)


def load_rules(path: str) -> Rules:
    return validate(Rules, load_document(path))
