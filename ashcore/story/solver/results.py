"""Which endings can be reached, and how likely each one is."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Searched:
    """What every search says of itself.

    `stopped_by` is None if it is `complete`, and otherwise `max_states`, `max_memory` or
    `precision`. Whatever an incomplete search could not decide is None.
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
    """`states` counts the reachable states, or those visited before a stop."""

    states: int
    endings: dict[str, Reachability]


@dataclass(frozen=True)
class Odds(Searched):
    """Each ending's chance, and the chance of reaching none."""

    endings: dict[str, Chance]
    never_ends: float | None


@dataclass(frozen=True)
class EndingRoute(Chance):
    """`witness` is a path to the ending, as choice labels; `shortest` is its length if proven."""

    shortest: int | None
    witness: list[str] | None


@dataclass(frozen=True)
class Report(Searched):
    """A dead end is no ending and offers no choice. From a soft lock, no ending can be reached.

    Both are counts of states, each with a shortest path to one. Soft locks include dead ends.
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
    """How many plays ended this way, and Wilson's 95% interval for the true probability."""

    count: int
    low: float
    high: float


@dataclass(frozen=True)
class Sample:
    """`stuck` plays met a dead end; `unfinished` ones were still going after the last step."""

    plays: int
    seed: int
    endings: dict[str, Tally]
    stuck: int
    unfinished: int


@dataclass(frozen=True)
class EndingChange:
    """One ending before and after; `change` is the new probability minus the old."""

    old: Chance
    new: Chance
    change: float | None


@dataclass(frozen=True)
class Difference(Searched):
    """Sorted names: endings lost, endings gained, and those that a cut search may have lost."""

    regressions: list[str]
    gained: list[str]
    undecided: list[str]
    endings: dict[str, EndingChange]
