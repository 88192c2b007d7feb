"""The shape of a report, whichever command makes it and however it is written."""

from dataclasses import dataclass, field

from ashcore.review.change import Change
from ashcore.review.wording import Line, Part


@dataclass
class Item:
    title: str
    lines: list[Line] = field(default_factory=list)
    place: str = ""
    change: Change | None = None


@dataclass
class Section:
    title: str
    entries: list[Item]
    is_urgent: bool = False
    is_minor: bool = False  # A minor section starts collapsed in Markdown and HTML.


@dataclass
class Findings:
    verdict: str
    is_good: bool
    summary: list[str]
    legend: Part  # This names the old side and the new side.
    sections: list[Section]
    command: str = ""  # This pip command installs the versions that the site was built with.
