"""Raises the number that a story choice requires, to see when its ending gets rare or is lost."""

import re
from typing import Any

from ashcore import Figure, Table, check, warn
from ashcore.chapters.shared.story_edits import Draft
from ashcore.chapters.shared.story_odds import exact_odds
from ashcore.charts import lines
from ashcore.rates import Rate
from ashcore.story import Story, gate, load_story, sample

_TABLE_STEP = 10


def verdict(reachable: bool, probability: float, hits: int, rare: float) -> str:
    """`hits` counts the random plays that found the ending."""
    if not reachable:
        return "unreachable"
    if hits == 0:
        return "unseen"
    return "rare" if probability < rare else "common"


def analyse(
    story: str, choice: str, variable: str, rare: float, plays: int, seed: int
) -> dict[str, Any]:
    """`choice` is the only way to an ending, and needs at least some amount of `variable`."""
    draft = Draft(story, choice)
    ending = draft.story.nodes[draft.choice.goto].ending or ""
    sweep = gate(draft.story, choice, variable)
    if not sweep.complete:
        raise RuntimeError(f"the search was stopped by {sweep.stopped_by}")

    def moved_to(value: int) -> Story:
        when = re.sub(
            rf"(\b{variable}\s*>=?\s*){sweep.written}\b", rf"\g<1>{value}", draft.condition
        )
        return load_story(draft.with_condition(when))

    exact = {row.threshold: row.probability or 0.0 for row in sweep.rows}
    hits = {t: sample(moved_to(t), plays, seed=seed).endings[ending].count for t in exact}
    verdicts = {
        row.threshold: verdict(bool(row.reachable), exact[row.threshold], hits[row.threshold], rare)
        for row in sweep.rows
    }
    missed = {t: (1 - chance) ** plays for t, chance in exact.items()}
    beyond = max(exact) + 1
    edges = {
        "rare": min((t for t in exact if exact[t] < rare), default=beyond),
        "unseen": max((t + 1 for t in exact if hits[t]), default=min(exact)),
        "unreachable": min(exact) if sweep.largest is None else sweep.largest + 1,
    }

    afresh = {t: exact_odds(moved_to(t))[ending] for t in (sweep.written, edges["unreachable"])}
    agreed = all(abs(chance - exact.get(t, 0)) < 1e-9 for t, chance in afresh.items())
    check(agreed, "the sweep agrees with solving the edited story afresh")
    check(verdicts[sweep.written] == "common", f"as written, the {ending} ending is not rare")
    _warn(ending, variable, edges, rare, plays)
    print(f"'{choice}' needs: {draft.condition}")
    for name, edge in edges.items():
        print(f"{name} from {edge}")

    shown = {*list(exact)[::_TABLE_STEP], sweep.written, sweep.largest, *edges.values()}
    return {
        "condition": draft.condition,
        "written": sweep.written,
        "first": min(exact),
        "last": max(exact),
        "ceiling": draft.story.variables[variable].max,
        "unseen_up_to": Rate(0, plays).interval[1],
        "complete": sweep.complete,
        "rare": rare,
        "plays": plays,
        "exact": exact,
        "edges": edges,
        "largest": sweep.largest,
        "even_odds": min((t for t in exact if missed[t] > 0.5), default=beyond),
        "at": {
            name: {"probability": exact[t], "hits": hits[t], "verdict": verdicts[t]}
            for name, t in {
                "first": min(exact),
                "written": sweep.written,
                "largest": sweep.largest,
                **edges,
            }.items()
            if t in exact
        },
        "table": Table(
            ["Threshold", "One play in", "Hits", "Chance of no hit", "Verdict"],
            [
                (t, 1 / exact[t] if exact[t] else None, hits[t], missed[t], verdicts[t])
                for t in exact
                if t in shown
            ],
            f"The exact odds of the {ending} ending, and its hits in {plays:,} random plays",
            formats={"One play in": ",.0f", "Chance of no hit": ".1%"},
        ),
        "chart": Figure(
            lines(
                {
                    "exact": {t: chance or None for t, chance in exact.items()},
                    "sampled": {t: count / plays or None for t, count in hits.items()},
                },
                intervals={"sampled": {t: Rate(n, plays).interval for t, n in hits.items() if n}},
                x_marks={"as written": sweep.written, "unreachable": edges["unreachable"]},
                y_marks={"rare": rare},
                log=True,
                value_format=".2%",
                x_label=f"{variable.capitalize()} needed",
                y_label="Probability",
            ),
            "The exact probability, and the sampled share inside its 95% interval. The scale is "
            "logarithmic, so each line stops where it reaches zero",
        ),
    }


def _warn(ending: str, variable: str, edges: dict[str, int], rare: float, plays: int) -> None:
    gone = edges["unreachable"]
    if edges["rare"] < gone:
        warn(
            "rare-ending",
            f"From a {variable} threshold of {edges['rare']}, under {rare:.0%} of random plays "
            f"reach the {ending} ending.",
        )
    if edges["unseen"] < gone:
        warn(
            "unseen-ending",
            f"From {edges['unseen']} to {gone - 1} it can be reached, but none of {plays:,} random "
            "plays found it.",
        )
    warn("unreachable-ending", f"From {gone}, no play can reach it.")
