import copy
from functools import cache

import pytest

from ashcore import InputError
from ashcore.story import Limits, choice_odds, endings, explore, gate, lint, load_story, report
from ashcore.story.native.machine import StoryMachine
from ashcore.story.solver import loops, search, state_sets
from tests.story.plain import Solved
from tests.story.stories import random_story

SEEDS = range(240)


@cache
def case(seed):
    data = random_story(seed)
    return data, load_story(data), Solved(data)


def close(value):
    return pytest.approx(float(value), abs=1e-10)


def test_the_random_stories_cover_the_hard_cases():
    cases = [case(seed) for seed in SEEDS]
    widths = [StoryMachine(story, reduced=True).dtype.name for _, story, _ in cases]
    assert all(widths.count(width) >= 15 for width in ("uint32", "uint64", "object"))
    assert sum(bool(plain.dead_ends()) for *_, plain in cases) >= 20
    assert sum(plain.soft_locks() > plain.dead_ends() for *_, plain in cases) >= 20
    assert sum(len(plain.moves) > 100 for *_, plain in cases) >= 20


def assert_same_report(seed):
    _, story, plain = case(seed)
    found, chances = report(story), plain.probabilities(number=float)
    assert (found.complete, found.states) == (True, len(plain.moves))
    for name, ending in found.endings.items():
        assert ending.shortest == plain.nearest(plain.states_of(name))
        assert ending.reachable is (ending.shortest is not None)
        assert ending.probability == close(chances[name])
        assert not ending.reachable or plain.ending(plain.follow(ending.witness)) == name
    assert found.never_ends == close(chances["never"])
    assert found.never_offered == plain.never_offered()
    for count, path, states in (
        (found.dead_ends, found.dead_end_path, plain.dead_ends()),
        (found.soft_locks, found.soft_lock_path, plain.soft_locks()),
    ):
        assert count == len(states)
        assert (None if path is None else len(path)) == plain.nearest(states)
        assert path is None or plain.follow(path) in states
    return found


@pytest.mark.parametrize("seed", SEEDS)
def test_the_full_and_reduced_searches_agree_with_it(seed):
    found, story = assert_same_report(seed), case(seed)[1]
    explored, odds = explore(story), endings(story)
    assert explored.states == found.states
    for name, ending in found.endings.items():
        assert explored.endings[name].reachable is odds.endings[name].reachable is ending.reachable
        assert odds.endings[name].probability == ending.probability


@pytest.mark.parametrize("seed", SEEDS[:60])
def test_the_paths_that_only_big_stories_take_agree_with_it(seed, monkeypatch):
    monkeypatch.setattr(state_sets, "_CHUNK", 7)
    monkeypatch.setattr(search, "_BACKLOG", 5)
    monkeypatch.setattr(search, "_SMALL_BATCHES_IN_A_ROW", 1)
    monkeypatch.setattr(search, "_STATES_SEARCHED_AHEAD", 6)
    monkeypatch.setattr(loops, "_BLOCK", 4)
    monkeypatch.setattr(loops, "SMALL", 1)
    assert_same_report(seed)


@pytest.mark.parametrize("seed", SEEDS[:80])
def test_a_cut_search_claims_only_what_is_true(seed):
    _, story, plain = case(seed)
    assert report(story, Limits(max_states=len(plain.moves))).complete
    for limit in {1, len(plain.moves) // 2, len(plain.moves) - 1} - {0, len(plain.moves)}:
        found = report(story, Limits(max_states=limit))
        assert (found.complete, found.stopped_by, found.states) == (False, "max_states", limit)
        assert found.dead_ends is found.soft_locks is found.never_offered is None
        assert (
            found.soft_lock_path is None or plain.follow(found.soft_lock_path) in plain.soft_locks()
        )
        for name, ending in found.endings.items():
            assert ending.reachable is None or (ending.reachable and plain.states_of(name))
            assert ending.witness is None or plain.ending(plain.follow(ending.witness)) == name
            assert ending.shortest in (None, plain.nearest(plain.states_of(name)))


@pytest.mark.parametrize("seed", SEEDS[:40])
def test_the_odds_of_a_choice_agree_with_it(seed):
    _, story, plain = case(seed)
    for label, chance in list(choice_odds(story).items())[-3:]:
        assert chance == close(plain.probabilities(label, float)[label])


def with_threshold(when, name, old, new):
    if when[0] in ("and", "or", "not"):
        return [when[0], *(with_threshold(part, name, old, new) for part in when[1:])]
    return [*when[:3], new] if when[1] == name and when[3:] == [old] else when


@pytest.mark.parametrize("seed", SEEDS[:80])
def test_a_gate_sweep_agrees_with_solving_each_threshold_afresh(seed):
    data, story, plain = case(seed)
    data = copy.deepcopy(data)
    for node in data["dialogue"]:
        for choice in node.get("choices", []):
            label, when = plain.label(node, choice), choice["when"]
            try:
                sweep = gate(story, label, "a")
            except InputError:
                continue
            for row in sweep.rows[seed % 2 :: 1 + len(sweep.rows) // 5]:
                choice["when"] = with_threshold(when, "a", sweep.written, row.threshold)
                moved = Solved(data)
                assert row.reachable is (label in moved.offered())
                assert row.probability == close(moved.probabilities(label, float)[label])
            choice["when"] = when


def test_lint_is_sound():
    codes = []
    for seed in SEEDS:
        data, _, plain = case(seed)
        for finding in lint(data):
            codes.append(finding.code)
            assert {
                "never-set": not any(
                    dict(values).get(finding.subject) for _, values in plain.moves
                ),
                "dead-condition": finding.subject in plain.never_offered(),
                "node-cut-off": all(node != finding.subject for node, _ in plain.moves),
                "ending-cut-off": not plain.states_of(finding.subject),
            }[finding.code], (seed, finding)
    assert len(set(codes)) == 4
    assert all(codes.count(code) >= 10 for code in codes)
