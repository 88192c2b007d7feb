"""Exact answers about branching stories: what can be reached, how likely it is, and what broke."""

from ashcore.story.changes import Difference, diff
from ashcore.story.gates import Sweep, gate
from ashcore.story.limits import Limits
from ashcore.story.linting import lint
from ashcore.story.model import Position, Story, replay
from ashcore.story.outcomes import Exploration, Odds, choice_odds, endings, explore
from ashcore.story.reading import Finding, load_story
from ashcore.story.reports import Report, report
from ashcore.story.sampling import Sample, sample

__all__ = [
    "Difference",
    "Exploration",
    "Finding",
    "Limits",
    "Odds",
    "Position",
    "Report",
    "Sample",
    "Story",
    "Sweep",
    "choice_odds",
    "diff",
    "endings",
    "explore",
    "gate",
    "lint",
    "load_story",
    "replay",
    "report",
    "sample",
]
