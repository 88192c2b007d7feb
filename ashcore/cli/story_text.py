"""Prints the results of the `ashcore story` commands as text."""

from itertools import groupby

from click import echo

from ashcore.cli.common import print_table
from ashcore.story import Difference, Exploration, Finding, Odds, Report, Sample, Sweep
from ashcore.story.solver.results import Chance, Searched

_ANSWERS = {True: "yes", False: "no", None: "unknown"}
_SMALLEST_SHOWN = 1e-6
_ACCURACY = 1e-9
_ADVICE = {
    "max_states": "the search stopped at --max-states",
    "max_memory": "the search stopped at --max-memory",
    "precision": "a loop is left too rarely for floating-point numbers to solve",
}


def exploration(result: Exploration) -> None:
    rows = [(name, _ANSWERS[ending.reachable]) for name, ending in result.endings.items()]
    print_table(["ending", "reachable"], rows)
    echo(f"\n{_states(result)}")
    completeness(result, "`endings` needs fewer states, and `sample` works at any size.")


def odds(result: Odds) -> None:
    rows = [(name, _ANSWERS[e.reachable], chance_text(e)) for name, e in result.endings.items()]
    print_table(["ending", "reachable", "probability"], rows)
    echo()
    never_ends(result)
    completeness(result)


def report(result: Report) -> None:
    rows = [
        (
            name,
            _ANSWERS[e.reachable],
            chance_text(e),
            "-" if e.shortest is None else f"{e.shortest:,}",
        )
        for name, e in result.endings.items()
    ]
    print_table(["ending", "reachable", "probability", "fewest choices"], rows)
    echo()
    for name, ending in result.endings.items():
        if ending.witness is not None:
            echo(f"To reach {name}: {path_text(ending.witness)}")
    echo(f"\n{_states(result)}")
    never_ends(result)
    for title, count, path in (
        ("Dead ends", result.dead_ends, result.dead_end_path),
        ("Soft locks", result.soft_locks, result.soft_lock_path),
    ):
        number = "not counted" if count is None else f"{count:,}"
        echo(f"{title}: {number}" + ("" if path is None else f"; to reach one: {path_text(path)}"))
    if result.never_offered is not None:
        echo(f"Choices never offered: {', '.join(result.never_offered) or 'none'}")
    completeness(result)


def difference(result: Difference) -> None:
    verdicts = dict.fromkeys(result.regressions, "LOST") | dict.fromkeys(result.gained, "gained")
    verdicts |= dict.fromkeys(result.undecided, "undecided")
    rows = [
        (name, chance_text(c.old), chance_text(c.new), _points(c.change), verdicts.get(name, ""))
        for name, c in result.endings.items()
    ]
    print_table(["ending", "old", "new", "change in points", "verdict"], rows)
    echo()
    if result.undecided:
        echo(f"Undecided: {', '.join(result.undecided)}")
    if result.regressions or not result.undecided:
        echo(f"Regressions: {', '.join(result.regressions) or 'none'}")
    completeness(result)


def findings(found: list[Finding]) -> None:
    for finding in found:
        echo(f"{finding} [{finding.code}]")
    if not found:
        echo("No findings. Only a search can show that every ending is reachable.")


def sweep(result: Sweep) -> None:
    """Print a table of thresholds, merging adjacent thresholds that have the same odds."""
    rows = []
    for chance, group in groupby(result.rows, lambda row: Chance(row.reachable, row.probability)):
        values = [row.threshold for row in group]
        span = f"{values[0]} to {values[-1]}" if len(values) > 1 else values[0]
        note = f"as written: {result.written}" if result.written in values else ""
        rows.append((span, _ANSWERS[chance.reachable], chance_text(chance), note))
    print_table(["threshold", "ever on offer", "taken at least once", ""], rows)
    echo()
    if result.complete:
        largest = "none" if result.largest is None else result.largest
        echo(f"Largest reachable threshold in this sweep: {largest}")
    completeness(result)


def sample(result: Sample) -> None:
    rows = [
        (name, f"{t.count:,} of {result.plays:,}", f"{percent(t.low)} to {percent(t.high)}")
        for name, t in result.endings.items()
    ]
    print_table(["ending", "plays", "95% interval"], rows)
    echo(f"\nStuck at a dead end: {result.stuck:,}. Unfinished: {result.unfinished:,}.")
    echo(f"Seed {result.seed}. An ending that no play met may still be reachable.")


def completeness(result: Searched, advice: str = "`sample` works at any size.") -> None:
    if result.stopped_by:
        echo(f"Incomplete: {_ADVICE[result.stopped_by]}. {advice}")
    else:
        echo("The search was complete.")


def _states(result: Exploration | Report) -> str:
    return f"Reachable states: {'' if result.complete else 'at least '}{result.states:,}"


def never_ends(result: Odds | Report) -> None:
    if result.never_ends:
        echo(f"Chance of never ending: {percent(result.never_ends)}")


def path_text(labels: list[str], separator: str = ", ") -> str:
    runs = ((label, len(list(repeats))) for label, repeats in groupby(labels))
    steps = [label if count == 1 else f"{label} ×{count:,}" for label, count in runs]
    return separator.join(steps) or "it is the start"


def chance_text(chance: Chance) -> str:
    if chance.reachable is False:
        return "unreachable"
    if chance.probability is None:
        return "unknown"
    if chance.probability < _ACCURACY:
        return f"under 1 in {1 / _ACCURACY:,.0f}"
    return percent(chance.probability)


def percent(ratio: float) -> str:
    """Format a probability, without rounding a rare event to 0% or a likely event to 100%."""
    if 0 < ratio < _SMALLEST_SHOWN:
        return f"1 in {float(f'{1 / ratio:.2g}'):,.0f}"
    if 0 < 1 - ratio < _SMALLEST_SHOWN:
        return f"over {1 - _SMALLEST_SHOWN:.4%}"
    return f"{ratio:.4%}"


def _points(change: float | None) -> str:
    if change is None:
        return "unknown"
    return f"{100 * change:+.4g}" if change else "0"
