"""What a report may say when it is posted for others to read, as in a pull request."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from ashcore.engine.outcome import TaskOutcome
from ashcore.pages.model.marks import Problem
from ashcore.publish.policy import PublishingPolicy
from ashcore.results import Figure, File
from ashcore.results.redaction.cropping import is_from_plotting_library, without_cropped_parts
from ashcore.review.causes import Cause, plain_name
from ashcore.review.change import Change, ClaimChange
from ashcore.review.wording import Part, kept, listed

_IN_THE_LOG = "the build's log has the details, which may be private"


class Discretion:
    """It names what no page shows, and does not print it. With no `policy`, it keeps everything."""

    def __init__(
        self, policy: PublishingPolicy | None, outcomes: Mapping[str, TaskOutcome]
    ) -> None:
        self._policy = policy
        self._outcomes = outcomes
        tasks = [None, *(each.task for each in outcomes.values())]
        self.is_open = policy is None or all(map(policy.is_whole, tasks))

    def reason(self, text: str) -> str:
        """An error's message may quote any value."""
        is_error = re.search(r" failed: | was not run: |^it read |from the working tree$", text)
        return text if self.is_open or not is_error else f"it could not be run; {_IN_THE_LOG}"

    def problems(self, problems: Iterable[Problem], claims: list[ClaimChange]) -> list[Problem]:
        if self.is_open:
            return list(problems)
        false = {claim.place for claim in claims if claim.new is False}
        places = (
            each.place
            for each in problems
            if not (each.place in false and "the claim `" in each.cause)
        )
        return [Problem(place, f"An error; {_IN_THE_LOG}.") for place in dict.fromkeys(places)]

    def cause(self, cause: Cause) -> Cause:
        """The lines of a data file, or of a hidden cell, are in no page."""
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
            names = (_as_code_names_it(name, outcome) for name in change.names)
            unshown.setdefault(plain_name(outcome.task), {}).update(dict.fromkeys(names))
        blank = Change("result", [])
        return said + [
            replace(blank, title=title, lines=[[kept(f"Changed: {listed([*names], 12)}.")]])
            for title, names in unshown.items()
        ]

    def _is_private(self, outcome: TaskOutcome) -> bool:
        return self._policy is not None and not self._policy.is_whole(outcome.task)


def without_earlier_values(
    changes: Iterable[Change], claims: Iterable[ClaimChange], pages: Collection[str]
) -> tuple[list[Change], list[ClaimChange]]:
    """Return the changes and claims, without what these pages said on the earlier side."""

    def hidden(change: Change) -> Change:
        lines = [
            [Part("…", new) if old not in (new, "") else Part(old, new) for old, new in line]
            for line in change.lines
        ]
        return replace(change, lines=lines, pictures=())

    def is_private(change: Change) -> bool:
        return change.page in pages or change.kind == "file"

    def quotes_earlier(claim: ClaimChange) -> bool:
        return claim.change in ("removed", "false")

    return (
        [hidden(each) if is_private(each) else each for each in changes],
        [replace(each, sentence="…") if quotes_earlier(each) else each for each in claims],
    )


def _as_published(picture: Figure | File) -> Figure | File:
    if isinstance(picture, Figure) and is_from_plotting_library(picture.svg):
        return Figure(without_cropped_parts(picture.svg))
    return picture


def _as_code_names_it(name: str, outcome: TaskOutcome) -> str:
    """Name only the variable or top key. One inside it, or one that the code does not spell out,
    may come from the data, as a person's name would."""
    if name.startswith("the "):  # such as "the output of cell 2"
        return name
    code = outcome.result.code.text if outcome.result and outcome.result.code else ""
    task = outcome.task
    words = set(re.findall(r"\w+", " ".join([code, *task.outputs, *(c for c, _ in task.cells)])))
    top = name.partition(".")[0]
    return top if top in words and not top.isdecimal() else "a value"
