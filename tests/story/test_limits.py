from types import SimpleNamespace

import psutil
import pytest

from ashcore import InputError
from ashcore.story import Limits, explore, load_story
from ashcore.story.solver import search
from tests.story.stories import STORIES


def test_the_default_limit_is_half_of_the_machine(monkeypatch):
    machine = SimpleNamespace(total=2 * psutil.Process().memory_info().rss)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: machine)
    found = explore(load_story(STORIES / "large.json"), Limits(max_states=50_000_000))
    assert (found.complete, found.stopped_by) == (False, "max_memory")


def test_an_allocation_that_fails_is_a_clean_stop(monkeypatch):
    def refuse(_):
        raise MemoryError

    monkeypatch.setattr(search, "distinct", refuse)
    found = explore(load_story(STORIES / "cycles.json"))
    assert found.stopped_by == "max_memory"
    assert {ending.reachable for ending in found.endings.values()} == {None}


def test_a_limit_below_one_is_refused():
    with pytest.raises(InputError, match="max_states should be at least 1, not 0"):
        Limits(max_states=0)
