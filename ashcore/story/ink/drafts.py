"""Compares two drafts of an ink story, matching endings by content because lines may have moved."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from ashcore.story.ink.language.script import InkStory
from ashcore.story.ink.results import InkDifference, InkOdds
from ashcore.story.solver.results import Chance, difference

_GENERATED_NAME = re.compile(r"([cg]-|s|\$r)[0-9]*|b|")


class Landmark(NamedTuple):
    """Identifies a line across drafts by its section (knot and stitch) and the preceding text."""

    section: str
    text: str


def compare_drafts(old: InkStory, new: InkStory, before: InkOdds, after: InkOdds) -> InkDifference:
    moved = _matches(_landmarks(old, before.endings), _landmarks(new, after.endings))
    renamed = {moved.get(place, f"{place} (old)"): c for place, c in before.endings.items()}
    later = dict(after.endings)
    # An incomplete search may have missed `DONE` endings, which are listed only once reached. So
    # mark as unknown each ending that only the other draft lists.
    if not after.complete:
        later = dict.fromkeys(renamed, Chance(None, None)) | later
    if not before.complete:
        renamed = dict.fromkeys(later, Chance(None, None)) | renamed
    changes = difference(replace(before, endings=renamed), replace(after, endings=later))
    known = _matches(_landmarks(old, before.errors), _landmarks(new, after.errors)).values()
    new_errors = [place for place in after.errors if place not in known]
    return InkDifference(**vars(changes), new_errors=new_errors)


def _landmarks(story: InkStory, places: Iterable[str]) -> dict[str, Landmark]:
    found, last_text = {}, {}
    for at, place in story.places.items():
        names = [c.name for c in at.container.lineage() if not _GENERATED_NAME.fullmatch(c.name)]
        section = ".".join(reversed(names))
        if at in story.text:
            last_text[section] = story.text[at].strip()
        found[place] = Landmark(section, last_text.get(section, ""))
    return {place: found.get(place, Landmark("", "")) for place in places}


def _matches(old: dict[str, Landmark], new: dict[str, Landmark]) -> dict[str, str]:
    """Map each old place to the new place with the same section and text, or else with either."""
    pairs: dict[str, str] = {}
    keys: list[Callable[[Landmark], object]] = [lambda m: m, lambda m: m.text, lambda m: m.section]
    for key in keys:
        groups: dict[object, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, (marks, taken) in enumerate([(old, set(pairs)), (new, set(pairs.values()))]):
            for place, mark in marks.items():
                if place not in taken and (key(mark) or key is keys[-1]):
                    groups[key(mark)][side].append(place)
        for olds, news in groups.values():
            if len(olds) == len(news) or key is keys[0]:
                pairs |= zip(olds, news, strict=False)
    return pairs
