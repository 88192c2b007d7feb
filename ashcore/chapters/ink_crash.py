"""Finds a runtime error in an ink story by search, and measures how often random play misses it."""

import math
import re
from pathlib import Path
from typing import Any, cast

from ashcore import Figure, Table, check
from ashcore.charts import lines
from ashcore.story import InkReport, InkSample, InkStory, load_story, report, sample

_CONFIDENCE = 0.95
_CHOICE = re.compile(r"\* \{(.+)\} \[(.+)\]\n\s+(.+)")


def chance_of_missing(probability: float, plays: int) -> float:
    return (1 - probability) ** plays


def analyse(story: str, script: str, plays: int, testers: int) -> dict[str, Any]:
    loaded: InkStory = load_story(story)
    found = cast(InkReport, report(loaded))
    if not found.complete or len(found.errors) != 1:
        raise RuntimeError(f"the chapter needs one error in {story}, not {len(found.errors)}")
    ((place, crash),) = found.errors.items()
    chance = crash.probability or 0.0
    runs = [cast(InkSample, sample(loaded, plays, seed=seed)) for seed in range(1, testers + 1)]
    hits = [sum(tally.count for tally in run.errors.values()) for run in runs]
    enough = math.ceil(math.log(1 - _CONFIDENCE) / math.log1p(-chance))
    knot = place.split(".")[0]
    source = Path(script).read_text(encoding="utf-8")
    scene = "=== " + next(s for s in source.split("\n=== ") if s.startswith(knot)).strip()

    total = chance + sum(ending.probability or 0 for ending in found.endings.values())
    check(abs(total - 1) < 1e-9, "the endings and the crash account for every play")
    print(f"{found.states:,} states; at {place}: {crash.message}")
    print(f"crashes in each run of {plays:,} plays: {hits}")

    outcomes = {**found.endings, place: crash}
    return {
        "states": found.states,
        "probability": chance,
        "words": crash.words,
        "draws": crash.draws,
        "plays": plays,
        "testers": testers,
        "missed_by": hits.count(0),
        "miss": chance_of_missing(chance, plays),
        "confidence": _CONFIDENCE,
        "enough": enough,
        "soft_locks": found.soft_locks,
        "endings_reachable": all(ending.reachable for ending in found.endings.values()),
        "dead_lines": [
            text.strip()
            for at, text in loaded.text.items()
            if loaded.place(at) in (found.dead_lines or ())
        ],
        "scene": scene,
        "choices": Table(
            ["On offer if", "Choice", "What follows"],
            _CHOICE.findall(scene),
            "The choices of the last scene",
        ),
        "table": Table(
            ["Last choice", "Outcome", "Chance", "Fewest choices"],
            [
                (
                    (way.words or ["none"])[-1],
                    "crash" if way is crash else "ending",
                    f"{way.probability:.3%}",
                    way.shortest,
                )
                for way in outcomes.values()
            ],
            "Every way that a play can stop",
        ),
        "chart": Figure(
            lines(
                {
                    n: 1 - chance_of_missing(chance, n)
                    for n in range(0, 2 * enough, plays // 4 or 1)
                },
                x_label="Plays",
                y_label="Met at least once",
                value_format=".0%",
            ),
            "Random play needs many times its usual budget to be fairly sure of one rare crash",
        ),
    }
