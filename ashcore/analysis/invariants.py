"""Checks a game's invariants along scripted plays, or on every reachable step."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ashcore.analysis.search import DEFAULT_LIMITS, Limits, explore
from ashcore.games.protocol import Game, S

__all__ = ["Audit", "audit_scripts", "audit_states"]


class Audit(NamedTuple):
    """The number of steps checked, and the number of steps that broke each invariant.

    `examples` maps each broken invariant to a seed and the actions whose last step breaks it.
    `complete` is true only if every reachable state was checked, so never for scripts.
    """

    steps: int
    violations: dict[str, int]
    examples: dict[str, tuple[int, tuple[str, ...]]]
    complete: bool


def audit_scripts(game: Game[S], seeds: Iterable[int], actions: Sequence[str]) -> Audit:
    """Play `actions` on each seed, and check the invariants after every step, legal or not."""
    steps, violations, examples = 0, {rule.name: 0 for rule in game.invariants}, {}
    for seed in seeds:
        state = game.start(seed)
        for count, action in enumerate(actions, 1):
            if game.outcome(state) != "ongoing":
                break
            steps += 1
            before, state = state, game.step(state, action)
            for name in _broken(game, before, action, state):
                violations[name] += 1
                if name not in examples:
                    examples[name] = (seed, tuple(actions[:count]))
    return Audit(steps, violations, examples, complete=False)


def audit_states(
    game: Game[S], seed: int, limits: Limits = DEFAULT_LIMITS, also_try: Sequence[str] = ()
) -> Audit:
    """Check the invariants on every legal step of every reachable state, with shortest examples.

    The actions in `also_try` are tried in every state, legal or not, to test rejections too.
    """
    search = explore(game, seed, limits)
    steps, violations, examples = 0, {rule.name: 0 for rule in game.invariants}, {}
    for state in search.states:
        for action in dict.fromkeys([*game.actions(state), *also_try]):
            steps += 1
            for name in _broken(game, state, action, game.step(state, action)):
                violations[name] += 1
                if name not in examples:
                    examples[name] = (seed, (*search.path(state), action))
    return Audit(steps, violations, examples, search.complete)


def _broken(game: Game[S], before: S, action: str, after: S) -> Iterator[str]:
    return (rule.name for rule in game.invariants if not rule.holds(game, before, action, after))
