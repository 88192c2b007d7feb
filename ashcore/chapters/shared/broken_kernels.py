"""Defines versions of the card game with one bug each, to show that the checks can fail."""

from ashcore.games.ashdeck import Ashdeck, State
from ashcore.games.ashdeck.actions import END_TURN


class LosesCards(Ashdeck):
    bug = "a draw burns a card"

    def end_turn(self, state: State) -> State:
        after = super().end_turn(state)
        return after if after.pile == state.pile else after._replace(pile=after.pile[1:])


class HitsHarderBehindBlock(Ashdeck):
    bug = "block adds damage"

    def play_card(self, state: State, index: int) -> State:
        return super().play_card(state._replace(enemy_hp=state.enemy_hp - state.block), index)


class HoardsEnergy(Ashdeck):
    bug = "energy carries over"

    def end_turn(self, state: State) -> State:
        after = super().end_turn(state)
        return after._replace(energy=after.energy + state.energy)


class OwesBlock(Ashdeck):
    bug = "block goes into debt"

    def end_turn(self, state: State) -> State:
        return super().end_turn(state)._replace(block=state.block - self.params["enemyAttack"])


class HealsOnSpareBlock(Ashdeck):
    bug = "spare block heals"

    def end_turn(self, state: State) -> State:
        after = super().end_turn(state)
        spare = max(0, state.block - self.params["enemyAttack"])
        return after._replace(player_hp=after.player_hp + spare)


class ChargesForMistakes(Ashdeck):
    bug = "a rejection costs energy"

    def step(self, state: State, action: str) -> State:
        allowed = action in self.actions(state)
        return super().step(state, action) if allowed else state._replace(energy=0)


class IgnoresBlock(Ashdeck):
    bug = "block stops nothing"

    def end_turn(self, state: State) -> State:
        return super().end_turn(state._replace(block=0))


class MustSpendEnergy(Ashdeck):
    """A turn cannot be ended while energy is left."""

    def actions(self, state: State) -> list[str]:
        usual = super().actions(state)
        return [a for a in usual if a != END_TURN or state.energy == 0]

    def step(self, state: State, action: str) -> State:
        allowed = action in self.actions(state)
        return super().step(state, action) if allowed else state


class CountsAcrossFights(Ashdeck):
    """A buggy game: every seventh card deals 1 extra damage, counted outside the game state."""

    cards_ever_played = 0

    def play_card(self, state: State, index: int) -> State:
        self.cards_ever_played += 1
        bonus = self.cards_ever_played % 7 == 0
        return super().play_card(state._replace(enemy_hp=state.enemy_hp - bonus), index)
