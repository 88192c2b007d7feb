"""Measures how many cards a player plays between one reward and the next."""

from itertools import accumulate
from typing import Any

from ashcore import Figure, Table, check, warn
from ashcore.analysis.pacing import per_mille, waits
from ashcore.chapters.shared.deck_damage import deck_damage
from ashcore.charts import lines
from ashcore.games.ashdeck import load_game
from ashcore.games.ashdeck.expedition import DIFFICULTY_STEP, Expedition, expedition


def analyse(spec: str, patience: int, gentle_step: int) -> dict[str, Any]:
    game = load_game(spec)
    runs = {step: expedition(game, step=step) for step in (DIFFICULTY_STEP, gentle_step)}
    run = runs[DIFFICULTY_STEP]
    pace, gentle = _pace(run), _pace(runs[gentle_step])
    paces = {DIFFICULTY_STEP: pace, gentle_step: gentle}
    for step, found in paces.items():
        check(
            found["paid_cards"] + found["tail"] == found["cards"],
            f"at step {step}, every card played is in a gap or in the tail",
        )
    if pace["longest_wait"] > patience:
        warn("drought", f"The player goes {pace['longest_wait']} cards in a row with no reward.")

    return {
        **pace,
        "step": DIFFICULTY_STEP,
        "patience": patience,
        "gentle": {"step": gentle_step, **gentle},
        "deck_damage": deck_damage(game),
        "unpaid_enemy_hp": [fight.enemy_hp for fight in run.fights if not fight.reward],
        "table": Table(
            ["Fight", "Enemy HP", "Won", "Cards", "Gold"],
            [
                [index, f.enemy_hp, "yes" if f.outcome == "won" else "no", f.cards_played, f.reward]
                for index, f in enumerate(run.fights)
            ],
            "Each fight of the expedition, with the cards played in it and the gold that it paid",
        ),
        "waits": Table(
            ["Expedition", "Gaps", "Tail"],
            [
                [f"enemy HP +{step} a fight", " ".join(map(str, p["gaps"])) or "none", p["tail"]]
                for step, p in paces.items()
            ],
            "The cards played before each reward, and after the last",
        ),
        "chart": Figure(
            lines(
                {f"enemy HP +{step} a fight": _purse(each) for step, each in runs.items()},
                steps=True,
                x_label="Cards played",
                y_label="Gold so far",
            ),
            "Gold over the expedition, and over a gentler one. Each flat stretch is a wait",
        ),
    }


def _pace(run: Expedition) -> dict[str, Any]:
    cards = [fight.cards_played for fight in run.fights]
    waited = waits(cards, [fight.reward for fight in run.fights])
    return {
        "fights": len(run.fights),
        "wins": sum(fight.outcome == "won" for fight in run.fights),
        "gold": run.gold,
        "cards": sum(cards),
        "gaps": list(waited.gaps),
        "shortest_gap": min(waited.gaps, default=None),
        "longest_gap": max(waited.gaps, default=None),
        "inversions": waited.inversions,
        "pairs": max(0, len(waited.gaps) - 1),
        "paid_cards": sum(waited.gaps),
        "tail": waited.tail,
        "longest_wait": waited.longest,
        "density": per_mille(run.gold, sum(waited.gaps)),
        "overall_density": per_mille(run.gold, sum(cards)),
    }


def _purse(run: Expedition) -> list[tuple[int, int]]:
    cards = accumulate(fight.cards_played for fight in run.fights)
    return [(0, 0), *zip(cards, (fight.gold for fight in run.fights), strict=True)]
