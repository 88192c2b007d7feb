"""Defines the results that the story functions return, and compares two sets of odds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Searched:
    """The base of every search result, which says whether the search finished.

    `stopped_by` is None if the search is `complete`, and otherwise `max_states`, `max_memory` or
    `precision`. Any field that an incomplete search could not decide is None.
    """

    complete: bool
    stopped_by: str | None


@dataclass(frozen=True)
class Reachability:
    reachable: bool | None


@dataclass(frozen=True)
class Chance(Reachability):
    probability: float | None


@dataclass(frozen=True)
class Exploration(Searched):
    """The result of `explore`. `states` counts the states visited: all of them, if `complete`."""

    states: int
    endings: dict[str, Reachability]


@dataclass(frozen=True)
class Odds(Searched):
    """The probability of each ending, and in `never_ends` the probability of reaching no ending."""

    endings: dict[str, Chance]
    never_ends: float | None


@dataclass(frozen=True)
class EndingRoute(Chance):
    """An ending's odds, the choices that reach it (`witness`), and their count if it is minimal."""

    shortest: int | None
    witness: list[str] | None


@dataclass(frozen=True)
class Report(Searched):
    """The result of `report`: a story's endings, and the places where a player can get stuck.

    A dead end is a state that is not an ending and offers no choice. A soft lock is any state from
    which no ending can be reached. Each has a count, and a shortest path to one example.
    """

    states: int
    endings: dict[str, EndingRoute]
    never_ends: float | None
    dead_ends: int | None
    dead_end_path: list[str] | None
    soft_locks: int | None
    soft_lock_path: list[str] | None
    never_offered: list[str] | None


@dataclass(frozen=True)
class Tally:
    """How many random plays had one outcome, and Wilson's 95% interval for its probability."""

    count: int
    low: float
    high: float


@dataclass(frozen=True)
class Sample:
    """Counts of random plays. `stuck` plays met a dead end; `unfinished` plays ran out of steps."""

    plays: int
    seed: int
    endings: dict[str, Tally]
    stuck: int
    unfinished: int


@dataclass(frozen=True)
class EndingChange:
    """One ending's odds before and after an edit. `change` is the new probability minus the old."""

    old: Chance
    new: Chance
    change: float | None


@dataclass(frozen=True)
class Difference(Searched):
    """The endings that an edit lost (`regressions`), gained, or left `undecided` at a limit."""

    regressions: list[str]
    gained: list[str]
    undecided: list[str]
    endings: dict[str, EndingChange]


def difference(before: Odds, after: Odds) -> Difference:
    absent = Chance(reachable=False, probability=0.0)
    changes = {}
    for name in sorted({*before.endings, *after.endings}):
        old, new = before.endings.get(name, absent), after.endings.get(name, absent)
        change = None
        if old.probability is not None and new.probability is not None:
            change = round(new.probability - old.probability, 11) or 0.0
        changes[name] = EndingChange(old, new, change)

    def went(*ways: tuple[bool | None, bool | None]) -> list[str]:
        return [name for name, c in changes.items() if (c.old.reachable, c.new.reachable) in ways]

    stopped_by = before.stopped_by or after.stopped_by
    regressions, gained = went((True, False)), went((False, True))
    undecided = went((True, None), (None, None), (None, False))
    return Difference(not stopped_by, stopped_by, regressions, gained, undecided, changes)
