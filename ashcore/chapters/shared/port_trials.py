"""Specs and scripts that send a port of the card game into its corners."""

from typing import Any

from ashcore.games.ashdeck.actions import END_TURN
from ashcore.games.ashdeck.spec import MAX_NUMBER, Spec
from ashcore.games.generator import SEEDS, Generator
from ashcore.games.web.fights import Batch, Fight

LONGEST_SCRIPT = 30
AWKWARD_NAMES = ("重击", "épée 🗡", '</script><!-- "\\', "__proto__", "a\tb\u2028c\x7f")


def variants(spec: Spec) -> dict[str, Spec]:
    """The spec itself, and four that are made from it."""
    data = spec.model_dump()
    params, cards = data["params"], data["cards"]

    def changed(cards: list[Any], **values: int) -> Spec:
        return Spec.model_validate(data | {"cards": cards, "params": params | values})

    odd = [
        {"id": name, "count": 2, "cost": at % 3, "damage": 2 * at, "block": 4 - at}
        for at, name in enumerate(AWKWARD_NAMES)
    ]
    huge = {"id": "huge", "count": 30, "cost": 1, "damage": MAX_NUMBER // 7, "block": MAX_NUMBER}
    largest = dict.fromkeys(("playerHp", "enemyHp", "enemyAttack", "energyMax"), MAX_NUMBER)
    return {
        "book": spec,
        "odd names": changed(odd, enemyHp=20),
        "few turns": changed(cards, turnLimit=3, handSize=2, enemyAttack=1),
        "deadly": changed(cards, playerHp=20, enemyHp=20, enemyAttack=10),
        "huge": changed([huge, *odd[3:4]], handSize=12, **largest),
    }


def random_script(chance: Generator, hand_size: int) -> list[str]:
    """It never looks at the hand, so it also asks for cards that are not there or cost too much."""
    return [
        f"p{chance.below(hand_size + 1)}" if chance.below(4) else END_TURN
        for _ in range(chance.below(LONGEST_SCRIPT + 1))
    ]


def trial_batches(spec: Spec, scripts: int) -> dict[str, Batch]:
    """So many fights on each variant, the first two with the largest and the smallest seed."""
    chance = Generator(spec.seed)
    batches = {}
    for name, variant in variants(spec).items():
        seeds = [SEEDS[-1], SEEDS[0], *(SEEDS[chance.below(len(SEEDS))] for _ in range(scripts))]
        hand_size = variant.params.handSize
        fights = [Fight(seed, random_script(chance, hand_size)) for seed in seeds[:scripts]]
        batches[name] = Batch(variant, fights)
    return batches
