"""Writes a report as text for a terminal, as Markdown for a pull request, or as an HTML file."""

import re
import textwrap
from collections.abc import Iterator
from html import escape
from pathlib import Path

import click
from jinja2 import Environment, PackageLoader, StrictUndefined

from ashcore.review.reports.findings import Findings, Item, Section
from ashcore.review.showing import data_url, save_pictures
from ashcore.review.wording import Line, Part, shortened

_LINES_SHOWN = 12
_ENTRIES_SHOWN = 30
_LONGEST_MARKDOWN = 60_000  # GitHub allows 65,536 characters in a comment.
_THE_REST = "--json lists them all"
# These stand for `[`, `→` and `]` while lines are wrapped. Colours replace them afterwards.
_OLD, _NEW, _END = "\x01", "\x02", "\x03"


def _printable(text: str) -> str:
    """Escape control characters, so that a site's text cannot move the cursor or reverse a line."""
    unsafe = r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
    return re.sub(unsafe, lambda char: ascii(char[0])[1:-1], text.replace("\n", " ⏎ "))


def _capped(entry: Item) -> tuple[list[Line], int]:
    most = _LINES_SHOWN if len(entry.lines) > _LINES_SHOWN + 1 else len(entry.lines)
    return [*map(shortened, entry.lines[:most])], len(entry.lines) - most


def _is_list(entry: Item) -> bool:
    """Return False if an entry without a title starts with the line that stands for one."""
    return not entry.lines or (len(entry.lines) > 1 and entry.change is not None)


def as_text(report: Findings, width: int) -> str:
    """Return a report for a terminal. Changes are in brackets, so it also reads without colour."""

    def wrapped(text: str, indent: int) -> str:
        margins = {"initial_indent": " " * indent, "subsequent_indent": " " * (indent + 2)}
        filled = textwrap.fill(text, width, break_on_hyphens=False, **margins)  # type: ignore[arg-type]
        return _coloured(filled)

    colour = "green" if report.is_good else "red"
    lines = [click.style(wrapped(_printable(report.verdict), 0), fg=colour, bold=True)]
    lines += [wrapped(_printable(each), 0) for each in report.summary]
    if _has_marks(report):
        lines.append(wrapped(f"Marked as {_text_part(report.legend)}.", 0))
    for section in report.sections:
        colour = "red" if section.is_urgent else "cyan"
        lines += ["", click.style(_printable(section.title), fg=colour, bold=True)]
        entries = section.entries if section.is_urgent else section.entries[:_ENTRIES_SHOWN]
        for entry in entries:
            shown, more = _capped(entry)
            texts = ["".join(map(_text_part, line)) for line in shown]
            head = _printable(entry.title) if entry.title or _is_list(entry) else texts.pop(0)
            lines.append(wrapped(f"{_printable(entry.place)}: {head}".strip(": "), 2))
            lines += [wrapped(text, 6) for text in (*texts, *[f"… and {more} more"] * bool(more))]
        if len(section.entries) > len(entries):
            lines.append(f"  … and {len(section.entries) - len(entries)} more; {_THE_REST}.")
        if section is report.sections[0] and report.command:
            lines += ["  To install the published versions:", f"      {report.command}"]
    return "\n".join(lines)


def _has_marks(report: Findings) -> bool:
    lines = (line for section in report.sections for each in section.entries for line in each.lines)
    return any(part.old != part.new for line in lines for part in line)


def _text_part(part: Part) -> str:
    old, new = map(_printable, part)
    if part.old == part.new:
        return old
    if old and new:
        return f"{_OLD}{old} {_NEW} {new}{_END}"
    return f"{_OLD}− {old}{_END}" if old else f"{_OLD}{_NEW}{_NEW}{new}{_END}"


def _coloured(text: str) -> str:
    red, green = (click.style("", fg=colour, reset=False) for colour in ("red", "green"))
    plain = click.style("")
    text = text.replace(f"{_OLD}{_NEW}{_NEW}", f"[{green}+ ").replace(_OLD, f"[{red}")
    return text.replace(_NEW, f"{plain}→{green}").replace(_END, f"{plain}]")


def as_markdown(report: Findings, figures: Path | None = None) -> str:
    """Return a report as Markdown lists. If `figures` is given, save and show changed pictures."""
    head = [f"## {_markdown_text(report.verdict)}", *map(_markdown_text, report.summary)]
    if _has_marks(report):
        head.append(f"Marked as {_markdown_part(report.legend)}.")
    text, left_out = "\n\n".join(head), 0
    for section in report.sections:
        body = "\n".join(_markdown_items(section, figures))
        if section is report.sections[0] and report.command:
            body += f"\n\nTo install the published versions:\n\n```\n{report.command}\n```"
        title = _printable(section.title)
        if section.is_minor:
            body = f"<details><summary>{escape(title)}</summary>\n\n{body}\n\n</details>"
        else:
            body = f"### {_markdown_text(title)}\n\n{body}"
        if len(text) + len(body) > _LONGEST_MARKDOWN:
            left_out += 1
        else:
            text += f"\n\n{body}"
    note = f"\n\nSections left out for length: {left_out}; {_THE_REST}."
    return text + note if left_out else text


def _markdown_items(section: Section, figures: Path | None) -> Iterator[str]:
    entries = section.entries if section.is_urgent else section.entries[:_ENTRIES_SHOWN]
    for entry in entries:
        shown, more = _capped(entry)
        texts = ["".join(map(_markdown_part, line)) for line in shown]
        head = _markdown_text(entry.title) if entry.title or _is_list(entry) else texts.pop(0)
        place = entry.place and f" <sub>{_markdown_text(entry.place)}</sub>"
        yield f"- {head}{place}" if head else f"-{place or ' …'}"
        yield from (f"  - {text}" for text in (*texts, *[f"… and {more} more"] * bool(more)))
        if figures and entry.change and entry.change.pictures:
            change = entry.change
            key = tuple(change.keys[0].split(".")) if change.keys else (change.file, change.place)
            old, new = save_pictures(change.pictures, key, figures)
            yield f"  - ![before](<{old}>) ![after](<{new}>)"
    if len(section.entries) > len(entries):
        yield f"- … and {len(section.entries) - len(entries)} more; {_THE_REST}."


def _markdown_part(part: Part) -> str:
    old, new = map(_markdown_text, part)
    if part.old == part.new:
        return old
    return " ".join(filter(None, (old and f"<del>{old}</del>", new and f"<ins><b>{new}</b></ins>")))


def _markdown_text(text: str) -> str:
    """Escape Markdown. A word joiner after `@` or `#` stops GitHub from making a link."""
    text = re.sub(r"[\\`*_\[\]<>|~$&#]|^[-+]|(?<=\d)[.)](?= )", r"\\\g<0>", _printable(text))
    return re.sub(r"[@#](?=\w)", "\\g<0>\u2060", text)


def as_html(report: Findings) -> str:
    jinja = Environment(autoescape=True, undefined=StrictUndefined)
    jinja.loader = PackageLoader("ashcore.review.reports")
    jinja.trim_blocks = jinja.lstrip_blocks = True
    jinja.filters |= {"data_url": data_url, "shortened": shortened}
    template = jinja.get_template("report.html")
    return template.render(report=report, has_marks=_has_marks(report), most=_LINES_SHOWN)
