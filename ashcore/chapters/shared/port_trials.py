"""Generates unusual specs and random scripts, to test a port of the card game on edge cases."""

from typing import Any

from ashcore.games.ashdeck.actions import END_TURN
from ashcore.games.ashdeck.spec import MAX_NUMBER, Spec
from ashcore.games.generator import SEEDS, Generator
from ashcore.games.web.fights import FightBatch, ScriptedFight

LONGEST_SCRIPT = 30
AWKWARD_NAMES = ("重击", "épée 🗡", '</script><!-- "\\', "__proto__", "a\tb\u2028c\x7f")


def variants(spec: Spec) -> dict[str, Spec]:
    """Return `spec` and four edge-case variants of it, such as odd card names or huge numbers."""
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
    """Return a random list of actions, some of which will be illegal when they are played."""
    return [
        f"p{chance.below(hand_size + 1)}" if chance.below(4) else END_TURN
        for _ in range(chance.below(LONGEST_SCRIPT + 1))
    ]


def trial_batches(spec: Spec, scripts: int) -> dict[str, FightBatch]:
    """Return `scripts` random fights for each variant of `spec`, including both extreme seeds."""
    chance = Generator(spec.seed)
    batches = {}
    for name, variant in variants(spec).items():
        seeds = [SEEDS[-1], SEEDS[0], *(SEEDS[chance.below(len(SEEDS))] for _ in range(scripts))]
        hand_size = variant.params.handSize
        fights = [ScriptedFight(seed, random_script(chance, hand_size)) for seed in seeds[:scripts]]
        batches[name] = FightBatch(variant, fights)
    return batches
