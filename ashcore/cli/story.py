"""Defines the `ashcore story` commands, which analyse a branching story."""

import re
import sys
import time
from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from pathlib import Path
from typing import Any, NoReturn

import click

from ashcore import story as stories
from ashcore.cli import story_text
from ashcore.cli.common import EXIT_FINDING, json_option, print_json
from ashcore.errors import InputError
from ashcore.story import Limits, load_story
from ashcore.story.formats import MAX_STEPS, require_ink
from ashcore.story.ink.answers import report_with_chances
from ashcore.story.native.story import require_own_format

_SIZE = re.compile(r"([0-9]{1,15}(?:\.[0-9]+)?) *(?:([kmgt])(?:i?b)?|(b))?", re.IGNORECASE)
_LARGEST_BARE_SIZE = 10**7
_QUIET_SECONDS = 1.0
_UNDECLARED_HELP = "Read an undeclared name in a condition as 0."

_undeclared_option = click.option("--allow-undeclared", is_flag=True, help=_UNDECLARED_HELP)


def _limit_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--max-states` and `--max-memory` to a command, which receives them as `limits`."""

    @click.option("--max-states", type=click.IntRange(min=1), help="Stop after this many states.")
    @click.option(
        "--max-memory",
        type=_size,
        metavar="SIZE",
        help="Stop before the process outgrows this, such as 500MB or 2GB; a bare number is MB.  "
        "[default: half of the machine's memory]",
    )
    @wraps(command)
    def limited(max_states: int | None, max_memory: int | None, **arguments: Any) -> None:
        command(limits=Limits(max_states, max_memory, _SearchProgress()), **arguments)

    return limited


def _search_options(command: Callable[..., None]) -> Callable[..., None]:
    return _limit_options(_undeclared_option(json_option(command)))


def _size(text: str) -> int:
    match = _SIZE.fullmatch(text.strip())
    unit = match and (match[2] or match[3])
    # A huge number with no unit is refused: it was probably meant as bytes, but would mean MB.
    if not match or not float(match[1]) or (not unit and float(match[1]) > _LARGEST_BARE_SIZE):
        raise ValueError(f"'{text}' should be a size such as 500MB or 2GB")
    return int(float(match[1]) * 2 ** (10 * "bkmgt".index((unit or "m").lower())))


class _SearchProgress:
    """Prints a search's state count to standard error, once the search has run for a second."""

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._due = self._began + _QUIET_SECONDS

    def __call__(self, states: int) -> None:
        if (now := time.monotonic()) < self._due:
            return
        line = f"searching: {states:,} states, {now - self._began:.0f} s"
        if sys.stderr.isatty():
            # `\r` returns the cursor to the start of the line, so the next output overwrites it.
            click.echo(f"{line}\x1b[K\r", nl=False, err=True)
            self._due = now + 0.2
        else:
            click.echo(line, err=True)
            self._due = now + 5


@click.group()
def story() -> None:
    """Exact answers about a branching story, written in JSON, YAML or ink.

    Probabilities are for a player who picks evenly among the choices on offer. A search that
    reaches a limit says what it knows, and exits with 1.
    """


@story.command()
@click.argument("file")
@_search_options
def explore(file: str, limits: Limits, allow_undeclared: bool, as_json: bool) -> None:
    """Count every reachable state, and find the reachable endings."""
    result = stories.explore(load_story(file, allow_undeclared=allow_undeclared), limits)
    _finish(result, story_text.exploration, as_json, failed=not result.complete)


@story.command()
@click.argument("file")
@_search_options
def endings(file: str, limits: Limits, allow_undeclared: bool, as_json: bool) -> None:
    """Compute each ending's probability, to 1e-9.

    It skips what no later condition can read, so it can answer stories too big to explore.
    """
    result = stories.endings(load_story(file, allow_undeclared=allow_undeclared), limits)
    _finish(result, story_text.odds, as_json, failed=not result.complete)


@story.command()
@click.argument("file")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="For ink: also write the script here, each line shaded by the chance of seeing it.",
)
@_search_options
def report(
    file: str, html: Path | None, limits: Limits, allow_undeclared: bool, as_json: bool
) -> None:
    """Show odds, shortest paths, soft locks and unused choices.

    A dead end is a state that is no ending and offers no choice. A soft lock is one from which no
    ending can be reached. For ink it also lists runtime errors, which make it exit with 1, and
    lines that no player can see.
    """
    loaded = load_story(file, allow_undeclared=allow_undeclared)
    result = _report_with_page(loaded, html, limits) if html else stories.report(loaded, limits)
    if isinstance(result, stories.InkReport):
        _finish(result, story_text.ink_report, as_json, failed=result.stopped_by or result.errors)
    _finish(result, story_text.report, as_json, failed=not result.complete)


def _report_with_page(loaded: object, html: Path, limits: Limits) -> stories.InkReport:
    from ashcore.story.ink.page import script_page  # Jinja is slow to import

    refusal = "--html shades the script of an ink story, and this story is not in ink"
    ink = require_ink(loaded, refusal)
    if html.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--html would overwrite {html}; give a name that ends in .html")
    result, chances = report_with_chances(ink, limits)
    try:
        html.write_text(script_page(ink, result, chances, story_text.percent), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{html}: cannot be written: {error.strerror}") from None
    return result


@story.command()
@click.argument("file")
@click.argument("place")
@_limit_options
@json_option
def route(file: str, place: str, limits: Limits, as_json: bool) -> None:
    """Find the shortest way to a line of ink, and its chance.

    PLACE is FILE:LINE, a line of the main file, or an ink path in a compiled story. Exits with 1
    if no player can get there.
    """
    result = stories.route(load_story(file), place, limits)
    _finish(result, story_text.route, as_json, failed=not (result.complete and result.reachable))


@story.command()
@click.argument("old")
@click.argument("new")
@_search_options
def diff(old: str, new: str, limits: Limits, allow_undeclared: bool, as_json: bool) -> None:
    """Show the endings an edit lost or gained, and how odds moved.

    Exits with 1 if an ending reachable in OLD is not in NEW, or if a limit leaves that undecided.
    In ink, endings are matched by content, and a new runtime error also exits with 1.
    """
    before, after = (load_story(file, allow_undeclared=allow_undeclared) for file in (old, new))
    result = stories.diff(before, after, limits)
    failed = result.regressions or result.undecided or getattr(result, "new_errors", None)
    _finish(result, story_text.difference, as_json, failed=failed)


@story.command()
@click.argument("file")
@_undeclared_option
@json_option
def lint(file: str, allow_undeclared: bool, as_json: bool) -> None:
    """List the mistakes that show without a search.

    These are wrong names, flags never set, conditions that cannot hold, and what they cut off.
    Exits with 1 if there are any. Only a search can show that an ending is reachable.
    """
    findings = stories.lint(file, allow_undeclared=allow_undeclared)
    if as_json:
        print_json({"findings": [asdict(finding) for finding in findings]})
    else:
        story_text.findings(findings)
    sys.exit(EXIT_FINDING if findings else 0)


@story.command()
@click.argument("file")
@click.argument("choice")
@click.argument("var")
@click.option("--from", "first", type=int, help="The first threshold.  [default: VAR's min]")
@click.option("--to", "last", type=int, help="The last threshold.  [default: VAR's max + 1]")
@click.option("--step", type=click.IntRange(min=1), default=1, help="The gap between thresholds.")
@click.option("--written", type=int, help="The number to move, if VAR is compared with several.")
@_search_options
def gate(
    file: str,
    choice: str,
    var: str,
    first: int | None,
    last: int | None,
    step: int,
    written: int | None,
    limits: Limits,
    allow_undeclared: bool,
    as_json: bool,
) -> None:
    """Sweep the number that CHOICE's condition compares VAR with.

    For each threshold: is the choice ever on offer, and how likely is it to be taken at least
    once? Write CHOICE as node/choice if its id repeats in the story.
    """
    loaded = load_story(file, allow_undeclared=allow_undeclared)
    require_own_format(loaded, "gate")
    thresholds = None
    if variable := loaded.variables.get(var):
        first = variable.min if first is None else first
        last = variable.max + 1 if last is None else last
        thresholds = range(first, last + 1, step)
    result = stories.gate(loaded, choice, var, limits, thresholds=thresholds, written=written)
    _finish(result, story_text.sweep, as_json, failed=not result.complete)


@story.command(context_settings={"show_default": True})
@click.argument("file")
@click.option("--plays", type=click.IntRange(min=1), default=2000, help="How many times to play.")
@click.option("--seed", type=click.IntRange(min=0), default=1, help="Fixes the random picks.")
@click.option(
    "--max-steps", type=click.IntRange(min=1), default=MAX_STEPS, help="The most choices in a play."
)
@_undeclared_option
@json_option
def sample(
    file: str, plays: int, seed: int, max_steps: int, allow_undeclared: bool, as_json: bool
) -> None:
    """Play at random, and count the endings with a 95% interval.

    It works on a story of any size, but cannot show that an ending is unreachable.
    """
    loaded = load_story(file, allow_undeclared=allow_undeclared)
    result = stories.sample(loaded, plays, seed=seed, max_steps=max_steps)
    _finish(result, story_text.sample, as_json, failed=False)


def _finish(result: Any, show: Callable[[Any], None], as_json: bool, *, failed: object) -> NoReturn:
    if sys.stderr.isatty():
        click.echo("\x1b[K", nl=False, err=True)  # This wipes the line that showed progress.
    if as_json:
        print_json(asdict(result))
    else:
        show(result)
    sys.exit(EXIT_FINDING if failed else 0)
