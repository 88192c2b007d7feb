"""The work that every runtime is given, and the answer that each gives back."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from ashcore.games.ashdeck import Ashdeck
from ashcore.games.ashdeck.spec import Spec
from ashcore.games.script import play


class Fight(NamedTuple):
    seed: int
    actions: Sequence[str]


class Batch(NamedTuple):
    spec: Spec
    fights: Sequence[Fight]


class Ending(NamedTuple):
    """What is compared. A rejected action changes no state, so the digest alone would miss it."""

    digest: str
    rejected: int
    outcome: str

    @classmethod
    def from_report(cls, report: Mapping[str, Any]) -> Self:
        return cls(report["digest"], report["rejected"], report["outcome"])


class Replay(NamedTuple):
    """A JavaScript runtime's endings, batch after batch, and the hash of the kernel it held."""

    endings: list[Ending]
    kernel_hash: str


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def play_in_python(batches: Iterable[Batch]) -> list[Ending]:
    endings = []
    for spec, fights in batches:
        game = Ashdeck(spec)
        runs = (play(game, seed, actions) for seed, actions in fights)
        endings += [Ending(game.digest(run.state), run.rejected, run.outcome) for run in runs]
    return endings


def disagreements(ours: Sequence[Ending], theirs: Sequence[Ending]) -> int:
    return sum(one != other for one, other in zip(ours, theirs, strict=True))
