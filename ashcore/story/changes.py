"""What an edit did to a story's endings."""

from dataclasses import dataclass

from ashcore.story.limits import Limits
from ashcore.story.model import Story
from ashcore.story.outcomes import Chance, Searched, endings

_NOT_WRITTEN = Chance(reachable=False, probability=0.0)


@dataclass(frozen=True)
class Change:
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
    endings: dict[str, Change]


def diff(old: Story, new: Story, limits: Limits | None = None) -> Difference:
    """Compare two versions. A regression is an ending reachable in `old` and not in `new`."""
    before, after = endings(old, limits), endings(new, limits)
    changes = {
        name: _change(before.endings.get(name, _NOT_WRITTEN), after.endings.get(name, _NOT_WRITTEN))
        for name in sorted({*old.endings, *new.endings})
    }

    def went(*ways: tuple[bool | None, bool | None]) -> list[str]:
        return [name for name, c in changes.items() if (c.old.reachable, c.new.reachable) in ways]

    stopped_by = before.stopped_by or after.stopped_by
    return Difference(
        complete=not stopped_by,
        stopped_by=stopped_by,
        regressions=went((True, False)),
        gained=went((False, True)),
        undecided=went((True, None), (None, None), (None, False)),
        endings=changes,
    )


def _change(old: Chance, new: Chance) -> Change:
    if old.probability is None or new.probability is None:
        return Change(old, new, None)
    return Change(old, new, round(new.probability - old.probability, 11) or 0.0)
