"""Counts the card combinations that the rules allow in a turn, and how many occur in play."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from ashcore import Figure, Table, check
from ashcore.analysis.emergence import measure_emergence
from ashcore.analysis.search import Limits, explore
from ashcore.chapters.shared.broken_kernels import HoardsEnergy
from ashcore.chapters.shared.play_rules import load_rules
from ashcore.charts import bars
from ashcore.games.ashdeck import Ashdeck
from ashcore.games.ashdeck.programs import Program, closure, offered
from ashcore.games.ashdeck.spec import load_spec


def analyse(spec: str, rules: str, seeds: list[int], short_search: int) -> dict[str, Any]:
    described, rulebook = load_spec(spec), load_rules(rules)
    game = Ashdeck(described)
    allowed = closure(game)
    measure = partial(measure_emergence, game, offered=partial(offered, game), rules=len(rulebook))
    found, own = measure(seeds), measure([game.seed])
    check(found.reachable <= allowed, "every program that play offers is one that the rules allow")
    for reach in (*found.per_seed, *own.per_seed):
        extent = "complete" if reach.complete else "cut short"
        print(f"seed {reach.seed}: {len(reach.offered)} of {len(allowed)} programs", end=" ")
        print(f"in {reach.states} states, {extent}")

    limits = Limits(steps=short_search)
    short = measure([game.seed], limits=limits)
    hoarded = offered(game, explore(HoardsEnergy(described), game.seed, limits).states)
    missed_by = {
        program: [reach.seed for reach in found.per_seed if program not in reach.offered]
        for program in sorted(allowed)
    }
    rare = {program: seeds for program, seeds in missed_by.items() if seeds}
    return {
        "closure": len(allowed),
        "reachable": len(found.reachable),
        "score": found.score,
        "complete": found.complete and own.complete,
        "seeds": len(seeds),
        "rules": {"count": len(rulebook), "play": rulebook.play, "invariants": rulebook.invariants},
        "own_seed": {
            "seed": game.seed,
            "reachable": len(own.reachable),
            "score": own.score,
            "missing": _named(allowed - own.reachable),
        },
        "short": {
            "steps": short_search,
            "reachable": len(short.reachable),
            "complete": short.complete,
        },
        "illegal_when_broken": len(hoarded - allowed),
        "smallest_rare": min(map(len, rare), default=0),
        "per_seed": Table(
            ["Seed", "States", "Programs", "Missing"],
            [[r.seed, r.states, len(r.offered), len(allowed - r.offered)] for r in found.per_seed],
            "Turn programs that each seed offers",
            formats={"States": ","},
        ),
        "rare": Table(
            ["Program", "Seeds that never offer it"],
            [[", ".join(program), ", ".join(map(str, seeds))] for program, seeds in rare.items()],
            "The programs that some seeds never offer",
        ),
        "chart": Figure(
            bars(
                {str(reach.seed): len(reach.offered) for reach in found.per_seed},
                marks={"closure": len(allowed)},
                category_label="Seed",
                value_label="Programs",
            ),
            "Reachable turn programs on each seed, against all that the rules allow",
        ),
    }


def _named(programs: Iterable[Program]) -> list[str]:
    return [", ".join(program) for program in sorted(programs)]
