"""Plays the game's web page in a real browser by mouse, touch and keyboard, to check it works."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ashcore import Figure, Table, check
from ashcore.analysis.search import explore
from ashcore.charts import lines
from ashcore.games.ashdeck import FIXED_STRATEGY, Ashdeck, State
from ashcore.games.ashdeck.spec import load_spec
from ashcore.games.script import play
from ashcore.games.web.browser import Device, Screen, Tab, chromium_tab
from ashcore.games.web.fights import Ending, FightBatch, ScriptedFight
from ashcore.games.web.inline import playable_page
from ashcore.games.web.node import play_in_node

BAR_TOLERANCE = 0.01
INVISIBLE = "main { opacity: 0 }"
FROZEN_BAR = "#enemy-bar { width: 100% !important }"


class Session(NamedTuple):
    ending: Ending
    screens: list[Screen]
    changed: bool


def play_by_hand(tab: Tab, actions: Sequence[str], device: Device) -> Session:
    """Act as a player would, and look at the screen after each action."""
    opening, screens = tab.screenshot(), [tab.screen()]
    for action in actions:
        tab.perform(action, device)
        screens.append(tab.screen())
    return Session(tab.ending(), screens, changed=tab.screenshot() != opening)


def analyse(spec: str) -> dict[str, Any]:
    described = load_spec(spec)
    game = Ashdeck(described)
    planned = play(game, game.seed, explore(game, game.seed).witness or FIXED_STRATEGY)
    script, html = planned.accepted, playable_page(described, spec)
    in_node = (
        play_in_node([FightBatch(described, [ScriptedFight(game.seed, script)])]).endings[0].digest
    )
    trials: dict[str, tuple[str, str, Sequence[str], Device]] = {
        "mouse": ("Mouse", "", script, "mouse"),
        "again": ("Mouse again", "", script, "mouse"),
        "touch": ("Touch", "", script, "touch"),
        "keyboard": ("Keyboard", "", script, "keyboard"),
        "short": ("One action short", "", script[:-1], "keyboard"),
        "frozen": ("Frozen bar", FROZEN_BAR, script, "keyboard"),
        "invisible": ("Invisible page", INVISIBLE, script, "keyboard"),
    }
    sessions = {}
    with chromium_tab() as tab:
        for key, (_, fault, actions, device) in trials.items():
            tab.open(html.replace("</style>", f"{fault}</style>"))
            sessions[key] = play_by_hand(tab, actions, device)
            if key == "short":
                picture = tab.drawing()

    full = [max(0, state.enemy_hp) / game.params["enemyHp"] for state in planned.states]
    runs = {
        key: {
            "same_digest": session.ending.digest == in_node,
            "layout_right": all(map(_shows, session.screens, planned.states, full)),
            "picture_changed": session.changed,
        }
        for key, session in sessions.items()
    }
    for key, session in sessions.items():
        print(f"{trials[key][0]}: {session.ending.outcome}, {session.ending.digest}")
    for key in ("mouse", "again", "touch", "keyboard"):
        check(all(runs[key].values()), f"{trials[key][0]}: Node's digest, and the fight is drawn")
    check(not runs["short"]["same_digest"], "a shortened script ends in another digest")
    widths = {
        name: {
            step: round(screen.enemy_bar, 2) for step, screen in enumerate(sessions[key].screens)
        }
        for name, key in (("The real page", "mouse"), ("Frozen bar", "frozen"))
    }
    return {
        "actions": len(script),
        "outcome": sessions["mouse"].ending.outcome,
        "runs": runs,
        "sound": [key for key, run in runs.items() if all(run.values())],
        "screenshot": Figure(picture, "Chromium, one action before the end"),
        "table": Table(
            ["Run", "Node's digest", "Bar and hand right", "Picture changed"],
            [
                [trials[key][0], *("yes" if ok else "no" for ok in run.values())]
                for key, run in runs.items()
            ],
            "Three checks on each run in the browser",
        ),
        "chart": Figure(
            lines(
                widths,
                x_label="Actions taken",
                y_label="Share of the bar filled",
                y_range=(0, 1),
                value_format=".0%",
                steps=True,
            ),
            "The bar's width in Chromium after each action",
        ),
    }


def _shows(screen: Screen, state: State, full: float) -> bool:
    return abs(screen.enemy_bar - full) <= BAR_TOLERANCE and tuple(screen.hand) == state.hand
