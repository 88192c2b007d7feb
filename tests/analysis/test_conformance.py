"""Every game passes the one suite, and each broken promise is caught."""

from itertools import count

import pytest

from ashcore.analysis.conformance import check_conformance
from ashcore.analysis.invariants import audit_scripts, audit_states
from ashcore.analysis.search import Limits
from ashcore.chapters.shared.broken_kernels import CountsAcrossFights, LosesCards
from ashcore.games import Invariant, Parameter
from ashcore.games.ashdeck.spec import load_spec
from tests.analysis.toys import Maze
from tests.games.reference import GAME, SPEC, game_with

DOORS = {"hall": "a b", "a": "b won", "b": "lost"}
NEVER_B = Invariant("never in b", lambda game, before, action, after: after != "b")
ODD_DECK = [
    {"id": "火 </script>", "count": 2, "cost": 0, "damage": 30, "block": 9},
    {"id": "dud", "count": 1, "cost": 9},
    {"id": "unused", "count": 0, "cost": 0},
]


@pytest.mark.parametrize(
    "game",
    [
        GAME,
        GAME.with_params({"energyMax": 0, "turnLimit": 2}),
        game_with(cards=ODD_DECK),
        Maze(DOORS),
    ],
)
def test_games_conform(game):
    assert check_conformance(game) is None


def retune_in_place(self, values):
    object.__setattr__(self, "knob", values["knob"])
    return self


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"start": lambda self, seed: []}, "must be hashable"),
        ({"start": lambda self, seed, n=count(): next(n)}, "two starts are not equal"),  # noqa: B008
        ({"outcome": lambda self, state: "draw"}, "the outcome 'draw'"),
        ({"outcome": lambda self, state: "won"}, "ended but still offers"),
        ({"actions": lambda self, state: ["hall", "hall"]}, "should be distinct"),
        ({"step": lambda self, state, action: action}, "is not legal but changes"),
        ({"digest": lambda self, state: "same"}, "after 'a': a different state has the same"),
        ({"digest": lambda self, state: 7}, "should be text"),
        ({"with_params": lambda self, values: self}, "should set knob to 0"),
        ({"with_params": retune_in_place}, "changed the game"),
        ({"parameters": {"knob": Parameter(10, range(5))}}, "not valid"),
        ({"parameters": {"knob": Parameter(1, range(5), range(7, 9))}}, "reaches 7"),
    ],
)
def test_a_broken_promise_is_named(members, message):
    with pytest.raises(AssertionError, match=message):
        check_conformance(type("Broken", (Maze,), members)(DOORS))


def test_a_state_changed_in_place_is_caught():
    class Position(list):
        def __hash__(self):
            return 0

    class InPlace(Maze):
        def start(self, seed):
            return Position()

        def actions(self, state):
            return ["go"]

        def step(self, state, action):
            state.append(action)
            return state

    with pytest.raises(AssertionError, match="changed the state that it was given"):
        check_conformance(InPlace({}))


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (object(), "it has no 'parameters'"),
        (CountsAcrossFights(load_spec(SPEC)), "depends on more than the state"),
        (LosesCards(load_spec(SPEC)), "after 'p0 e': the invariant 'cards are conserved'"),
    ],
)
def test_broken_games_are_caught(game, message):
    with pytest.raises(AssertionError, match=message):
        check_conformance(game)


def test_audits_count_violations_and_keep_an_example():
    maze = Maze(DOORS, invariants=(NEVER_B,))
    assert audit_states(maze, 1) == (5, {"never in b": 2}, {"never in b": (1, ("b",))}, True)
    assert not audit_states(maze, 1, Limits(steps=1)).complete
    scripted = audit_scripts(maze, [4, 5], ["a", "b", "lost", "ignored"])
    assert scripted == (6, {"never in b": 2}, {"never in b": (4, ("a", "b"))}, False)
