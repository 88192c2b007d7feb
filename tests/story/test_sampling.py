import pytest

from ashcore.story import load_story, sample
from tests.story.stories import ANSWERS, SMALL, STORIES, choice, story


@pytest.mark.parametrize("name", SMALL)
def test_a_large_sample_is_close_to_the_exact_answer(name):
    plays = 5000 if name == "wide-state.json" else 70_000
    played = sample(load_story(STORIES / name), plays, max_steps=300)
    for ending, answer in ANSWERS[name]["endings"].items():
        chance = answer["probability"]
        spread = 4 * (plays * chance * (1 - chance)) ** 0.5
        assert played.endings[ending].count == pytest.approx(plays * chance, abs=spread)
    assert bool(played.stuck) is bool(ANSWERS[name]["dead_ends"])
    assert bool(played.unfinished) is (name == "soft-lock.json")


def test_the_seed_decides_the_result():
    loaded = load_story(STORIES / "cycles.json")
    assert sample(loaded, seed=7) == sample(loaded, seed=7)
    assert sample(loaded, seed=7).endings != sample(loaded, seed=8).endings


def test_a_play_may_use_its_last_step():
    loaded = load_story(story({"a": [choice("x", "b")], "b": [choice("y", "end")]}))
    assert [sample(loaded, 3, max_steps=steps).unfinished for steps in (1, 2)] == [3, 0]


def test_no_hits_still_leaves_room_for_a_rare_ending():
    tally = sample(load_story(STORIES / "layered.json"), 2000).endings["ending1"]
    assert (tally.count, tally.low, round(tally.high, 4)) == (0, 0, 0.0019)
