"""Plays an expedition: a series of ever harder fights, which pay gold or cost HP."""

import copy
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ashcore.games.ashdeck.actions import END_TURN, FIXED_STRATEGY
from ashcore.games.ashdeck.digest import compact_json, fnv1a
from ashcore.games.ashdeck.kernel import Ashdeck
from ashcore.games.protocol import Outcome
from ashcore.games.script import play

__all__ = ["Expedition", "Fight", "expedition"]

FIGHTS = 16
DIFFICULTY_STEP = 4
FIRST_SEED = 900


class Fight(NamedTuple):
    """One fight of an expedition. `reward` is its gold; `gold` and `hp` are the running totals."""

    seed: int
    enemy_hp: int
    outcome: Outcome
    cards_played: int
    rejected: int
    reward: int
    gold: int
    hp: int
    digest: str


class Expedition(NamedTuple):
    """The fights in order (fewer than asked for if HP ran out), the gold won and the HP left."""

    fights: tuple[Fight, ...]
    gold: int
    hp: int

    @property
    def digest(self) -> str:
        """A hash of each fight's digest, the gold and the HP left."""
        digests = [fight.digest for fight in self.fights]
        return fnv1a(compact_json({"fights": digests, "gold": self.gold, "hp": self.hp}))


def pay_or_punish(params: Mapping[str, int], outcome: Outcome) -> tuple[int, int]:
    """Return the gold that a fight with this outcome pays, and the HP that it costs."""
    return (params["rewardGold"], 0) if outcome == "won" else (0, params["punishHp"])


def expedition(
    game: Ashdeck,
    seed: int | None = None,
    *,
    fights: int = FIGHTS,
    step: int = DIFFICULTY_STEP,
    settle: Callable[[Mapping[str, int], Outcome], tuple[int, int]] = pay_or_punish,
) -> Expedition:
    """Play the fixed strategy against enemies whose HP rises by `step` each fight.

    Fight k (from 0) has seed 900 + k, unless `seed` is given for all. Each fight starts at full
    `playerHp`; the expedition's own HP is a separate count, and ends it at 0.
    """
    records: list[Fight] = []
    gold, hp = 0, game.params["playerHp"]
    while len(records) < fights and hp > 0:
        enemy_hp = game.params["enemyHp"] + step * len(records)
        # `with_params` is avoided, because it would refuse an enemyHp above the valid range.
        harder = copy.copy(game)
        harder.params = {**game.params, "enemyHp": enemy_hp}
        deal = FIRST_SEED + len(records) if seed is None else seed
        run = play(harder, deal, FIXED_STRATEGY)
        reward, cost = settle(game.params, run.outcome)
        gold, hp = gold + reward, max(0, hp - cost)
        cards = sum(action != END_TURN for action in run.accepted)
        digest = harder.digest(run.state)
        fight = Fight(deal, enemy_hp, run.outcome, cards, run.rejected, reward, gold, hp, digest)
        records.append(fight)
    return Expedition(tuple(records), gold, hp)
