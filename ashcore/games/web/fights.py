"""Defines the fights that Python, Node and Chromium all play, and the results that they return."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from ashcore.games.ashdeck import Ashdeck
from ashcore.games.ashdeck.spec import Spec
from ashcore.games.script import play


class ScriptedFight(NamedTuple):
    seed: int
    actions: Sequence[str]


class FightBatch(NamedTuple):
    spec: Spec
    fights: Sequence[ScriptedFight]


class Ending(NamedTuple):
    """How a fight ended: its last state's digest, its count of illegal actions, and its outcome."""

    digest: str
    rejected: int
    outcome: str

    @classmethod
    def from_report(cls, report: Mapping[str, Any]) -> Self:
        return cls(report["digest"], report["rejected"], report["outcome"])


class Replay(NamedTuple):
    """The endings that a JavaScript runtime gave, in order, and a hash of its kernel's source."""

    endings: list[Ending]
    kernel_hash: str


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def play_in_python(batches: Iterable[FightBatch]) -> list[Ending]:
    endings = []
    for spec, fights in batches:
        game = Ashdeck(spec)
        runs = (play(game, seed, actions) for seed, actions in fights)
        endings += [Ending(game.digest(run.state), run.rejected, run.outcome) for run in runs]
    return endings


def disagreements(ours: Sequence[Ending], theirs: Sequence[Ending]) -> int:
    return sum(one != other for one, other in zip(ours, theirs, strict=True))
