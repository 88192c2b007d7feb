"""Defines the options that the story commands share, and shows a long search's progress."""

import re
import sys
import time
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from ashcore.cli.common import json_option
from ashcore.story import Limits

_SIZE = re.compile(r"([0-9]{1,15}(?:\.[0-9]+)?) *(?:([kmgt])(?:i?b)?|(b))?", re.IGNORECASE)
_LARGEST_BARE_SIZE = 10**7
_QUIET_SECONDS = 1.0
_UNDECLARED_HELP = "Read an undeclared name in a condition as 0."

undeclared_option = click.option("--allow-undeclared", is_flag=True, help=_UNDECLARED_HELP)


def limit_options(command: Callable[..., None]) -> Callable[..., None]:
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
        command(limits=Limits(max_states, max_memory, Progress()), **arguments)

    return limited


def search_options(command: Callable[..., None]) -> Callable[..., None]:
    return limit_options(undeclared_option(json_option(command)))


def _size(text: str) -> int:
    match = _SIZE.fullmatch(text.strip())
    unit = match and (match[2] or match[3])
    # A huge number with no unit is refused: it was probably meant as bytes, but would mean MB.
    if not match or not float(match[1]) or (not unit and float(match[1]) > _LARGEST_BARE_SIZE):
        raise ValueError(f"'{text}' should be a size such as 500MB or 2GB")
    return int(float(match[1]) * 2 ** (10 * "bkmgt".index((unit or "m").lower())))


class Progress:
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
