"""Shapes that break simple methods, with answers that can be worked out on paper."""

import numpy as np
import pytest

from ashcore.story import endings, explore, gate, load_story, replay, report, sample
from ashcore.story.solver import loops
from tests.story.plain import Solved
from tests.story.stories import choice, story


def chances(data):
    odds = endings(load_story(data))
    assert odds.complete
    return {name: ending.probability for name, ending in odds.endings.items()}


def close(expected):
    return pytest.approx(expected, abs=1e-10)


def test_a_chain_of_thousands_of_nodes():
    nodes = {f"n{i}": [choice("on", f"n{i + 1}")] for i in range(3000)}
    found = report(load_story(story(nodes)))
    assert (found.states, found.endings["n3000"].shortest) == (3001, 3000)
    assert found.endings["n3000"].witness[:2] == ["n0/on", "n1/on"]


def test_a_random_walk_along_one_component_of_a_thousand_nodes():
    nodes = {f"n{i}": [choice("l", f"n{i - 1}"), choice("r", f"n{i + 1}")] for i in range(1, 1000)}
    assert chances(story(nodes) | {"start": "n250"}) == close({"n0": 0.75, "n1000": 0.25})


def test_a_gambler_who_takes_a_billion_steps_to_be_ruined():
    playing = "gold > 0 and gold < 60000"
    table = [
        choice("win", "table", ("aff", "gold", 1), when=playing),
        choice("lose", "table", ("aff", "gold", -1), when=playing),
        choice("retire", "rich", when="gold == 60000"),
        choice("beg", "ruined", when="not gold"),
    ]
    found = report(load_story(story({"table": table}, gold=(0, 60000, 20000))))
    assert (found.states, found.endings["rich"].shortest) == (60003, 40001)
    assert found.endings["rich"].probability == close(1 / 3)


def climb(height):
    """Any slip starts it over. The lower exit is met twice as often as the upper."""
    wall = [
        choice("up", "wall", ("aff", "x", 1), when=f"x < {height}"),
        choice("slip", "wall", ("aff", "x", -height)),
        choice("ledge", "ledge", when=f"x == {height - 1}"),
        choice("top", "top", when=f"x == {height}"),
    ]
    return story({"wall": wall}, x=(0, height, 0))


@pytest.mark.parametrize("height", [3, 60, 200, 900])
def test_a_loop_that_is_left_once_in_two_to_the_height_rounds(height):
    assert chances(climb(height)) == close({"ledge": 2 / 3, "top": 1 / 3})


@pytest.mark.skipif(np.finfo(np.longdouble).maxexp < 2048, reason="no extended floats here")
def test_a_loop_too_slow_for_double_precision():
    assert chances(climb(3000)) == close({"ledge": 2 / 3, "top": 1 / 3})


def test_a_loop_too_slow_for_any_float_is_undecided_and_not_wrong():
    odds = endings(load_story(climb(20_000)))
    assert (odds.complete, odds.stopped_by, odds.never_ends) == (False, "precision", None)
    assert [(e.reachable, e.probability) for e in odds.endings.values()] == [(True, None)] * 2


def lattice(size, start):
    """A fair walk in three variables. Only x ends it, so `high` has chance `start / size`."""
    inside = ["and", ["aff", "x", ">", 0], ["aff", "x", "<", size]]
    inside += [["aff", name, "<=", size] for name in "yz"]
    hub = [choice(f"{v}{d}", "hub", ("aff", v, d), when=inside) for v in "xyz" for d in (1, -1)]
    hub += [
        choice("low", "low", when=["aff", "x", "==", 0]),
        choice("high", "high", when=["aff", "x", "==", size]),
    ]
    return story({"hub": hub}, x=(0, size, start), y=(0, size, 0), z=(0, size, 0))


def test_a_slow_walk_in_three_variables():
    assert chances(lattice(25, 5)) == close({"high": 0.2, "low": 0.8})


@pytest.mark.parametrize("method", ["push", "krylov", "eliminate"])
def test_each_way_of_solving_a_loop_is_right_alone(method, monkeypatch):
    for other in {"push", "krylov", "eliminate"} - {method}:
        monkeypatch.setattr(loops, other, lambda *_, **__: None)
    assert chances(lattice(4, 1)) == close({"high": 0.25, "low": 0.75})


def test_a_hub_whose_topics_come_in_any_order():
    topics = [f"t{i}" for i in range(15)]
    nodes = {"hub": [choice(t, t, when=f"not asked_{t}") for t in topics] + [choice("go", "door")]}
    nodes |= {t: [choice("back", "hub", ("flag", f"asked_{t}", 1))] for t in topics}
    everything = " and ".join(f"asked_{t}" for t in topics)
    nodes["door"] = [
        choice("wise", "wise", when=everything),
        choice("hasty", "hasty", when=f"not ({everything})"),
    ]
    data = story(nodes, [f"asked_{t}" for t in topics])
    assert explore(load_story(data)).states == 3 * 2**15 + 15 * 2**14
    assert chances(data) == close({"wise": 1 / 16, "hasty": 15 / 16})


def test_a_counter_that_only_rises_need_not_be_counted_to_its_end():
    mine = [choice("dig", "mine", ("aff", "gold", 1)), choice("leave", "town")]
    town = [choice("buy", "house", when="gold >= 10"), choice("rent", "room", when="gold < 10")]
    data = story({"mine": mine, "town": town}, gold=(-(10**40), 10**40, 0))
    assert chances(data) == close({"house": 2**-10, "room": 1 - 2**-10})
    rows = gate(load_story(data), "buy", "gold", thresholds=[12, 20]).rows
    assert [row.probability for row in rows] == close([2**-12, 2**-20])


def test_a_start_that_is_an_ending():
    loaded = load_story({"start": "end", "dialogue": [{"id": "end", "ending": "over"}]})
    found = report(loaded)
    over = found.endings["over"]
    assert (found.states, over.probability, over.shortest, over.witness) == (1, 1, 0, [])
    assert replay(loaded, []).ending == "over"
    assert sample(loaded, 5).endings["over"].count == 5


def test_a_start_that_offers_nothing():
    found = report(load_story(story({"void": []})))
    assert (found.endings, found.never_ends, found.dead_ends, found.soft_locks) == ({}, 1, 1, 1)
    assert found.dead_end_path == found.soft_lock_path == []


def test_choices_under_an_ending_are_never_offered():
    data = story({"a": [choice("go", "end")]})
    data["dialogue"][1]["choices"] = [choice("again", "a")]
    found = report(load_story(data))
    assert (found.states, found.never_offered) == (2, ["again"])


def test_a_condition_ninety_levels_deep():
    when = ["flag", "f", 1]
    for _ in range(45):
        when = ["not", ["or", when, ["flag", "g", 1]]]
    first = [choice("set", "b", ("flag", "f", 1)), choice("other", "b", ("flag", "g", 1))]
    second = [choice("deep", "rare", when=when), choice("plain", "common")]
    data = story({"a": [*first, choice("skip", "b")], "b": second}, ["f", "g"])
    assert chances(data)["rare"] == close(float(Solved(data).probabilities()["rare"])) == 1 / 6


def test_an_ending_too_rare_to_compute_is_still_above_zero():
    hub = [
        choice("wait", "hub", ("aff", "x", 1)),
        choice("go", "soon"),
        choice("last", "late", when="x == 500"),
    ]
    assert 0 < chances(story({"hub": hub}, x=(0, 500, 0)))["late"] < 1e-9
