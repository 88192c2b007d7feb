"""Checks that the Python card game and its JavaScript port give the same results."""

from collections import Counter
from typing import Any

from ashcore import Figure, Table, check
from ashcore.chapters.shared.port_slips import SLIPS, kernel_with
from ashcore.chapters.shared.port_trials import trial_batches
from ashcore.charts import heatmap
from ashcore.games.ashdeck import FIXED_STRATEGY, Ashdeck
from ashcore.games.ashdeck.spec import load_spec
from ashcore.games.script import play
from ashcore.games.web.fights import Ending, ScriptedFight, disagreements, play_in_python
from ashcore.games.web.fights import FightBatch as Batch
from ashcore.games.web.inline import KERNEL, web_file
from ashcore.games.web.node import play_in_node


def differences(
    batches: list[Batch],
    expected: list[list[Ending]],
    kernel: str,
) -> list[int]:
    """For each batch, how many fights Node ends otherwise than Python did."""
    theirs = iter(play_in_node(batches, kernel).endings)
    return [disagreements(ours, [next(theirs) for _ in ours]) for ours in expected]


def analyse(spec: str, scripts: int) -> dict[str, Any]:
    described = load_spec(spec)
    batches = trial_batches(described, scripts)
    usual = Batch(described, [ScriptedFight(described.seed, FIXED_STRATEGY)])
    work = [usual, *batches.values()]
    endings = [play_in_python([batch]) for batch in work]
    expected = dict(zip(batches, endings[1:], strict=True))
    on_usual, *counts = differences(work, endings, web_file(KERNEL))
    real = dict(zip(batches, counts, strict=True))
    check(not on_usual and not any(counts), "Python and Node end every fight alike")

    slips, usual_catches = {}, []
    for slip in SLIPS:
        on_usual, *counts = differences(work, endings, kernel_with(slip))
        check(any(counts), f"the scripts catch a planted mistake: {slip}")
        slips[slip] = dict(zip(batches, counts, strict=True))
        if on_usual:
            usual_catches.append(slip)
    rows = [_row(name, expected[name], real[name]) for name in batches]
    for name, differing in real.items():
        print(f"{name}: {scripts} scripts, {differing} differ")
    return {
        "scripts": scripts,
        "specs": len(expected),
        "fights": scripts * len(expected),
        "differing": sum(real.values()),
        "largest_seed": max(fight.seed for batch in batches.values() for fight in batch.fights),
        "slips": slips,
        "caught": [slip for slip, counts in slips.items() if any(counts.values())],
        "usual_catches": usual_catches,
        "book_misses": [slip for slip, counts in slips.items() if not counts["book"]],
        "changed": _changed_inputs(batches["book"], expected["book"]),
        "table": Table(
            ["Spec", "Differ", "Won", "Lost", "Ongoing", "Rejected actions"],
            rows,
            "The fights on which Node differs from Python, and how they all ended in Python",
            formats={"Rejected actions": ","},
        ),
        "chart": Figure(
            heatmap(
                slips,
                row_label="Mistake",
                column_label="Spec",
                value_label=f"Scripts that differ from Python, of {scripts}",
            ),
            "Each row is the port with one mistake put in",
        ),
    }


def _row(name: str, endings: list[Ending], differing: int) -> list[Any]:
    outcomes = Counter(ending.outcome for ending in endings)
    rejected = sum(ending.rejected for ending in endings)
    return [name, differing, outcomes["won"], outcomes["lost"], outcomes["ongoing"], rejected]


def _changed_inputs(batch: Batch, expected: list[Ending]) -> dict[str, int]:
    """Count the fights whose digest changes if Node gets another seed, or one action fewer."""
    spec, fights = batch
    game = Ashdeck(spec)
    accepted = [ScriptedFight(seed, play(game, seed, actions).accepted) for seed, actions in fights]

    def moved(changed: list[ScriptedFight]) -> int:
        endings = play_in_node([Batch(spec, changed)]).endings
        return sum(a.digest != b.digest for a, b in zip(expected, endings, strict=True))

    return {
        "seed": moved([ScriptedFight(seed - 1 or 2, actions) for seed, actions in fights]),
        "action": moved([ScriptedFight(seed, actions[:-1]) for seed, actions in accepted]),
        "with_an_action": sum(bool(fight.actions) for fight in accepted),
    }
