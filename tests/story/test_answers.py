import pytest

from ashcore.story import endings, explore, load_story, replay, report
from tests.story.stories import ANSWERS, SMALL, STORIES


@pytest.mark.parametrize("name", SMALL)
def test_every_reference_answer(name):
    story, answer = load_story(STORIES / name), ANSWERS[name]
    explored, odds, found = explore(story), endings(story), report(story)
    assert explored.complete and odds.complete and found.complete
    assert explored.states == found.states == answer["states"]
    for key in ("dead_ends", "soft_locks", "never_offered"):
        assert getattr(found, key) == answer[key]
    assert list(found.endings) == sorted(answer["endings"])
    for ending, right in answer["endings"].items():
        for result in (explored, odds, found):
            assert result.endings[ending].reachable is right["reachable"]
        for result in (odds, found):
            assert result.endings[ending].probability == pytest.approx(
                right["probability"], abs=1e-9
            )
        witness = found.endings[ending].witness
        assert found.endings[ending].shortest == right["shortest"]
        if right["reachable"]:
            assert (replay(story, witness).ending, len(witness)) == (ending, right["shortest"])
        else:
            assert witness is None
