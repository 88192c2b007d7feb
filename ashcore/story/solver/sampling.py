"""Seeded random play: what a tester would see, and how little a small count proves."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from ashcore.errors import InputError
from ashcore.rates import Rate
from ashcore.story.ink.language.script import InkStory
from ashcore.story.native.machine import StoryMachine
from ashcore.story.native.story import Story
from ashcore.story.solver.machine import Machine
from ashcore.story.solver.state_sets import Array, chunks

MAX_STEPS = 10_000


@dataclass(frozen=True)
class Tally:
    """How many plays ended this way, and Wilson's 95% interval for the true probability."""

    count: int
    low: float
    high: float


@dataclass(frozen=True)
class Sample:
    """`stuck` plays met a dead end; `unfinished` ones were still going after the last step."""

    plays: int
    seed: int
    endings: dict[str, Tally]
    stuck: int
    unfinished: int


def sample(
    story: Story | InkStory, plays: int = 2000, *, seed: int = 1, max_steps: int = MAX_STEPS
) -> Sample:
    """Play at random, picking evenly among the choices on offer. A seed always gives one result.

    It works on a story of any size, but cannot show that an ending is unreachable.
    """
    if plays < 1 or seed < 0 or max_steps < 0:
        raise InputError("plays should be at least 1, and seed and max_steps at least 0")
    if isinstance(story, InkStory):
        from ashcore.story.ink.answers import ink_sample

        return ink_sample(story, plays, seed, max_steps)
    stopped = play(StoryMachine(story, reduced=True), plays, seed, max_steps)
    tallies = {name: tally(stopped[name], plays) for name in story.endings}
    return Sample(plays, seed, tallies, stopped[None], plays - stopped.total())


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
        stopped[machine.nodes[node].ending] += int((offers == 0).sum())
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
