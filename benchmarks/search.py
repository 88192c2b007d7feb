"""Compares the emergence search with a search that replays each action list from the start.

Run `python -m benchmarks.search`. Both use the same kernel and skip the states already seen, so the
ratio is only what stepping from a state saves.
"""

import time
from collections.abc import Callable, Collection

from ashcore.analysis.search import explore
from ashcore.games.ashdeck import Ashdeck, State, load_game
from ashcore.games.ashdeck.programs import Program, offered
from benchmarks.measure import ROOT, at_least, judge

SEEDS = range(201, 209)
ROUNDS = 3
WANTED_RATIO = 8

Method = Callable[[Ashdeck, int], Collection[State]]


def by_stepping(game: Ashdeck, seed: int) -> Collection[State]:
    return explore(game, seed).states


def by_replaying(game: Ashdeck, seed: int) -> Collection[State]:
    start = game.start(seed)
    seen = {start}
    scripts: list[tuple[str, ...]] = [(action,) for action in game.actions(start)]
    for script in scripts:  # The loop appends to this list, as a breadth-first queue.
        state = game.start(seed)
        for action in script:
            state = game.step(state, action)
        if state not in seen:
            seen.add(state)
            scripts += [(*script, action) for action in game.actions(state)]
    return seen


def timed(method: Method, game: Ashdeck, seed: int) -> tuple[float, int, set[Program]]:
    began = time.process_time()
    states = method(game, seed)
    programs = offered(game, states)
    return time.process_time() - began, len(states), programs


def main() -> int:
    game = load_game(ROOT / "config" / "ashdeck.json")
    seconds = {by_stepping: 0.0, by_replaying: 0.0}
    for seed in SEEDS:
        # The methods take turns, so that a busy moment slows both.
        rounds = [{method: timed(method, game, seed) for method in seconds} for _ in range(ROUNDS)]
        if rounds[0][by_stepping][1:] != rounds[0][by_replaying][1:]:
            raise SystemExit(f"the two searches disagree on seed {seed}")
        for method in seconds:
            seconds[method] += min(runs[method][0] for runs in rounds)
    for method, total in seconds.items():
        print(f"{method.__name__.replace('_', ' ')}: {total:.2f} s of CPU, best of {ROUNDS}")
    ratio = seconds[by_replaying] / seconds[by_stepping]
    return judge([at_least("stepping against replaying", ratio, WANTED_RATIO)])


if __name__ == "__main__":
    raise SystemExit(main())
