from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ashcore.analysis.search import Limits, explore, find_win
from ashcore.analysis.solvability import DeadEnds, dead_ends
from ashcore.games.script import play
from tests.analysis.toys import Maze
from tests.games.reference import GAME, game_with

CARD = st.fixed_dictionaries(
    {
        "count": st.integers(1, 2),
        "cost": st.integers(0, 2),
        "damage": st.integers(0, 5),
        "block": st.integers(0, 3),
    }
)
LINE = Maze({"hall": "a", "a": "b hall", "b": "won"})


def every_script(game, state, length=0):
    """The obviously right search: all that any script reaches, with the script's length."""
    yield state, length
    for action in game.actions(state):
        yield from every_script(game, game.step(state, action), length + 1)


@settings(max_examples=60)
@given(
    st.lists(CARD, min_size=1, max_size=3),
    st.integers(1, 12),
    st.integers(0, 7),
    st.integers(1, 99),
)
def test_search_agrees_with_trying_every_script(cards, enemy_hp, steps, seed):
    game = game_with(cards=[card | {"id": f"c{i}"} for i, card in enumerate(cards)])
    game = game.with_params({"enemyHp": enemy_hp, "playerHp": 11, "turnLimit": 3, "handSize": 2})
    reached = list(every_script(game, game.start(seed)))
    everything = {state for state, _ in reached}
    shortest = min((n for state, n in reached if state.outcome == "won"), default=None)

    search, dive = explore(game, seed), find_win(game, seed)
    assert set(search.states) == everything
    assert (search.witness and len(search.witness)) == shortest
    assert dive.verdict == search.verdict == ("winnable" if shortest else "unwinnable")
    assert not shortest or play(game, seed, dive.witness).outcome == "won"

    shallow = explore(game, seed, Limits(steps=steps))
    assert set(shallow.states) == {state for state, n in reached if n <= steps}
    assert shallow.complete == (set(shallow.states) == everything)

    assert set(dead_ends(game, search).doomed) == {
        state
        for state in everything
        if state.outcome == "ongoing"
        and all(s.outcome != "won" for s, _ in every_script(game, state))
    }


@pytest.mark.parametrize(
    ("limits", "cut_by", "verdict"),
    [
        (Limits(steps=2), "steps", "unknown"),
        (Limits(steps=3), None, "winnable"),
        (Limits(states=3), "states", "unknown"),
        (Limits(states=4), None, "winnable"),
        (Limits(seconds=0), "time", "unknown"),
        (Limits(states=None, seconds=3600), None, "winnable"),
    ],
)
def test_a_limit_counts_only_if_it_hid_a_state(limits, cut_by, verdict):
    search = explore(LINE, 1, limits)
    assert (search.cut_by, search.complete, search.verdict) == (cut_by, cut_by is None, verdict)


def test_the_clock_stops_a_search_part_way(monkeypatch):
    monkeypatch.setattr("time.monotonic", count().__next__)
    search = explore(GAME, 1, Limits(seconds=5))
    assert search.cut_by == "time"
    assert 1 < len(search.states) < 50


def test_each_state_is_stepped_from_once():
    stepped = []

    class Watched(Maze):
        def step(self, state, action):
            stepped.append((state, action))
            return super().step(state, action)

    explore(Watched(LINE.doors), 1)
    assert stepped == [("hall", "a"), ("a", "b"), ("a", "hall"), ("b", "won")]


def test_a_game_won_from_the_start_has_an_empty_witness():
    class Gift(Maze):
        def start(self, seed):
            return "won"

    for search in (explore(Gift({}), 1), find_win(Gift({}), 1)):
        assert (search.verdict, search.witness) == ("winnable", ())


def test_dead_ends_tell_doom_from_blocked_rooms_and_loops():
    maze = Maze({"hall": "won pit cell loop", "pit": "lost", "loop": "back", "back": "loop"})
    assert dead_ends(maze, explore(maze, 1)) == DeadEnds(
        doomed=("pit", "cell", "loop", "back"), stuck=("cell", "loop", "back")
    )


def test_a_cut_search_names_no_dead_ends():
    assert dead_ends(LINE, explore(LINE, 1, Limits(steps=1))) is None
