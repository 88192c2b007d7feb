"""What the story commands add for ink. Places are `FILE:LINE`, or ink paths in a compiled story."""

from dataclasses import dataclass

from ashcore.story.solver.results import Chance, Difference, Odds, Report, Sample, Searched, Tally


@dataclass(frozen=True)
class Way(Chance):
    """`witness` holds the index of each choice to pick, and `words` what those choices say.

    If `draws` is not empty, the witness is sure only when `RANDOM`, `LIST_RANDOM` and shuffles give
    these results; draws that make no difference are left out. `shortest` is its length if proven.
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
    """A shortest way to the text at `place`, and the chance of seeing it at least once."""

    place: str


@dataclass(frozen=True)
class InkOdds(Odds):
    """`errors` holds the runtime errors that a player can meet, by place."""

    errors: dict[str, Crash]


@dataclass(frozen=True)
class InkReport(Report):
    """`dead_lines` are the places none of whose text is ever shown, as prose or as a choice.

    `states` counts only states that the story can tell apart. Ink has no dead ends, since running
    out of content is an error. A soft lock is a choice from which neither an ending nor an error
    can be reached.
    """

    endings: dict[str, Way]  # type: ignore[assignment]
    soft_lock_path: list[int] | None  # type: ignore[assignment]
    soft_lock_words: list[str] | None
    errors: dict[str, Crash]
    dead_lines: list[str] | None


@dataclass(frozen=True)
class InkDifference(Difference):
    """An ending goes by its new place, or by `PLACE (old)` if the new draft has no match for it.

    `new_errors` are the places of errors that only the new draft has.
    """

    new_errors: list[str]


@dataclass(frozen=True)
class InkSample(Sample):
    """`errors` counts the plays that met a runtime error, by place."""

    errors: dict[str, Tally]
