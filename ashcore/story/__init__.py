"""Analyses branching stories exactly: which endings are reachable, and how likely each one is."""

from ashcore.story.formats import diff, endings, lint, load_story, report, route, sample
from ashcore.story.ink.language.script import InkStory
from ashcore.story.ink.results import InkDifference, InkOdds, InkReport, InkSample, LineRoute
from ashcore.story.model import Position, replay
from ashcore.story.native.answers import choice_odds, explore
from ashcore.story.native.gates import Sweep, gate
from ashcore.story.native.reading import Finding
from ashcore.story.native.story import Story
from ashcore.story.solver.limits import Limits
from ashcore.story.solver.results import Difference, Exploration, Odds, Report, Sample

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
