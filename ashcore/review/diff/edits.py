"""Finds the edits to files that caused the changes in a diff."""

import filecmp
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ashcore.engine.frozen.checking import describe
from ashcore.engine.frozen.result import frozen_in
from ashcore.engine.outcome import TaskOutcome
from ashcore.review.causes import Cause, differing_files, grouped, plain_name
from ashcore.review.change import Change
from ashcore.review.pages.files import line_changes
from ashcore.review.wording import Line

_LARGEST_FILE_QUOTED = 200_000
_UNEXPLAINED = "No input changed, so the results may differ from run to run"


class Edits:
    def __init__(self, old_root: Path, new_root: Path) -> None:
        self._roots = old_root, new_root

    def of_analyses(
        self,
        old: Mapping[str, TaskOutcome],
        new: Mapping[str, TaskOutcome],
        differences: Iterable[Change],
        changes: Sequence[Change],
    ) -> list[Cause]:
        """Return the edits behind each changed analysis, including edits to those that it uses."""
        files = tuple(change.file for change in changes if change.kind == "file")
        changed = {each.steps[0] for each in differences}
        changed |= {id_ for id_, each in new.items() if not each.result}
        pages = {change.keys[0].partition(".")[0] for change in changes if change.keys}
        changed |= {
            i for i in old if i in new and new[i].task.name in pages and _ran_anew(old[i], new[i])
        }
        writers = {id_ for id_, each in new.items() for w in each.wrote if w.name.endswith(files)}
        products = {each.name for outcome in new.values() for each in outcome.wrote}
        quoted: dict[str, list[Line]] = {}
        named: dict[str, str] = {}
        by_analysis: dict[str, list[str]] = {}
        for id_ in (each for each in new if each in changed | writers and each in old):
            texts, chain = by_analysis.setdefault(plain_name(new[id_].task), []), [id_]
            for link in (each for each in chain if each in old and each in new):
                was, now = old[link], new[link]
                chain += [used for used in now.uses if used not in chain]
                if was.task.cells != now.task.cells and not now.task.script:
                    texts.append(text := f"The cells of {now.task.file} changed")
                    code = ("\n".join(code for code, _ in side.task.cells) for side in (was, now))
                    quoted[text] = line_changes(*code)
                texts += _private_changes(was, now)
                for name, _ in differing_files(_files_read(was), _files_read(now)):
                    is_private = any(name in _private_digests(side) for side in (was, now))
                    if (
                        name not in products
                        and not is_private
                        and (verb := self._what_happened(name))
                    ):
                        texts.append(text := f"{name} {verb}")
                        quoted[text] = quoted.get(text) or self._edited_lines(name)
                        named[text] = name
            if not texts and any(_private_digests(old[link]) for link in chain if link in old):
                texts.append("A private input may have changed since it was frozen")
            if not texts and id_ not in writers and _is_only_shown_otherwise(old[id_], new[id_]):
                del by_analysis[plain_name(new[id_].task)]
        causes = grouped({name: texts or [_UNEXPLAINED] for name, texts in by_analysis.items()})
        for cause in causes:
            cause.lines, cause.file = quoted.get(cause.text, []), named.get(cause.text, "")
        return causes

    def of_pages(self, changes: Sequence[Change], known: list[Cause]) -> list[Cause]:
        named = " ".join(cause.text for cause in known)
        pages = dict.fromkeys(each.page for each in changes if each.page not in named)
        return [Cause(f"{page} {verb}") for page in pages if (verb := self._what_happened(page))]

    def _what_happened(self, name: str) -> str:
        was, now = (root / name for root in self._roots)
        if os.path.isfile(was) and os.path.isfile(now):
            return "" if filecmp.cmp(was, now, shallow=False) else "changed"
        return "was removed" if os.path.isfile(was) else "is new" if os.path.isfile(now) else ""

    def _edited_lines(self, name: str) -> list[Line]:
        files = [root / name for root in self._roots]
        if not all(
            os.path.isfile(file) and file.stat().st_size < _LARGEST_FILE_QUOTED for file in files
        ):
            return []
        was, now = (file.read_text(encoding="utf-8", errors="replace") for file in files)
        return [] if "\0" in was + now else line_changes(was, now)


def _ran_anew(old: TaskOutcome, new: TaskOutcome) -> bool:
    """Return whether a frozen result comes from another run than the other side's result does."""
    was, now = ((each := frozen_in(side)) and each.record.stamp for side in (old, new))
    return was != now


def _private_digests(outcome: TaskOutcome) -> dict[str, str]:
    inputs = frozen.record.inputs if (frozen := frozen_in(outcome)) else []
    return {describe(each): each["digest"] for each in inputs if each.get("private")}


def _private_changes(old: TaskOutcome, new: TaskOutcome) -> list[str]:
    """Return the private inputs that changed, which two frozen results can tell without them."""
    was, now = frozen_in(old), frozen_in(new)
    if was and now and was.record.salt == now.record.salt:
        before, after = _private_digests(old), _private_digests(new)
        names = (name for name in before if after.get(name, before[name]) != before[name])
        return [f"A private input changed: {name}" for name in names]
    return []


def is_edited(old: TaskOutcome, new: TaskOutcome) -> bool:
    return old.task.key != new.task.key or _files_read(old) != _files_read(new)


def _files_read(outcome: TaskOutcome) -> dict[str, str]:
    """Return the digest of each file that a run read by a path relative to the book's root."""
    read = (each for each in outcome.inputs if each.kind in ("file", "source") and each.digest)
    relative = (i for i in read if not (i.name.startswith("<") or os.path.isabs(i.name)))
    return dict(sorted((each.name, each.digest) for each in relative))


def _is_only_shown_otherwise(old: TaskOutcome, new: TaskOutcome) -> bool:
    """Return whether pages show other parts of the same result, or ask it for other variables."""
    asked = [(each.task.wanted, each.task.expressions) for each in (old, new)]
    return bool(new.result) and (old.digest == new.digest or asked[0] != asked[1])
