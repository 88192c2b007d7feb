"""Keeps private values out of a report that is posted for others, as in a pull request."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from ashcore.engine.outcome import TaskOutcome
from ashcore.pages.model.marks import Problem
from ashcore.publish.policy import PublishingPolicy
from ashcore.results import Figure, File
from ashcore.results.redaction.cropping import is_from_plotting_library, without_cropped_parts
from ashcore.review.causes import Cause, plain_name
from ashcore.review.change import Change
from ashcore.review.effects import name_of
from ashcore.review.wording import Part, kept, listed

_IN_THE_LOG = "the build's log has the details, which may be private"


class Discretion:
    """Removes unpublished values from a report. If `policy` is None, nothing is removed."""

    def __init__(
        self, policy: PublishingPolicy | None, outcomes: Mapping[str, TaskOutcome]
    ) -> None:
        self._policy = policy
        self._outcomes = outcomes
        tasks = [None, *(each.task for each in outcomes.values())]
        self.is_open = policy is None or all(map(policy.is_whole, tasks))

    def reason(self, text: str) -> str:
        """Return why a task did not run, without its error message, which may be private."""
        is_error = re.search(r" failed: | was not run: |^it read |from the working tree$", text)
        return text if self.is_open or not is_error else f"it could not be run; {_IN_THE_LOG}"

    def problems(self, problems: Iterable[Problem], claims: list[Change]) -> list[Problem]:
        if self.is_open:
            return list(problems)
        false = {claim.place for claim in claims if claim.new is False}
        places = (p.place for p in problems if not (p.place in false and "the claim `" in p.cause))
        return [Problem(place, f"An error; {_IN_THE_LOG}.") for place in dict.fromkeys(places)]

    def cause(self, cause: Cause) -> Cause:
        """Return a cause without its quoted lines, or the file's name if that is private."""
        if self._policy is None or self.is_open:
            return cause
        is_private = cause.file and not self._policy.is_public(cause.file)
        return Cause("A private input changed" if is_private else cause.text, cause.analyses)

    def changes(self, changes: Iterable[Change]) -> list[Change]:
        said: list[Change] = []
        unshown: dict[str, dict[str, None]] = {}
        for change in changes:
            outcome = self._outcomes.get("".join(change.keys[:1]).partition(".")[0])
            if not outcome or not self._is_private(outcome):
                said.append(change)
                continue
            if change.kind != "result":
                said.append(replace(change, pictures=tuple(map(_as_published, change.pictures))))
                continue
            names = (_as_code_names_it(name_of(each), outcome) for each in change.parts)
            unshown.setdefault(plain_name(outcome.task), {}).update(dict.fromkeys(names))
        for title, unlisted in unshown.items():
            said.append(Change("result", [[kept(f"Changed: {listed([*unlisted], 12)}.")]], title))
        return said

    def _is_private(self, outcome: TaskOutcome) -> bool:
        return self._policy is not None and not self._policy.is_whole(outcome.task)


def without_earlier_values(changes: Iterable[Change], pages: Collection[str]) -> list[Change]:
    """Return the changes with the old text of these `pages` replaced by "…"."""

    def without_old(part: Part) -> Part:
        return part if part.old in (part.new, "") else Part("…", part.new)

    def hidden(change: Change) -> Change:
        if change.event in ("removed", "false"):  # The title quotes the old version's text.
            return replace(change, title="…")
        if change.page in pages or change.kind == "file":
            lines = [[*map(without_old, line)] for line in change.lines]
            return replace(change, lines=lines, pictures=())
        return change

    return [*map(hidden, changes)]


def _as_published(picture: Figure | File) -> Figure | File:
    if isinstance(picture, Figure) and is_from_plotting_library(picture.svg):
        return Figure(without_cropped_parts(picture.svg))
    return picture


def _as_code_names_it(name: str, outcome: TaskOutcome) -> str:
    """Return the first part of a dotted key if the task's code mentions it, or else "a value"."""
    if name.startswith("the "):  # This is a description, such as "the output of cell 2".
        return name
    code = outcome.result.code.text if outcome.result and outcome.result.code else ""
    task = outcome.task
    words = set(re.findall(r"\w+", " ".join([code, *task.outputs, *(c for c, _ in task.cells)])))
    top = name.partition(".")[0]
    return top if top in words and not top.isdecimal() else "a value"
