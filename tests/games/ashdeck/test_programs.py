from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from ashcore.games.ashdeck.programs import closure, offered
from tests.games.reference import GAME, game_with


@given(
    st.lists(st.tuples(st.integers(1, 3), st.integers(0, 3)), min_size=1, max_size=3),
    st.integers(1, 6),
    st.integers(0, 5),
)
def test_closure_is_every_affordable_choice_of_cards(cards, hand, energy):
    game = game_with(
        cards=[{"id": f"c{i}", "count": n, "cost": c} for i, (n, c) in enumerate(cards)]
    )
    assert closure(game.with_params({"handSize": hand, "energyMax": energy})) == {
        choice
        for size in range(1, hand + 1)
        for choice in combinations(game.deck, size)
        if sum(game.cards[card].cost for card in choice) <= energy
    }


def test_only_ongoing_states_with_the_energy_offer_a_program():
    state = GAME.start(1)._replace(hand=("strike", "heavy", "jab"), energy=1)
    ended = state._replace(energy=3, outcome="won")
    assert offered(GAME, [state, ended]) == {("jab",), ("strike",), ("jab", "strike")}
