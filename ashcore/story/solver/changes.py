"""What an edit did to a story's endings."""

from dataclasses import dataclass

from ashcore.errors import InputError
from ashcore.story.ink.language.script import InkStory
from ashcore.story.native.story import Story
from ashcore.story.solver.limits import Limits
from ashcore.story.solver.results import Chance, Odds, Searched, endings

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


def diff(old: Story | InkStory, new: Story | InkStory, limits: Limits | None = None) -> Difference:
    """Compare two versions. A regression is an ending reachable in `old` and not in `new`.

    Two ink stories give an `InkDifference`, with their endings matched by content.
    """
    if isinstance(old, InkStory) and isinstance(new, InkStory):
        from ashcore.story.ink.drafts import ink_diff

        return ink_diff(old, new, limits)
    if isinstance(old, InkStory) or isinstance(new, InkStory):
        raise InputError("one story is in ink and the other is not, so no ending can be matched")
    return difference(endings(old, limits), endings(new, limits))


def difference(before: Odds, after: Odds) -> Difference:
    changes = {
        name: _change(before.endings.get(name, _NOT_WRITTEN), after.endings.get(name, _NOT_WRITTEN))
        for name in sorted({*before.endings, *after.endings})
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
