"""Exact answers about branching stories: what can be reached, how likely it is, and what broke."""

from ashcore.story.formats import load_story
from ashcore.story.ink.answers import route
from ashcore.story.ink.language.script import InkStory
from ashcore.story.ink.results import InkDifference, InkOdds, InkReport, InkSample, LineRoute
from ashcore.story.native.answers import Report, report
from ashcore.story.native.gates import Sweep, gate
from ashcore.story.native.linting import lint
from ashcore.story.native.reading import Finding
from ashcore.story.native.story import Position, Story, replay
from ashcore.story.solver.changes import Difference, diff
from ashcore.story.solver.limits import Limits
from ashcore.story.solver.results import Exploration, Odds, choice_odds, endings, explore
from ashcore.story.solver.sampling import Sample, sample

__all__ = [
    "Difference",
    "Exploration",
    "Finding",
    "InkDifference",
    "InkOdds",
    "InkReport",
    "InkSample",
    "InkStory",
    "Limits",
    "LineRoute",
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
    "route",
    "sample",
]
