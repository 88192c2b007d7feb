"""Plays the card game's web page in headless Chromium, through Playwright."""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement

from playwright.sync_api import Page, Route, sync_playwright

from ashcore.games.ashdeck.actions import END_TURN
from ashcore.games.web.fights import Ending, Replay, ScriptedFight, text_hash
from ashcore.games.web.inline import kernel_within
from ashcore.programs import program

Device = Literal["mouse", "touch", "keyboard"]

# The first two flags block any background network traffic that Playwright does not turn off.
_FLAGS = ["--host-resolver-rules=MAP * ^NOTFOUND", "--no-proxy-server", "--disable-gpu"]
# This address is served from memory, since a sandboxed Chromium may not see our temporary folder.
_FOLDER = "file:///C:/ashdeck/"
_ADDRESS = f"{_FOLDER}ashdeck.html"
_KEYS = {END_TURN: "e"} | {f"p{index}": key for index, key in enumerate("1234567890")}

# Fights and results are passed as JSON text, because Playwright converts large values slowly.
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

# This hides the page's words, and returns each with its place, size, colour and weight.
_TAKE_WORDS = """() => {
    const found = [], walker = document.createTreeWalker(game, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        const node = walker.currentNode, range = new Range();
        range.selectNode(node);
        const {left, right, bottom, height} = range.getBoundingClientRect();
        const {fontSize, color, fontWeight} = getComputedStyle(node.parentElement);
        if (height && /[a-z]/i.test(node.data) && !node.parentElement.closest("code, kbd, h1")) {
            const baseline = bottom - height / 4;
            const [x, anchor] = right > innerWidth - 14 ? [right, "end"] : [left, "start"];
            found.push([range, node.data.trim(), x, baseline, anchor, fontSize, color, fontWeight]);
        }
    }
    CSS.highlights.set("words", new Highlight(...found.map(([range]) => range)));
    document.querySelector("style").append("::highlight(words) { color: transparent }");
    return found.map((each) => each.slice(1));
}"""
_WIDTH, _HEIGHT = 620, 570


class Screen(NamedTuple):
    """What the browser shows: how full the enemy's HP bar is (0 to 1), and the cards in hand."""

    enemy_bar: float
    hand: list[str]


class Tab:
    """An offline browser tab. `requests` lists other files that its page tried to load."""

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
        """Play `action` by click, tap or key. A card with no number key is played with Enter."""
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
        """Return a PNG of the visible window, whose size does not depend on the page's height."""
        return self._page.screenshot(caret="initial")

    def drawing(self) -> Element:
        """Return a screenshot as SVG, with the words as text so that they can be translated.

        The page is left without its words.
        """
        words, size = self._ask(_TAKE_WORDS), {"width": str(_WIDTH), "height": str(_HEIGHT)}
        svg = Element(
            "svg", size | {"font-family": "sans-serif"}, viewBox=f"0 0 {_WIDTH} {_HEIGHT}"
        )
        png = b64encode(self.screenshot()).decode()
        SubElement(svg, "image", size, href=f"data:image/png;base64,{png}")
        for text, x, y, anchor, points, colour, weight in words:
            look = {
                "text-anchor": anchor,
                "font-size": points,
                "font-weight": weight,
                "fill": colour,
            }
            SubElement(svg, "text", look, x=f"{x:.0f}", y=f"{y:.0f}").text = text
        return svg

    def replay(self, fights: Iterable[ScriptedFight]) -> Replay:
        """Play the fights by calling the page's JavaScript directly, and return their endings."""
        reports = json.loads(self._ask(_RUN_ALL, json.dumps(list(fights))))
        kernel = kernel_within(self._ask("document.getElementById('code').textContent"))
        return Replay([*map(Ending.from_report, reports)], text_hash(kernel))

    def _ask(self, script: str, argument: str | None = None) -> Any:
        try:
            return self._page.evaluate(script, argument)
        finally:  # If the page's own script failed, raise that error in place of Playwright's.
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
    """Open headless Chromium and yield one tab, to be reused because opening a tab is slow."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=_FLAGS)
        page = browser.new_page(
            viewport={"width": _WIDTH, "height": _HEIGHT},
            has_touch=True,
            offline=True,
            reduced_motion="reduce",  # Animation is off, so a bar has its final width at once.
        )
        yield Tab(page)
