"""Computes how likely each ending of a story is, and which scenes favour some choices."""

from collections.abc import Iterable, Sequence
from math import log2, sqrt
from pathlib import Path
from typing import Any

from ashcore import Figure, File, Table, check
from ashcore.chapters.shared.story_edits import Draft
from ashcore.chapters.shared.story_odds import exact_odds
from ashcore.charts import bars, graph
from ashcore.story import Sample, Story, choice_odds, explore, load_story, sample

TOLERANCE = 4  # A sampled count may differ from its expected value by this many standard errors.


def entropy(chances: Iterable[float]) -> float:
    """In bits: 0 for a certainty, log2(n) for n equal chances."""
    return sum(-chance * log2(chance) for chance in chances if chance)


def skew(chances: list[float]) -> float:
    """0 if all ways out are taken equally, 1 if only one ever is."""
    shares = [chance / sum(chances) for chance in chances]
    return 1 - entropy(shares) / log2(len(shares))


def disagreements(exact: dict[str, float], played: Sample) -> list[str]:
    """Return the endings whose sampled count is too far from the exact probability to be luck."""
    return [
        name
        for name, chance in exact.items()
        if abs(played.endings[name].count - played.plays * chance)
        > TOLERANCE * sqrt(played.plays * chance * (1 - chance))
    ]


def analyse(
    story: str, plays: int, seed: int, unlock: str, acts: Sequence[str] = ()
) -> dict[str, Any]:
    draft = Draft(story, unlock)
    exact, explored = exact_odds(draft.story), explore(draft.story)
    played = sample(draft.story, plays, seed=seed)
    unlocked = exact_odds(load_story(draft.with_condition("true")))
    bits, branches = entropy(exact.values()), _branches(draft.story)

    check(explored.complete, "every reachable state was visited")
    check(abs(sum(exact.values()) - 1) < 1e-9, "every play reaches an ending")
    check(not disagreements(exact, played), "random play agrees with the exact probabilities")
    check(disagreements(unlocked, played), f"it does not agree once '{unlock}' is always on offer")
    print(f"{len(draft.story.nodes)} scenes, {explored.states:,} states, {bits:.3f} bits")
    for name, chance in exact.items():
        print(f"{name:<10} {chance:.9f}  {played.endings[name].count:>5} of {plays}")

    tallies = {name: played.endings[name] for name in exact}
    return {
        "scenes": len(draft.story.nodes),
        "choices": len(list(draft.story.choices())),
        "states": explored.states,
        "complete": explored.complete,
        "opening": draft.story.nodes[draft.story.start].text,
        "exact": exact,
        "plays": plays,
        "sampled": {name: vars(tally) for name, tally in tallies.items()},
        "outside": [n for n, t in tallies.items() if not t.low <= exact[n] <= t.high],
        "tolerance": TOLERANCE,
        "disagreements": disagreements(exact, played),
        "unlocked": {"exact": unlocked, "disagreements": disagreements(unlocked, played)},
        "bits": bits,
        "most_bits": log2(len(exact)),
        "effective": 2**bits,
        "most_skewed": branches[0],
        "even": [branch["Scene"] for branch in branches if branch["Skew"] == 0],
        "table": Table(
            ["Ending", "Exact", "Plays", "Sampled", "95% low", "95% high"],
            [(n, exact[n], t.count, t.count / plays, t.low, t.high) for n, t in tallies.items()],
            f"Each ending's exact probability, beside {plays:,} random plays",
            formats={"Plays": ","}
            | dict.fromkeys(["Exact", "Sampled", "95% low", "95% high"], ".2%"),
        ),
        "chart": Figure(
            bars(
                {"exact": exact, "sampled": {n: t.count / plays for n, t in tallies.items()}},
                intervals={"sampled": {n: (t.low, t.high) for n, t in tallies.items()}},
                value_label="Share of plays",
                value_format=".1%",
            ),
            "Exact and sampled shares of the endings, with the sample's 95% intervals",
        ),
        "skews": Table(
            ["Scene", "Ways out", "Rarest way", "Its share", "Skew"],
            [branch for branch in branches if branch["Skew"] > 0],
            "The scenes whose ways out are taken unequally, the most skewed first",
            formats={"Its share": ".1%", "Skew": ".2f"},
        ),
        "maps": _maps(draft.story, exact, acts),
        "file": File(Path(story).name, Path(story).read_bytes(), "The whole story"),
    }


def _branches(story: Story) -> list[dict[str, Any]]:
    """Return a table row for each scene that has several exits, the most uneven scene first."""
    taken, rows = choice_odds(story) or {}, []
    for node in story.nodes.values():
        labels = (story.label(node, choice) for choice in node.choices)
        ways = {label: taken[label] for label in labels if label in taken}
        if len(ways) > 1 and (reached := sum(ways.values())):
            rarest = min(ways, key=ways.__getitem__)
            rows.append(
                {
                    "Scene": _words(node.id),
                    "Ways out": len(ways),
                    "Rarest way": _words(rarest),
                    "Its share": ways[rarest] / reached,
                    # Rounding makes the skew of equally likely exits exactly 0.
                    "Skew": abs(round(skew(list(ways.values())), 9)),
                }
            )
    return sorted(rows, key=lambda row: -row["Skew"])


def _maps(story: Story, exact: dict[str, float], cuts: Sequence[str]) -> list[Figure]:
    """Return graphs of the story's scenes, split at the scenes in `cuts` so each fits a page."""
    taken = choice_odds(story) or {}
    maps: list[Figure] = []

    def labelled(name: str) -> str:
        node = story.nodes[name]
        ways_out = [taken[label] for c in node.choices if (label := story.label(node, c)) in taken]
        if node.ending:
            return f"{node.ending} {exact[node.ending]:.1%}"
        return f"{_words(name)} {sum(ways_out):.0%}" if ways_out else _words(name)

    for first, last in zip([story.start, *cuts], [*cuts, None], strict=True):
        scenes, edges = [first], []
        for name in scenes:
            for choice in story.nodes[name].choices if name != last else ():
                edges.append((name, choice.goto))
                scenes += [] if choice.goto in scenes else [choice.goto]
        chart = graph(
            edges,
            nodes={name: labelled(name) for name in scenes},
            kinds={name: "ending" for name in scenes if story.nodes[name].ending},
        )
        maps.append(Figure(chart, f"The story's scenes, part {len(maps) + 1} of {len(cuts) + 1}"))
    return maps


def _words(name: str) -> str:
    return name.replace("_", " ")
