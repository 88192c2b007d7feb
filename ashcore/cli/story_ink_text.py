"""Prints the results of the `ashcore story` commands as text, for stories written in ink."""

from click import echo

from ashcore.cli import story_text
from ashcore.cli.common import print_table
from ashcore.cli.story_text import chance_text, completeness, never_ends, path_text, percent
from ashcore.story import InkDifference, InkOdds, InkReport, InkSample, LineRoute
from ashcore.story.ink.results import Crash, Way


def odds(result: InkOdds) -> None:
    _errors(result.errors)
    story_text.odds(result)


def report(result: InkReport) -> None:
    _errors(result.errors)
    rows = [
        (place, chance_text(way), "-" if way.shortest is None else f"{way.shortest:,}")
        for place, way in result.endings.items()
    ]
    print_table(["ending", "probability", "fewest choices"], rows)
    echo()
    for place, way in result.endings.items():
        if way.words is not None:
            echo(f"To reach {place}: {_way(way)}")
    echo()
    never_ends(result)
    if result.soft_lock_words is not None:
        echo(f"A player can get stuck for ever: {path_text(result.soft_lock_words, ' > ')}")
    elif result.soft_locks == 0:
        echo("No player can get stuck.")
    for title, places in (
        ("Lines never shown", result.dead_lines),
        ("Choices never offered", result.never_offered),
    ):
        if places is not None:
            echo(f"{title}: {_places(places)}")
    completeness(result)


def route(result: LineRoute) -> None:
    if result.words is not None:
        echo(f"To reach {result.place}: {_way(result)}")
    echo(f"Chance of seeing {result.place}: {chance_text(result)}")
    completeness(result)


def difference(result: InkDifference) -> None:
    if result.new_errors:
        echo(f"New errors: {_places(result.new_errors)}")
        echo("'ashcore story report' on the new draft says what they are and how to reach them.\n")
    story_text.difference(result)


def sample(result: InkSample) -> None:
    for place, tally in result.errors.items():
        interval = f"{percent(tally.low)} to {percent(tally.high)}"
        echo(f"Error at {place}: {tally.count:,} of {result.plays:,} plays ({interval})\n")
    story_text.sample(result)


def _errors(errors: dict[str, Crash]) -> None:
    for place, error in errors.items():
        echo(f"Error at {place}: {error.message}\n  Chance: {chance_text(error)}")
        echo(f"  To reach it: {_way(error)}\n" if error.words is not None else "")


def _way(way: Way) -> str:
    luck = f" (if chance gives {', '.join(way.draws)})" if way.draws else ""
    return path_text(way.words or [], " > ") + luck


def _places(places: list[str]) -> str:
    """Join places with commas, naming each file only once: "a.ink:3, 7, b.ink:2"."""
    parts, last_file = [], None
    for place in places:
        file, _, line = place.rpartition(":")
        parts.append(line if file == last_file else place)
        last_file = file
    return ", ".join(parts) or "none"
