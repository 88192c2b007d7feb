"""Plays the page in headless Chromium, through Playwright."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from playwright.sync_api import Page, Route, sync_playwright

from ashcore.games.ashdeck.actions import END_TURN
from ashcore.games.web.fights import Ending, Fight, Replay, text_hash
from ashcore.games.web.inline import kernel_within
from ashcore.programs import program

Device = Literal["mouse", "touch", "keyboard"]

# Playwright turns off background traffic; the first two leave no way out for any that remains.
_FLAGS = ["--host-resolver-rules=MAP * ^NOTFOUND", "--no-proxy-server", "--disable-gpu"]
# Answered from memory, since a sandboxed Chromium may not see our temporary folder.
_FOLDER = "file:///C:/ashdeck/"
_ADDRESS = f"{_FOLDER}ashdeck.html"
_KEYS = {END_TURN: "e"} | {f"p{index}": key for index, key in enumerate("1234567890")}

# As JSON text both ways: Playwright is slow to convert large values.
_RUN_ALL = """fights => JSON.stringify(
    JSON.parse(fights).map(([seed, actions]) => __ashdeck.run(actions, seed)))"""
_CENTRE = """selector => {
    const button = document.querySelector(selector);
    button.scrollIntoView({block: "nearest"});
    const box = button.getBoundingClientRect();
    return [box.x + box.width / 2, box.y + box.height / 2];
}"""
_MEASURE = """() => {
    const bar = document.getElementById("enemy-bar");
    const width = (element) => element.getBoundingClientRect().width;
    const names = [...document.querySelectorAll("#hand .name")];
    return [width(bar) / width(bar.parentElement), names.map((name) => name.textContent)];
}"""


class Screen(NamedTuple):
    """What the browser laid out: how full the enemy's bar is, from 0 to 1, and the cards' names."""

    enemy_bar: float
    hand: list[str]


class Tab:
    """A tab with no network. `requests` lists the other files that its page asked for in vain."""

    def __init__(self, page: Page) -> None:
        self.requests: list[str] = []
        self._page = page
        self._html = ""
        self._errors: list[str] = []
        page.route("**/*", self._answer)
        page.on("pageerror", lambda error: self._errors.append(f"{error.name}: {error.message}"))

    def open(self, html: str) -> None:
        self._html, self.requests, self._errors = html, [], []
        self._page.goto(_ADDRESS)

    def perform(self, action: str, device: Device) -> None:
        """Do what a player would. A card past the tenth has no key, so it is focused instead."""
        selector = f'button[data-action="{action}"]'
        if device == "mouse":
            self._page.mouse.click(*self._ask(_CENTRE, selector))
        elif device == "touch":
            self._page.touchscreen.tap(*self._ask(_CENTRE, selector))
        elif action in _KEYS:
            self._page.keyboard.press(_KEYS[action])
        else:
            self._page.press(selector, "Enter")

    def ending(self) -> Ending:
        return Ending.from_report(self._ask("__ashdeck.snapshot()"))

    def screen(self) -> Screen:
        return Screen(*self._ask(_MEASURE))

    def screenshot(self) -> bytes:
        """Of the window, not the page, so that a change of height alone is no new picture."""
        return self._page.screenshot(caret="initial")

    def replay(self, fights: Iterable[Fight]) -> Replay:
        """Play through `__ashdeck.run`, with no clicks."""
        reports = json.loads(self._ask(_RUN_ALL, json.dumps(list(fights))))
        kernel = kernel_within(self._ask("document.getElementById('code').textContent"))
        return Replay([*map(Ending.from_report, reports)], text_hash(kernel))

    def _ask(self, script: str, argument: str | None = None) -> Any:
        try:
            return self._page.evaluate(script, argument)
        finally:  # the page's own error explains any that ours then met
            if self._errors:
                raise RuntimeError(f"the page's script failed: {self._errors[0]}")

    def _answer(self, route: Route) -> None:
        if route.request.url == _ADDRESS:
            route.fulfill(body=self._html.encode(), content_type="text/html")
        else:
            self.requests.append(route.request.url.removeprefix(_FOLDER))
            route.abort()


@contextmanager
def chromium_tab() -> Iterator[Tab]:
    """One tab serves every page in turn: starting another costs more than playing a fight."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=_FLAGS)
        page = browser.new_page(
            viewport={"width": 620, "height": 570},
            has_touch=True,
            offline=True,
            reduced_motion="reduce",  # a bar is measured at once, not part of the way there
        )
        yield Tab(page)
