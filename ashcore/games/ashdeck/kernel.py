"""Implements the rules of a fight, in integer arithmetic that depends only on the seed."""

import copy
from collections.abc import Mapping
from typing import Self

from ashcore.games.ashdeck.actions import END_TURN
from ashcore.games.ashdeck.digest import canonical_text, fnv1a
from ashcore.games.ashdeck.invariants import INVARIANTS
from ashcore.games.ashdeck.spec import VALID_VALUES, Spec
from ashcore.games.ashdeck.state import State
from ashcore.games.generator import Generator
from ashcore.games.protocol import Outcome, Parameter, require_valid


class Ashdeck:
    """The card game as a `Game`.

    `seed` is the spec's own, `params` maps each parameter to its value, `cards` maps an id to its
    card, and `deck` lists every copy before the shuffle.
    """

    invariants = INVARIANTS

    def __init__(self, spec: Spec) -> None:
        self.seed = spec.seed
        self.params: Mapping[str, int] = dict(spec.params)
        self.cards = {card.id: card for card in spec.cards}
        self.deck = tuple(card.id for card in spec.cards for _ in range(card.count))
        self._declared = {name: range(low, high + 1) for name, (low, high) in spec.ranges.items()}
        self._costs = {card.id: card.cost for card in spec.cards}
        self._plays = [f"p{index}" for index in range(len(self.deck))]
        self._index_of = {action: index for index, action in enumerate(self._plays)}

    @property
    def parameters(self) -> dict[str, Parameter]:
        return {
            name: Parameter(value, VALID_VALUES[name], self._declared.get(name))
            for name, value in self.params.items()
        }

    def with_params(self, values: Mapping[str, int]) -> Self:
        """Return a copy with some parameters changed. A bad name or value raises InputError."""
        for name, value in values.items():
            require_valid(self, name, value)
        game = copy.copy(self)
        game.params = {**self.params, **values}
        return game

    def start(self, seed: int) -> State:
        deck = tuple(Generator(seed).shuffled(self.deck))
        params = self.params
        return State(
            turn=1,
            player_hp=params["playerHp"],
            enemy_hp=params["enemyHp"],
            energy=params["energyMax"],
            block=0,
            hand=deck[: params["handSize"]],
            pile=deck[params["handSize"] :],
            played=(),
            outcome="ongoing",
        )

    def actions(self, state: State) -> list[str]:
        if state.outcome != "ongoing":
            return []
        plays, costs, energy = self._plays, self._costs, state.energy
        return [plays[i] for i, card in enumerate(state.hand) if costs[card] <= energy] + [END_TURN]

    def step(self, state: State, action: str) -> State:
        if state.outcome != "ongoing":
            return state
        if action == END_TURN:
            return self.end_turn(state)
        index = self._index_of.get(action)
        if index is None or index >= len(state.hand):
            return state
        if self._costs[state.hand[index]] > state.energy:
            return state
        return self.play_card(state, index)

    def play_card(self, state: State, index: int) -> State:
        turn, player_hp, enemy_hp, energy, block, hand, pile, played, _ = state
        card = self.cards[hand[index]]
        energy -= card.cost
        enemy_hp -= card.damage
        block += card.block
        hand = hand[:index] + hand[index + 1 :]
        played = tuple(sorted((*played, card.id)))
        outcome: Outcome = "won" if enemy_hp <= 0 else "ongoing"
        return State(turn, player_hp, enemy_hp, energy, block, hand, pile, played, outcome)

    def end_turn(self, state: State) -> State:
        turn, player_hp, enemy_hp, energy, block, hand, pile, played, _ = state
        params = self.params
        player_hp -= max(0, params["enemyAttack"] - block)
        if player_hp <= 0 or self.out_of_turns(turn):
            return State(turn, player_hp, enemy_hp, energy, 0, hand, pile, played, "lost")
        wanted = params["handSize"] - len(hand)
        hand, pile = hand + pile[:wanted], pile[wanted:]
        energy = params["energyMax"]
        return State(turn + 1, player_hp, enemy_hp, energy, 0, hand, pile, played, "ongoing")

    def out_of_turns(self, turn: int) -> bool:
        return turn >= self.params["turnLimit"]

    def outcome(self, state: State) -> Outcome:
        return state.outcome

    def digest(self, state: State) -> str:
        return fnv1a(canonical_text(state, len(self.deck)))
