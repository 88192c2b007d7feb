"""Games small enough to check by eye."""

from dataclasses import dataclass, replace

from ashcore.analysis.players import Attempt
from ashcore.games import Parameter


@dataclass(frozen=True)
class Maze:
    """Rooms named by text. An action is the name of the next room; play starts in `hall`."""

    doors: dict
    knob: int = 10
    declared: range | None = None
    invariants: tuple = ()

    @property
    def parameters(self):
        return {"knob": Parameter(self.knob, range(10**9), self.declared)}

    def with_params(self, values):
        return replace(self, **values)

    def start(self, seed):
        return "hall"

    def actions(self, state):
        return self.doors.get(state, "").split()

    def step(self, state, action):
        return action if action in self.actions(state) else state

    def outcome(self, state):
        return state if state in ("won", "lost") else "ongoing"

    def digest(self, state):
        return state


TEN_SEEDS = range(1, 11)


def winning(wins_at):
    """A player who wins `wins_at(knob)` of the ten seeds."""
    return lambda game, seed: Attempt(seed <= wins_at(game.knob))
