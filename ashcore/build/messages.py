"""Writes a build's errors, warnings and notices to the site generator's log, each of them once."""

import logging
from collections.abc import Iterable

from ashcore.engine.outcome import TaskOutcome
from ashcore.pages.book import Book
from ashcore.pages.model.marks import Problem


class Messages:
    """Logs each message once. `is_muted` lowers errors and warnings to the INFO level."""

    def __init__(self, log: logging.Logger, is_muted: bool = False) -> None:
        self._log = log
        self._is_muted = is_muted
        self._notices: set[str] = set()
        self._problems: set[Problem] = set()

    def say(self, message: str) -> None:
        self._log.info("ashcore: %s", message)

    def give_notices(self, outcomes: Iterable[TaskOutcome]) -> None:
        for outcome in outcomes:
            for notice in (f"notice for '{outcome.task.name}': {each}" for each in outcome.notices):
                if notice not in self._notices:
                    self._notices.add(notice)
                    self.say(notice)

    def give_problems(self, book: Book, forget_mended: bool) -> None:
        """Log problems not yet logged. With `forget_mended`, log a fixed one again if it recurs."""
        while book.notices:
            self.say(f"notice: {book.notices.pop(0)}")
        errors, warnings = book.problems(), book.warnings()
        shown_details = set()
        for level, problems in ((logging.WARNING, warnings), (logging.ERROR, errors)):
            for problem in (each for each in dict.fromkeys(problems) if each not in self._problems):
                brief = problem._replace(details="") if problem[1:] in shown_details else problem
                self._log.log(logging.INFO if self._is_muted else level, "%s", brief)
                shown_details.add(problem[1:])
        self._problems = {*errors, *warnings, *(() if forget_mended else self._problems)}
