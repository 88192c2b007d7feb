"""Compares the endings of two versions of a story, to find which were lost or gained."""

from ashcore.story.solver.results import Chance, Difference, EndingChange, Odds

_NOT_WRITTEN = Chance(reachable=False, probability=0.0)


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


def _change(old: Chance, new: Chance) -> EndingChange:
    if old.probability is None or new.probability is None:
        return EndingChange(old, new, None)
    return EndingChange(old, new, round(new.probability - old.probability, 11) or 0.0)
