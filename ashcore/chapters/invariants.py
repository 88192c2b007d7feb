"""Checks the card game's invariants, and plants bugs to show which invariants catch them."""

from typing import Any

from ashcore import Figure, Table, check
from ashcore.analysis.invariants import audit_scripts, audit_states
from ashcore.analysis.search import Limits
from ashcore.chapters.shared import broken_kernels as broken
from ashcore.charts import bars
from ashcore.games.ashdeck import FIXED_STRATEGY, Ashdeck
from ashcore.games.ashdeck.actions import END_TURN
from ashcore.games.ashdeck.spec import Spec, load_spec

BUGS = (
    broken.LosesCards,
    broken.HitsHarderBehindBlock,
    broken.HoardsEnergy,
    broken.OwesBlock,
    broken.HealsOnSpareBlock,
    broken.ChargesForMistakes,
    broken.IgnoresBlock,
)


def analyse(spec: str, seeds: int, bug_states: int) -> dict[str, Any]:
    described = load_spec(spec)
    game = Ashdeck(described)
    # One index past the hand, so that "no such card" is tried too.
    every_action = [f"p{index}" for index in range(game.params["handSize"] + 1)] + [END_TURN]
    scripted = audit_scripts(game, range(1, seeds + 1), FIXED_STRATEGY)
    searched = audit_states(game, game.seed, also_try=every_action)
    check(not scripted.examples, "no scripted step breaks an invariant")
    check(not searched.examples, "no step from any state found breaks an invariant")
    print(f"scripts: {scripted.steps} steps, {sum(scripted.violations.values())} violations")
    print(f"search: {searched.steps} steps, {sum(searched.violations.values())} violations")
    return {
        "seeds": seeds,
        "scripted_steps": scripted.steps,
        "searched_steps": searched.steps,
        "complete": searched.complete,
        "violations": sum(scripted.violations.values()) + sum(searched.violations.values()),
        "table": Table(
            ["Invariant", "Kind", "Broken in scripts", "Broken in search"],
            [
                [name, kind, scripted.violations[name], searched.violations[name]]
                for name, _, kind in game.invariants
            ],
            "Steps that break each invariant in the real kernel",
        ),
        **_plant_bugs(described, seeds, every_action, Limits(states=bug_states)),
    }


def _plant_bugs(spec: Spec, seeds: int, every_action: list[str], limits: Limits) -> dict[str, Any]:
    rows, fights_caught, fired, missed = [], {}, set(), []
    for rules in BUGS:
        game = rules(spec)
        fights_caught[rules.bug] = sum(
            bool(audit_scripts(game, [seed], FIXED_STRATEGY).examples)
            for seed in range(1, seeds + 1)
        )
        examples = audit_states(game, spec.seed, limits, every_action).examples
        shortest = min((path for _, path in examples.values()), key=len, default=())
        rows.append([rules.bug, "; ".join(examples) or "none", " ".join(shortest) or None])
        fired |= set(examples)
        if not examples:
            missed.append(rules.bug)
        print(f"{rules.bug}: {'caught' if examples else 'missed'}")
    return {
        "bug_states": limits.states,
        "never_fired": [rule.name for rule in Ashdeck.invariants if rule.name not in fired],
        "missed_by_search": missed,
        "fights_caught": fights_caught,
        "bugs": Table(
            ["Planted bug", "Invariant that fires", "Shortest actions"],
            rows,
            "What a search finds in each broken kernel",
        ),
        "chart": Figure(
            bars(
                fights_caught,
                value_label="Fights",
                horizontal=True,
            ),
            f"Of {seeds} fights under the fixed strategy, those in which some invariant fires",
        ),
    }
