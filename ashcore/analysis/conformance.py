"""Tests that a game follows the `Game` protocol, which all the analyses rely on."""

import copy
from collections.abc import Iterable, Iterator
from typing import Any, get_args

from ashcore.analysis.invariants import audit_states
from ashcore.analysis.search import Limits, explore
from ashcore.games.protocol import Game, Outcome, S
from ashcore.games.script import play

__all__ = ["check_conformance"]

_MEMBERS = [name for name in vars(Game) if not name.startswith("_")]


def check_conformance(game: Game[Any], seeds: Iterable[int] = (1, 2, 3), states: int = 500) -> None:
    """Raise AssertionError if the game breaks the `Game` protocol, giving actions that show it.

    The check looks at the `states` nearest the start of each seed, in one process. So a pass is not
    a proof, and it misses a digest that changes between processes, as `hash()` does.
    """
    for problem in _problems(game, tuple(seeds), Limits(states=states)):
        raise AssertionError(f"{type(game).__name__}: {problem}")


def _problems(game: Game[S], seeds: tuple[int, ...], limits: Limits) -> Iterator[str]:
    """Yield the game's protocol violations. Use only the first: later checks may crash after it."""
    yield from (f"it has no '{name}'" for name in _MEMBERS if not hasattr(game, name))
    for seed in seeds:
        yield from (f"seed {seed}: {problem}" for problem in _start_problems(game, seed))
        yield from (f"seed {seed}{problem}" for problem in _play_problems(game, seed, limits))
        yield from _parameter_problems(game, seed)


def _start_problems(game: Game[S], seed: int) -> Iterator[str]:
    start = game.start(seed)
    try:
        hash(start)
    except TypeError as error:
        yield f"a state must be hashable ({error})"
    if game.start(seed) != start:
        yield "two starts are not equal"
    for action in game.actions(start):
        before = copy.deepcopy(start)
        game.step(start, action)
        if start != before:
            yield f"'{action}' changed the state that it was given"


def _play_problems(game: Game[S], seed: int, limits: Limits) -> Iterator[str]:
    search = explore(game, seed, limits)
    known = sorted({action for state in search.states for action in game.actions(state)})
    digests: set[str] = set()
    for state in search.states:
        path = search.path(state)
        problems = list(_state_problems(game, state, known))
        replayed = play(game, seed, path).state
        digest = game.digest(state)
        if replayed != state:
            problems.append("a replay ends elsewhere, so play depends on more than the state")
        elif not isinstance(digest, str) or game.digest(replayed) != digest:
            problems.append("the digest should be text, and the same for equal states")
        elif digest in digests:
            problems.append("a different state has the same digest")
        digests.add(digest)
        yield from (f"{_after(path)}: {problem}" for problem in problems)
    for name, (_, path) in audit_states(game, seed, limits, known).examples.items():
        yield f"{_after(path)}: the invariant '{name}' is broken"


def _state_problems(game: Game[S], state: S, known: list[str]) -> Iterator[str]:
    outcome, actions = game.outcome(state), list(game.actions(state))
    if outcome not in get_args(Outcome):
        yield f"the outcome {outcome!r} is not one of {', '.join(get_args(Outcome))}"
    if outcome != "ongoing" and actions:
        yield "the game has ended but still offers actions"
    if actions != list(game.actions(state)) or len(set(actions)) < len(actions):
        yield "the actions should be distinct, and the same each time"
    for action in [*known, "no such action"]:
        if action not in actions and game.step(state, action) != state:
            yield f"'{action}' is not legal but changes the state"


def _parameter_problems(game: Game[S], seed: int) -> Iterator[str]:
    def values(of: Game[S]) -> dict[str, int]:
        return {name: knob.value for name, knob in of.parameters.items()}

    before, start = values(game), game.start(seed)
    for name, knob in game.parameters.items():
        if knob.value not in knob.valid or not knob.span:
            yield f"{name} is {knob.value}, which is not valid or leaves nothing to try"
        for value in (knob.span[0], knob.span[-1]):
            if value not in knob.valid:
                yield f"the span of {name} reaches {value}, which is not valid"
            moved = game.with_params({name: value})
            if values(game) != before or game.start(seed) != start:
                yield "with_params changed the game that it was called on"
            if values(moved) != before | {name: value}:
                yield f"with_params should set {name} to {value} and leave the rest"


def _after(path: tuple[str, ...]) -> str:
    return f", after '{' '.join(path)}'" if path else ", at the start"
