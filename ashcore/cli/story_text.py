"""Prints the results of the `ashcore story` commands as text."""

from itertools import groupby

from click import echo

from ashcore.cli.common import print_table
from ashcore.story import Difference, Exploration, Finding, Odds, Report, Sample, Sweep
from ashcore.story.ink import results as ink
from ashcore.story.solver.results import Chance, EndingRoute, Searched, Tally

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
    _completeness(result, "`endings` needs fewer states, and `sample` works at any size.")


def odds(result: Odds) -> None:
    if isinstance(result, ink.InkOdds):
        _errors(result.errors)
    rows = [(name, _ANSWERS[e.reachable], _chance_text(e)) for name, e in result.endings.items()]
    print_table(["ending", "reachable", "probability"], rows)
    echo()
    _never_ends(result)
    _completeness(result)


def report(result: Report) -> None:
    endings = result.endings.items()
    rows = [(name, _ANSWERS[e.reachable], *_chance_and_length(e)) for name, e in endings]
    print_table(["ending", "reachable", "probability", "fewest choices"], rows)
    echo()
    for name, ending in endings:
        if ending.witness is not None:
            echo(f"To reach {name}: {_path_text(ending.witness)}")
    echo(f"\n{_states(result)}")
    _never_ends(result)
    _traps("Dead ends", result.dead_ends, result.dead_end_path)
    _traps("Soft locks", result.soft_locks, result.soft_lock_path)
    if result.never_offered is not None:
        echo(f"Choices never offered: {', '.join(result.never_offered) or 'none'}")
    _completeness(result)


def ink_report(result: ink.InkReport) -> None:
    _errors(result.errors)
    rows = [(place, *_chance_and_length(way)) for place, way in result.endings.items()]
    print_table(["ending", "probability", "fewest choices"], rows)
    echo()
    for place, way in result.endings.items():
        if way.words is not None:
            echo(f"To reach {place}: {_way(way)}")
    echo()
    _never_ends(result)
    if result.soft_lock_words is not None:
        echo(f"A player can get stuck for ever: {_path_text(result.soft_lock_words, ' > ')}")
    elif result.soft_locks == 0:
        echo("No player can get stuck.")
    if result.dead_lines is not None:
        echo(f"Lines never shown: {_places(result.dead_lines)}")
    if result.never_offered is not None:
        echo(f"Choices never offered: {_places(result.never_offered)}")
    _completeness(result)


def route(result: ink.LineRoute) -> None:
    if result.words is not None:
        echo(f"To reach {result.place}: {_way(result)}")
    echo(f"Chance of seeing {result.place}: {_chance_text(result)}")
    _completeness(result)


def difference(result: Difference) -> None:
    if isinstance(result, ink.InkDifference) and result.new_errors:
        echo(f"New errors: {_places(result.new_errors)}")
        echo("'ashcore story report' on the new draft says what they are and how to reach them.\n")
    verdicts = dict.fromkeys(result.regressions, "LOST") | dict.fromkeys(result.gained, "gained")
    verdicts |= dict.fromkeys(result.undecided, "undecided")
    rows = [
        (name, _chance_text(c.old), _chance_text(c.new), _points(c.change), verdicts.get(name, ""))
        for name, c in result.endings.items()
    ]
    print_table(["ending", "old", "new", "change in points", "verdict"], rows)
    echo()
    if result.undecided:
        echo(f"Undecided: {', '.join(result.undecided)}")
    if result.regressions or not result.undecided:
        echo(f"Regressions: {', '.join(result.regressions) or 'none'}")
    _completeness(result)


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
        rows.append((span, _ANSWERS[chance.reachable], _chance_text(chance), note))
    print_table(["threshold", "ever on offer", "taken at least once", ""], rows)
    echo()
    if result.complete:
        largest = "none" if result.largest is None else result.largest
        echo(f"Largest reachable threshold in this sweep: {largest}")
    _completeness(result)


def sample(result: Sample) -> None:
    def share(tally: Tally) -> tuple[str, str]:
        interval = f"{percent(tally.low)} to {percent(tally.high)}"
        return f"{tally.count:,} of {result.plays:,}", interval

    if isinstance(result, ink.InkSample):
        for place, tally in result.errors.items():
            echo("Error at {}: {} plays ({})\n".format(place, *share(tally)))
    rows = [(name, *share(tally)) for name, tally in result.endings.items()]
    print_table(["ending", "plays", "95% interval"], rows)
    echo(f"\nStuck at a dead end: {result.stuck:,}. Unfinished: {result.unfinished:,}.")
    echo(f"Seed {result.seed}. An ending that no play met may still be reachable.")


def _completeness(result: Searched, advice: str = "`sample` works at any size.") -> None:
    if result.stopped_by:
        echo(f"Incomplete: {_ADVICE[result.stopped_by]}. {advice}")
    else:
        echo("The search was complete.")


def _states(result: Exploration | Report) -> str:
    return f"Reachable states: {'' if result.complete else 'at least '}{result.states:,}"


def _traps(title: str, count: int | None, path: list[str] | None) -> None:
    number = "not counted" if count is None else f"{count:,}"
    echo(f"{title}: {number}" + ("" if path is None else f"; to reach one: {_path_text(path)}"))


def _chance_and_length(way: EndingRoute | ink.Way) -> tuple[str, str]:
    return _chance_text(way), "-" if way.shortest is None else f"{way.shortest:,}"


def _errors(errors: dict[str, ink.Crash]) -> None:
    for place, error in errors.items():
        echo(f"Error at {place}: {error.message}\n  Chance: {_chance_text(error)}")
        echo(f"  To reach it: {_way(error)}\n" if error.words is not None else "")


def _way(way: ink.Way) -> str:
    luck = f" (if chance gives {', '.join(way.draws)})" if way.draws else ""
    return _path_text(way.words or [], " > ") + luck


def _places(places: list[str]) -> str:
    """Join places with commas, naming each file only once: "a.ink:3, 7, b.ink:2"."""
    parts, last_file = [], None
    for place in places:
        file, _, line = place.rpartition(":")
        parts.append(line if file == last_file else place)
        last_file = file
    return ", ".join(parts) or "none"


def _never_ends(result: Odds | Report) -> None:
    if result.never_ends:
        echo(f"Chance of never ending: {percent(result.never_ends)}")


def _path_text(labels: list[str], separator: str = ", ") -> str:
    runs = ((label, len(list(repeats))) for label, repeats in groupby(labels))
    steps = [label if count == 1 else f"{label} ×{count:,}" for label, count in runs]
    return separator.join(steps) or "it is the start"


def _chance_text(chance: Chance) -> str:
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
