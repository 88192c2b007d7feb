"""Loads a story, native or ink, and passes each question about it to the reader of its format."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol, overload

from ashcore.errors import InputError
from ashcore.files.documents import Document, load_document
from ashcore.story.ink import answers as ink
from ashcore.story.ink.language.compiler import compile_ink
from ashcore.story.ink.language.script import InkStory
from ashcore.story.ink.results import LineRoute
from ashcore.story.native import answers as native
from ashcore.story.native import linting
from ashcore.story.native.reading import Finding, read_story
from ashcore.story.native.story import Story, ink_refusal
from ashcore.story.solver.limits import Limits
from ashcore.story.solver.results import Difference, Odds, Report, Sample

MAX_STEPS = 10_000

Source = str | os.PathLike[str] | Mapping[str, Any]


class _StoryFormat(Protocol):
    """The functions that the `answers` module of every story format provides."""

    def endings(self, story: Any, limits: Limits | None) -> Odds: ...
    def report(self, story: Any, limits: Limits | None) -> Report: ...
    def diff(self, old: Any, new: Any, limits: Limits | None) -> Difference: ...
    def sample(self, story: Any, plays: int, seed: int, max_steps: int) -> Sample: ...


def _format_of(story: object) -> _StoryFormat:
    if isinstance(story, InkStory):
        return ink
    return native


def require_ink(story: object, message: str) -> InkStory:
    if not isinstance(story, InkStory):
        raise InputError(message)
    return story


@overload
def load_story(source: Mapping[str, Any], *, allow_undeclared: bool = False) -> Story: ...
@overload
def load_story(source: str | os.PathLike[str], *, allow_undeclared: bool = False) -> Any: ...
def load_story(source: Source, *, allow_undeclared: bool = False) -> Any:
    """Read a story from a JSON or YAML file, or from the same data in a mapping.

    The result is a `Story`, or an `InkStory` for a `.ink` file or compiled ink. Raises InputError
    with the place and cause of each mistake. With `allow_undeclared`, an undeclared name in a
    condition of a `Story` reads as 0.
    """
    if not isinstance(source, Mapping) and _is_ink_source(source):
        return compile_ink(Path(source))
    document = _document(source)
    if _is_compiled_ink(document):
        return InkStory(document.data, document.name)
    return read_story(document, allow_undeclared)


def lint(source: Source, *, allow_undeclared: bool = False) -> list[Finding]:
    """Return the wrong names, unset flags, impossible conditions and cut-off nodes of a story.

    `source` is a file or a mapping, as for `load_story`, and an undeclared name reads as 0. Lint
    tracks each variable's range but does not search. So every finding is a real mistake, but a
    story with no findings may still have an unreachable ending.
    """
    if _is_ink_source(source) or _is_compiled_ink(document := _document(source)):
        raise ink_refusal("lint")
    return linting.findings(document, allow_undeclared)


def _document(source: Source) -> Document:
    if isinstance(source, Mapping):
        return Document(dict(source), "story")
    return load_document(source, keep_text=True)


def _is_ink_source(source: Source) -> bool:
    return not isinstance(source, Mapping) and Path(source).suffix.lower() == ".ink"


def _is_compiled_ink(document: Document) -> bool:
    return isinstance(document.data, dict) and "inkVersion" in document.data


def endings(story: Story | InkStory, limits: Limits | None = None) -> Odds:
    """Return each ending's probability, to 1e-9, for a player who picks choices at random.

    The search merges states that no later condition can distinguish, so it often succeeds on
    stories far too large for `explore`. An ink story gives `InkOdds`.
    """
    return _format_of(story).endings(story, limits)


def report(story: Story | InkStory, limits: Limits | None = None) -> Report:
    """Return a story's state count, odds, shortest paths, dead ends, soft locks and unused choices.

    A `Story` takes two searches, and `max_states` applies to each. If a limit stops a search, the
    report keeps the paths and probabilities proven so far, and calls nothing unreachable. An ink
    story takes one search, and gives an `InkReport`.
    """
    return _format_of(story).report(story, limits)


def diff(old: Story | InkStory, new: Story | InkStory, limits: Limits | None = None) -> Difference:
    """Compare two versions. A regression is an ending reachable in `old` and not in `new`.

    Two ink stories give an `InkDifference`, with their endings matched by content.
    """
    if _format_of(old) is not _format_of(new):
        raise InputError("one story is in ink and the other is not, so no ending can be matched")
    return _format_of(old).diff(old, new, limits)


def sample(
    story: Story | InkStory, plays: int = 2000, *, seed: int = 1, max_steps: int = MAX_STEPS
) -> Sample:
    """Play the story at random `plays` times, and count the endings. A seed fixes the result.

    Sampling works on a story of any size, but cannot show that an ending is unreachable.
    """
    if plays < 1 or seed < 0 or max_steps < 0:
        raise InputError("plays should be at least 1, and seed and max_steps at least 0")
    return _format_of(story).sample(story, plays, seed, max_steps)


def route(story: InkStory, place: str, limits: Limits | None = None) -> LineRoute:
    """Return the fewest choices that show a line of an ink story, and the chance of seeing it.

    `place` is `FILE:LINE`, or just the line in the main file; in a compiled story, an ink path.
    `place` may also name an ending or an error.
    """
    require_ink(story, "`route` reads only ink; `report` gives the way to each ending")
    return ink.route(story, place, limits)
