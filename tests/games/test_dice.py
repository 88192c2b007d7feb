from collections import Counter
from itertools import islice

import pytest

from ashcore.games import Generator
from ashcore.games.dice import shuffle_bag, uniform, weighted


def test_equal_weights_are_a_fair_die():
    fair, loaded = uniform(Generator(5), 4), weighted(Generator(5), [1, 1, 1, 1])
    assert list(islice(fair, 50)) == list(islice(loaded, 50))


def test_faces_come_up_by_their_weights_and_never_with_none():
    counts = Counter(islice(weighted(Generator(5), [0, 1, 0, 3, 0]), 4000))
    assert counts == pytest.approx({2: 1000, 4: 3000}, abs=100)


def test_each_bag_holds_every_face_once_in_a_new_order():
    draws = shuffle_bag(Generator(5), 6)
    bags = [tuple(islice(draws, 6)) for _ in range(10)]
    assert all(sorted(bag) == [1, 2, 3, 4, 5, 6] for bag in bags)
    assert len(set(bags)) > 5


@pytest.mark.parametrize(
    ("source", "argument"),
    [(uniform, 0), (shuffle_bag, 0), (weighted, []), (weighted, [0]), (weighted, [2, -1])],
)
def test_a_die_with_nothing_to_roll_is_refused_at_once(source, argument):
    with pytest.raises(ValueError, match="should"):
        source(Generator(1), argument)
