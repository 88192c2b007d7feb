import pytest

from ashcore.analysis.probes import probe
from tests.analysis.toys import Maze


def probed(wakes, limit=1000, **maze):
    """Only the last seed notices anything."""
    return probe(
        Maze({}, **maze),
        "knob",
        lambda game, seed: str(seed == 3 and game.knob in wakes),
        [1, 2, 3],
        limit,
    )


@pytest.mark.parametrize(
    ("wakes", "text", "probes"),
    [
        ({11}, "active", 2),
        ({2, 15}, "dormant, wakes at 15", 10),
        ({7, 13}, "dormant, wakes at 7", 5),
        ({21}, "dead from 0 to 20", 20),
    ],
)
def test_verdicts(wakes, text, probes):
    result = probed(wakes)
    assert (str(result), len(result.tried)) == (text, probes)


def test_a_probe_never_leaves_the_valid_values():
    assert probed({-1}, knob=0).tried == (1,)


def test_a_declared_range_may_lie_away_from_the_working_point():
    assert probed((), declared=range(50, 53)).tried == (9, 11, 50, 51, 52)
    assert probed((), declared=range(2, 4)).tried == (9, 11, 3, 2)


def test_a_limit_gives_unknown_and_never_dead():
    assert probed((), limit=19).verdict == "unknown"
    assert probed((), limit=20).verdict == "dead"
    assert str(probed((), limit=5, knob=10**8)) == "unknown, no change in the nearest 5 values"
