"""Checks that a fight's result depends only on its spec, its seed and its actions."""

import ast
import importlib.util
import tokenize
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from ashcore import Figure, Table, check
from ashcore.analysis.search import explore
from ashcore.chapters.shared.broken_kernels import CountsAcrossFights
from ashcore.charts import graph
from ashcore.games.ashdeck import FIXED_STRATEGY, Ashdeck, State
from ashcore.games.ashdeck.actions import END_TURN
from ashcore.games.ashdeck.spec import load_spec
from ashcore.games.script import play

CLOCKS_AND_CHANCE = {"datetime", "numpy", "random", "secrets", "time", "uuid"}

Fight = tuple[int, Sequence[str]]  # A fight is a seed and a list of actions.


def distinct_digests(game: Ashdeck, fights: Iterable[Fight]) -> int:
    """Play them all on one game object, and count the different endings."""
    endings = (play(game, seed, script).state for seed, script in fights)
    return len(set(map(game.digest, endings)))


def analyse(spec: str, replays: int) -> dict[str, Any]:
    described = load_spec(spec)
    game = Ashdeck(described)
    same = [(game.seed, FIXED_STRATEGY)] * replays
    accepted = play(game, game.seed, FIXED_STRATEGY).accepted
    shortened = [(game.seed, accepted[:i] + accepted[i + 1 :]) for i in range(len(accepted))]
    trials: dict[str, tuple[str, Ashdeck, Sequence[Fight]]] = {
        "same": ("Nothing", game, same),
        "seeds": ("The seed", game, [(seed, FIXED_STRATEGY) for seed in range(1, replays + 1)]),
        "actions": ("One action left out", game, shortened),
        "leaky": ("Nothing, but the kernel hides a counter", CountsAcrossFights(described), same),
    }
    digests = {key: distinct_digests(rules, fights) for key, (_, rules, fights) in trials.items()}
    rows = [[change, len(fights), digests[key]] for key, (change, _, fights) in trials.items()]
    for change, fights, distinct in rows:
        print(f"{change}: {fights} fights, {distinct} distinct")
    libraries = libraries_behind(Ashdeck.__module__)
    check(digests["same"] == 1, "every replay of one seed and script ends in one digest")
    check(not libraries & CLOCKS_AND_CHANCE, "the kernel imports no clock and no source of chance")
    return {
        "replays": replays,
        "digests": digests,
        "digest": game.digest(play(game, game.seed, FIXED_STRATEGY).state),
        "suspects": sorted(CLOCKS_AND_CHANCE),
        "in_kernel": sorted(libraries & CLOCKS_AND_CHANCE),
        "in_players": sorted(libraries_behind("ashcore.analysis.players") & CLOCKS_AND_CHANCE),
        "table": Table(
            ["What changes between fights", "Fights", "Distinct digests"],
            rows,
            "Distinct final digests when one input changes, or none",
        ),
        "cards": Table(
            ["Card", "Copies", "Cost", "Damage", "Block"],
            [[c.id, c.count, c.cost, c.damage, c.block] for c in game.cards.values()],
            "The deck",
        ),
        "params": dict(game.params),
        **_machine(game),
    }


def libraries_behind(module: str) -> set[str]:
    """Return the libraries that `module` imports, directly or through other ashcore modules."""
    found, waiting = {module}, [module]
    while waiting:
        source = importlib.util.find_spec(waiting.pop())
        assert source is not None and source.origin is not None
        with tokenize.open(source.origin) as file:
            nodes = list(ast.walk(ast.parse(file.read())))
        names = {alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names}
        names |= {n.module for n in nodes if isinstance(n, ast.ImportFrom) and n.module}
        waiting += [name for name in names - found if name.partition(".")[0] == "ashcore"]
        found |= names
    return {name.partition(".")[0] for name in found} - {"ashcore", "__future__"}


def _machine(game: Ashdeck) -> dict[str, Any]:
    """Search the fight, and return a chart of its states grouped into phases such as "won"."""

    def phase(state: State) -> str:
        if state.outcome != "ongoing":
            return state.outcome
        return "can play" if len(game.actions(state)) > 1 else "must end turn"

    search = explore(game, game.seed)
    phases = {state: phase(state) for state in search.states}
    edges = Counter(
        (phases[state], phase(game.step(state, action)), "end" if action == END_TURN else "play")
        for state in phases
        for action in game.actions(state)
    )
    sizes = Counter(phases.values())
    return {
        "states": len(phases),
        "transitions": edges.total(),
        "complete": search.complete,
        "ways_to_win": sorted({action for _, after, action in edges if after == "won"}),
        "ways_to_lose": sorted({action for _, after, action in edges if after == "lost"}),
        "chart": Figure(
            graph(
                list(edges),
                nodes={name: f"{name} ({size:,})" for name, size in sizes.items()},
                kinds={name: "ending" for name in sizes if name in ("won", "lost")},
            ),
            "Every state of one fight, merged into phases, with the number of states in each",
        ),
    }
