"""Finds which of the card game's parameters could be deleted without changing play."""

from collections.abc import Mapping, Sequence
from typing import Any

from ashcore import Figure, Table, check
from ashcore.analysis.invariants import audit_scripts
from ashcore.analysis.probes import Probe, probe
from ashcore.chapters.shared.broken_kernels import HoardsEnergy
from ashcore.charts import verdict_grid
from ashcore.games import Outcome
from ashcore.games.ashdeck import FIXED_STRATEGY, Ashdeck
from ashcore.games.ashdeck.actions import END_TURN
from ashcore.games.ashdeck.expedition import expedition
from ashcore.games.ashdeck.layers import LAYERS, expedition_digest, fight_digest
from ashcore.games.ashdeck.spec import Spec, load_spec
from ashcore.games.script import play

TONES = {"active": "good", "dormant": "warning", "dead": "bad", "unknown": "neutral"}


def analyse(spec: str, seeds: int) -> dict[str, Any]:
    described, deals = load_spec(spec), range(1, seeds + 1)
    game = Ashdeck(described)
    probed = {
        title: {name: probe(game, name, layer, deals) for name in game.params}
        for title, layer in LAYERS.items()
    }
    for title, results in probed.items():
        for name, result in results.items():
            print(f"{title:<11}{name:<12}{result}")
    runs = [expedition(game, seed) for seed in deals]
    removed = removals(described, deals)
    check(removed["rewardGold"]["fight"] == 0, "no fight changes when rewardGold is deleted")
    return {
        "seeds": seeds,
        "probes": sum(map(_count, probed.values())),
        "layers": {title: _summary(results) for title, results in probed.items()},
        "gold": sum(run.gold for run in runs),
        "hp_left": sorted({run.hp for run in runs}),
        "removed": removed,
        "stall": _stall(described),
        "removals": Table(
            ["Deleted", "Fight digests moved", "Expedition digests moved"],
            [[name, moved["fight"], moved["expedition"]] for name, moved in removed.items()],
            f"What moved, out of {seeds} seeds, when a parameter and its rule were deleted",
        ),
        **_verdicts(probed),
        **_violations(described, deals),
    }


class NoTurnLimit(Ashdeck):
    def out_of_turns(self, turn: int) -> bool:
        return False


def punish_only(params: Mapping[str, int], outcome: Outcome) -> tuple[int, int]:
    return 0, 0 if outcome == "won" else params["punishHp"]


def without(game: Ashdeck, name: str) -> Ashdeck:
    """Delete a parameter: a rule that still reads it will raise KeyError."""
    game.params = {key: n for key, n in game.params.items() if key != name}
    return game


def removals(spec: Spec, seeds: Sequence[int]) -> dict[str, dict[str, int]]:
    """Delete rewardGold and turnLimit in turn, and count the seeds whose digests change."""
    game = Ashdeck(spec)
    unpaid, endless = without(Ashdeck(spec), "rewardGold"), without(NoTurnLimit(spec), "turnLimit")
    return {
        "rewardGold": {
            "fight": sum(fight_digest(unpaid, s) != fight_digest(game, s) for s in seeds),
            "expedition": sum(
                expedition(unpaid, s, settle=punish_only).digest != expedition_digest(game, s)
                for s in seeds
            ),
        },
        "turnLimit": {
            title: sum(layer(endless, s) != layer(game, s) for s in seeds)
            for title, layer in LAYERS.items()
        },
    }


def _stall(spec: Spec, turns: int = 1000) -> dict[str, Any]:
    """Return the outcome of passing every turn unharmed, with and without the turn limit."""
    limited, endless = (
        play(rules(spec).with_params({"enemyAttack": 0}), spec.seed, [END_TURN] * turns)
        for rules in (Ashdeck, NoTurnLimit)
    )
    return {"turns": turns, "with_limit": limited.outcome, "without": endless.outcome}


def _summary(results: Mapping[str, Probe]) -> dict[str, list[str]]:
    return {word: [name for name, r in results.items() if r.verdict == word] for word in TONES}


def _count(results: Mapping[str, Probe]) -> int:
    return sum(len(result.tried) for result in results.values())


def _verdicts(probed: Mapping[str, Mapping[str, Probe]]) -> dict[str, Any]:
    by_name = {name: {t: probed[t][name] for t in probed} for name in probed["fight"]}
    words = {name: {t: r.verdict for t, r in row.items()} for name, row in by_name.items()}
    return {
        "table": Table(
            ["Parameter", "In the fight", "In the expedition", "Probes"],
            [
                [f"{name} = {row['fight'].value}", *map(str, row.values()), _count(row)]
                for name, row in by_name.items()
            ],
            "Each verdict with its evidence, and the probes that it took in both layers",
        ),
        "chart": Figure(
            verdict_grid(words, tones=TONES),
            "Each parameter's verdict in the fight and in the expedition",
        ),
    }


def _violations(spec: Spec, seeds: Sequence[int]) -> dict[str, Any]:
    real, broken = (
        audit_scripts(rules(spec), seeds, FIXED_STRATEGY) for rules in (Ashdeck, HoardsEnergy)
    )
    check(not real.examples, "no invariant is broken under the fixed strategy")
    return {
        "audited_steps": real.steps,
        "violations": Table(
            ["Invariant", "Real kernel", "If energy carried over"],
            [[name, count, broken.violations[name]] for name, count in real.violations.items()],
            "Steps that break each invariant under the fixed strategy",
        ),
    }
