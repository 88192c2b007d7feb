"""Seeded random play: what a tester would see, and how little a small count proves."""

from collections import Counter, defaultdict

import numpy as np

from ashcore.rates import Rate
from ashcore.story.solver.machine import Machine
from ashcore.story.solver.results import Tally
from ashcore.story.solver.state_sets import Array, chunks


def tally(hits: int, plays: int) -> Tally:
    return Tally(hits, *Rate(hits, plays).interval)


def play(machine: Machine, plays: int, seed: int, max_steps: int) -> Counter[str | None]:
    """How many plays stopped at each ending, or under None at a dead end."""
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
    machine: Machine,
    playing: dict[int, Array],
    generator: "np.random.PCG64",
    stopped: Counter[str | None],
) -> dict[int, Array]:
    """Make one choice in every play. Those with none to make are counted under their ending."""
    moved = defaultdict(list)
    for node, states in playing.items():
        offers = machine.offers(node, states)
        stopped[machine.ending_at[node]] += int((offers == 0).sum())
        # NumPy promises that raw bits stay the same between versions, unlike its distributions.
        to_skip = (generator.random_raw(len(states)) >> 32).astype(np.int64) * offers >> 32
        for move in machine.moves[node]:
            offered = np.zeros(len(states), bool)
            offered[move.offered_in(states)] = True
            picking = states[offered & (to_skip >= 0) & (to_skip < move.weight)]
            to_skip -= offered * move.weight
            if len(picking):
                moved[move.target].append(move.apply(picking))
    return {node: np.concatenate(parts) for node, parts in moved.items()}
