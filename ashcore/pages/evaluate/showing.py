"""Records what a page shows of the results while its template runs."""

from collections import Counter
from typing import Any

from ashcore.pages.model.marks import LivePage
from ashcore.pages.model.placeholders import TOKEN
from ashcore.pages.model.shown import Computed, ShownItem, Substitutes


class ShownLog:
    """Records the values that reach the page. A value that a macro made and dropped is left out."""

    def __init__(self, page: LivePage, substitutes: Substitutes) -> None:
        self.waiting: list[tuple[str, ShownItem]] = []
        self.params: dict[str, Any] | None = None  # A passage is being shown with these.
        self._page = page
        self._substitutes = substitutes
        self._turns: Counter[str] = Counter()

    def computed(self, expression: str, value: Any, keys: tuple[str, ...]) -> Computed:
        """Record an expression's value. During `verify`, the site's own value may replace it."""
        turn = self._turns[expression]
        self._turns[expression] += 1
        value = self._substitutes.get((self._page.name, expression, turn), value)
        return Computed(expression, turn, value, keys, self.params)

    def add(self, shown: ShownItem | None, token: str = "") -> None:
        """Queue a value for `keep_those_in`. `token` is its placeholder, or "" if always shown."""
        if shown:
            self.waiting.append((token, shown))

    def keep_those_in(self, markdown: str, first: int = 0) -> None:
        """Record as shown each queued value, from index `first`, whose token is in `markdown`."""
        tokens, shows = {"", *TOKEN.findall(markdown)}, self._page.shows
        for shown in (each for token, each in self.waiting[first:] if token in tokens):
            shows.add(shown)
        del self.waiting[first:]
