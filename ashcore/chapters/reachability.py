"""Tests whether lint, random play or a full search notices an edit that cuts off an ending."""

from typing import Any

from ashcore import Figure, Table, check
from ashcore.chapters.shared.story_edits import Draft
from ashcore.charts import verdict_grid
from ashcore.rates import Rate
from ashcore.story import Limits, Story, diff, lint, load_story, replay, report, sample


def examine(before: Story, edited: dict[str, Any], ending: str, plays: int) -> dict[str, Any]:
    """Return what lint, random play and a full search each report about the edited story."""
    after = load_story(edited, allow_undeclared=True)
    change = diff(before, after)
    return {
        "lint": [finding.code for finding in lint(edited)],
        "hits": sample(after, plays).endings[ending].count,
        "regressions": change.regressions,
        "complete": change.complete,
        "probability": change.endings[ending].new.probability,
    }


def analyse(
    story: str, choice: str, edits: dict[str, str], plays: int, max_states: int
) -> dict[str, Any]:
    """Each edit adds one requirement to `choice`, which leads straight to an ending."""
    draft = Draft(story, choice)
    ending = draft.story.nodes[draft.choice.goto].ending or ""
    whole = report(draft.story)
    witnesses = {name: route.witness or [] for name, route in whole.endings.items()}
    replayed = {name: replay(draft.story, path).ending for name, path in witnesses.items()}
    drafts = {
        name: draft.with_condition(f"({draft.condition}) and {extra}")
        for name, extra in edits.items()
    }
    results = {name: examine(draft.story, data, ending, plays) for name, data in drafts.items()}
    cut = diff(draft.story, draft.story, Limits(max_states=max_states))

    check(whole.complete and all(r["complete"] for r in results.values()), "no search was cut")
    check(all(name == end for name, end in replayed.items()), "each witness replays to its ending")
    check(whole.soft_locks == 0, "an ending can be reached from every state")
    print(f"as written: {whole.states:,} states, {whole.soft_locks} soft locks")
    for name, result in results.items():
        print(f"{name}: and {edits[name]}")
        print(f"  lint    {', '.join(result['lint']) or 'no findings'}")
        print(f"  play    {ending} in {result['hits']} of {plays}")
        print(f"  search  regressions: {', '.join(result['regressions']) or 'none'}")

    return {
        "states": whole.states,
        "complete": whole.complete,
        "dead_ends": whole.dead_ends,
        "soft_locks": whole.soft_locks,
        "never_offered": whole.never_offered,
        "findings": len(lint(story)),
        "condition": draft.condition,
        "ways_in": sum(
            draft.story.nodes[other.goto].ending == ending for _, other in draft.story.choices()
        ),
        "probability": whole.endings[ending].probability,
        "plays": plays,
        "unseen_up_to": Rate(0, plays).interval[1],
        "edits": {name: {"extra": edits[name], **result} for name, result in results.items()},
        "cut": {"max_states": max_states, "complete": cut.complete, "undecided": cut.undecided},
        "witnesses": {
            name: [draft.story.find(label)[1].text for label in path]
            for name, path in witnesses.items()
        },
        "replayed": replayed,
        "table": Table(
            ["Ending", "Fewest choices", "Replay ends in"],
            [(name, route.shortest, replayed[name]) for name, route in whole.endings.items()],
            "A shortest witness for each ending, played back one choice at a time",
        ),
        "chart": Figure(
            verdict_grid(
                {name: _verdicts(result, ending) for name, result in results.items()},
                row_label="Edit",
                tones={"lost": "bad", "alive": "good", "not seen": "warning", "silent": "neutral"},
            ),
            "Each edit under lint, random play and the search",
        ),
    }


def _verdicts(result: dict[str, Any], ending: str) -> dict[str, str]:
    return {
        "lint": "lost" if "ending-cut-off" in result["lint"] else "silent",
        "random play": "alive" if result["hits"] else "not seen",
        "search": "lost" if ending in result["regressions"] else "alive",
    }
