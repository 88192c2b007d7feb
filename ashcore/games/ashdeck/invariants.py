"""Defines the card game's invariants: conditions that must hold after every step of a fight."""

from collections.abc import Mapping
from typing import Protocol

from ashcore.games.ashdeck.spec import Card
from ashcore.games.ashdeck.state import State
from ashcore.games.protocol import Invariant


class _FightRules(Protocol):
    params: Mapping[str, int]
    cards: Mapping[str, Card]
    deck: tuple[str, ...]

    def actions(self, state: State) -> list[str]: ...


Ashdeck = _FightRules  # This protocol stands in for the class, to avoid a circular import.


def cards_conserved(game: Ashdeck, before: State, action: str, after: State) -> bool:
    return sorted(after.hand + after.pile + after.played) == sorted(game.deck)


def damage_accounted(game: Ashdeck, before: State, action: str, after: State) -> bool:
    dealt = sum(game.cards[card].damage for card in after.played)
    return dealt == game.params["enemyHp"] - after.enemy_hp


def energy_in_bounds(game: Ashdeck, before: State, action: str, after: State) -> bool:
    return 0 <= after.energy <= game.params["energyMax"]


def block_not_negative(game: Ashdeck, before: State, action: str, after: State) -> bool:
    return after.block >= 0


def hp_never_rises(game: Ashdeck, before: State, action: str, after: State) -> bool:
    return after.player_hp <= before.player_hp and after.enemy_hp <= before.enemy_hp


def rejection_changes_nothing(game: Ashdeck, before: State, action: str, after: State) -> bool:
    return after == before or action in game.actions(before)


INVARIANTS = (
    Invariant("cards are conserved", cards_conserved, "conservation"),
    Invariant("damage dealt equals the enemy's loss", damage_accounted, "conservation"),
    Invariant("energy stays within its bounds", energy_in_bounds, "unreachable"),
    Invariant("block is never negative", block_not_negative, "unreachable"),
    Invariant("neither HP rises", hp_never_rises, "monotone"),
    Invariant("a rejected action changes nothing", rejection_changes_nothing, "conservation"),
)
