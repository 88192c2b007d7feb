"""Plays a story many times with seeded random choices, and counts the endings."""

from collections import Counter, defaultdict

import numpy as np

from ashcore.rates import Rate
from ashcore.story.solver.machine import Machine
from ashcore.story.solver.results import Tally
from ashcore.story.solver.state_sets import Array, chunks

Plays = dict[int, Array]  # This maps a node to the state of each play that is there.


def tally(hits: int, plays: int) -> Tally:
    return Tally(hits, *Rate(hits, plays).interval)


def play(machine: Machine, plays: int, seed: int, max_steps: int) -> Counter[str | None]:
    """Play at random, and return how many plays reached each ending. None counts dead ends."""
    generator = np.random.PCG64(seed)
    stopped: Counter[str | None] = Counter()
    for batch in chunks(plays):
        playing = {0: np.full(batch.stop - batch.start, machine.start, machine.dtype)}
        for _ in range(max_steps + 1):
            playing = _step(machine, playing, generator, stopped)
            if not playing:
                break
    return stopped


def _step(
    machine: Machine, playing: Plays, generator: "np.random.PCG64", stopped: Counter[str | None]
) -> Plays:
    """Make one random choice in every play, and count the plays that have ended in `stopped`."""
    moved = defaultdict(list)
    for node, states in playing.items():
        offers = machine.offers(node, states)
        stopped[machine.ending_at[node]] += int((offers == 0).sum())
        # Raw bits are used because NumPy's distributions may change between its versions.
        to_skip = (generator.random_raw(len(states)) >> 32).astype(np.int64) * offers >> 32
        for move in machine.moves[node]:
            offered = np.zeros(len(states), bool)
            offered[move.offered_in(states)] = True
            picking = states[offered & (to_skip >= 0) & (to_skip < move.weight)]
            to_skip -= offered * move.weight
            if len(picking):
                moved[move.target].append(move.apply(picking))
    return {node: np.concatenate(parts) for node, parts in moved.items()}
