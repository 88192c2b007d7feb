"""Defines the results for ink stories. A place is `FILE:LINE`, or an ink path if precompiled."""

from dataclasses import dataclass

from ashcore.story.solver.results import Chance, Difference, Odds, Report, Sample, Searched, Tally


@dataclass(frozen=True)
class Way(Chance):
    """A path to a place in an ink story, and the probability of getting there.

    `witness` holds the index of each choice to pick, and `words` holds the text of those choices.
    `shortest` is the number of choices, if no shorter path can exist. `draws` lists the results
    that `RANDOM`, `LIST_RANDOM` and shuffles must give for the path to work.
    """

    shortest: int | None
    witness: list[int] | None
    words: list[str] | None
    draws: list[str] | None


@dataclass(frozen=True)
class Crash(Way):
    message: str


@dataclass(frozen=True)
class LineRoute(Way, Searched):
    """A shortest path to the text at `place`, and the chance of seeing that text at least once."""

    place: str


@dataclass(frozen=True)
class InkOdds(Odds):
    """The odds of an ink story's endings. `errors` maps a place to the runtime error there."""

    errors: dict[str, Crash]


@dataclass(frozen=True)
class InkReport(Report):
    """The report on an ink story. `dead_lines` lists the places whose text is never shown.

    `states` counts only states that the story can distinguish. `dead_ends` counts the places where
    content runs out, which are among the `errors` too. A soft lock is a choice from which neither
    an ending nor an error can be reached.
    """

    endings: dict[str, Way]  # type: ignore[assignment]
    soft_lock_path: list[int] | None  # type: ignore[assignment]
    soft_lock_words: list[str] | None
    errors: dict[str, Crash]
    dead_lines: list[str] | None


@dataclass(frozen=True)
class InkDifference(Difference):
    """The changes between two ink drafts. `new_errors` lists errors that only the new draft has.

    An ending is named by its new place, or by `PLACE (old)` if the new draft has no match for it.
    """

    new_errors: list[str]


@dataclass(frozen=True)
class InkSample(Sample):
    """Random plays of an ink story. `errors` counts the plays that hit each runtime error.

    `stuck` counts those of them that ran out of content.
    """

    errors: dict[str, Tally]
