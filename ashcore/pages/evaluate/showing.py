"""Records what a page shows of the results while its template runs."""

from collections import Counter
from typing import Any

from ashcore.pages.model.marks import LivePage
from ashcore.pages.model.placeholders import TOKEN
from ashcore.pages.model.shown import Computed, ResultPart, Substitutes


class ShownLog:
    """A value is shown only if its token stays in the page. One that a `set` block or a macro
    wrote, and that the page then measured or dropped, does not."""

    def __init__(self, page: LivePage, substitutes: Substitutes) -> None:
        self.waiting: list[tuple[str, ResultPart | Computed]] = []  # each with its token
        self._page = page
        self._substitutes = substitutes
        self._turns: Counter[str] = Counter()

    def computed(self, expression: str, value: Any, keys: tuple[str, ...]) -> Computed:
        """The page must go on with the value in the returned record, which may be a substitute."""
        turn = self._turns[expression]
        self._turns[expression] += 1
        value = self._substitutes.get((self._page.name, expression, turn), value)
        return Computed(expression, turn, value, keys)

    def add(self, shown: ResultPart | Computed | None, token: str = "") -> None:
        """What has no token, such as a test or a value inside a formula, always counts."""
        if shown:
            self.waiting.append((token, shown))

    def keep_those_in(self, markdown: str, first: int = 0) -> None:
        """Settle the entries of `waiting` from the `first` on."""
        tokens, shows = {"", *TOKEN.findall(markdown)}, self._page.shows
        for shown in (each for token, each in self.waiting[first:] if token in tokens):
            if isinstance(shown, Computed):
                shows.computed.append(shown)
            else:
                shows.parts.append(shown)
        del self.waiting[first:]
