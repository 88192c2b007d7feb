"""Builds an ink story's machine, and rebuilds it with larger bounds when a search needs them."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from ashcore.story.ink.language.operations import TooLarge
from ashcore.story.ink.language.script import InkStory
from ashcore.story.ink.lowering.builder import MAX_RANDOM_RANGE, lower
from ashcore.story.ink.lowering.facts import Bounds
from ashcore.story.ink.lowering.graph import InkOutcome
from ashcore.story.ink.lowering.simplify import simplify
from ashcore.story.ink.machine import InkMachine
from ashcore.story.ink.tables import OutOfCodes

MAX_RECURSION = 128
MAX_VARIABLE_BITS = 16

# For each kind of bound that play can meet, this says why the story is refused.
_CAUSES = {
    "recursion": f"this call, tunnel, thread or choice repeats over {MAX_RECURSION} times without "
    "finishing: an endless loop, or a tunnel that is left without '->->'",
    "RANDOM": f"RANDOM over more than {MAX_RANDOM_RANGE:,} numbers is not supported",
    "EXTERNAL": "the EXTERNAL function '{name}' has no fallback, so its result is unknown; "
    "add `=== function {name}(…) ===` to stand for it",
    "SEED_RANDOM": "SEED_RANDOM is not supported, as each ink runtime draws its own numbers",
    "size": "a number grows past 2^53, or a string past 10,000 characters",
    "depth": "an expression is nested too deeply",
}

T = TypeVar("T")


class BoundsExceeded(Exception):
    """Raised when play goes beyond the graph built so far, as when recursion is too deep."""


def check_bounds(machine: InkMachine, endings_met: Iterable[str]) -> None:
    if met := [outcome for outcome in map(machine.outcome, endings_met) if outcome.kind == "bound"]:
        raise BoundsExceeded(*met)


def run_with_retries(story: InkStory, work: Callable[[InkMachine], T], *, with_text: bool) -> T:
    """Build the story's machine and return `work(machine)`.

    If play exceeds a bound on recursion depth, RANDOM range or bits per variable, raise the bound
    and call `work` again. `work` must call `check_bounds` on the endings that it reaches.
    """
    bounds, graph = Bounds(), None
    while True:
        if graph is None:
            graph = lower(story, bounds, with_text=with_text)
            simplify(graph)
        machine = InkMachine(graph, bounds.variable_bits)
        try:
            return work(machine)
        except OutOfCodes as full:
            name = str(full)
            if (bits := machine.codes[name].bits) >= MAX_VARIABLE_BITS:
                problem = f"takes over {2**bits:,} values, and the story can tell them all apart"
                cause = f"'{name}' {problem}; keep it within a range, with MIN or MAX"
                raise story.refusal(graph.place_of(name), cause) from None
            bounds.variable_bits[name] = min(2 * bits, MAX_VARIABLE_BITS)
        except TooLarge as large:
            name = large.args[0] if large.args else "constants"
            cause = f"from '{name}', {_CAUSES['size']}"
            raise story.refusal(graph.place_of(name), cause) from None
        except BoundsExceeded as met:
            for outcome in met.args:
                _widen(story, bounds, outcome)
            graph = None


def _widen(story: InkStory, bounds: Bounds, outcome: InkOutcome) -> None:
    bound, _, name = outcome.message.partition(" ")
    if bound == "recursion" and bounds.recursion[outcome.place] < MAX_RECURSION:
        bounds.recursion[outcome.place] *= 2
    elif bound == "RANDOM" and bounds.random_range[outcome.place] < MAX_RANDOM_RANGE:
        bounds.random_range[outcome.place] *= 8
    else:
        raise story.refusal(outcome.place, _CAUSES[bound].format(name=name)) from None
