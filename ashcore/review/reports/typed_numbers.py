"""Builds the report of `ashcore numbers`, which starts with what has drifted."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from ashcore.review.numbers.finding import JudgedNumber
from ashcore.review.reports.findings import Findings, Item, Section
from ashcore.review.wording import Line, Part, counted, kept


def numbers_report(
    findings: Sequence[JudgedNumber],
    fixed: Collection[JudgedNumber] | None,
    unchecked: Sequence[str],
    has_history: bool,
) -> Findings:
    counts, done = Counter(each.status for each in findings), {*(fixed or ())}
    drifted = counts["drifted"]
    verb = "have" if drifted > 1 else "has"
    verdict = f"{drifted or 'None'} of {counted(len(findings), 'typed number')} {verb} drifted"
    verdict = f"NOT all pages were checked. {verdict}" if unchecked else verdict
    summary = [
        f"Matches: {counts['matches']}. Ambiguous: {counts['ambiguous']}. "
        f"Unmatched: {counts['unmatched']}. --json lists them all."
    ]
    if not has_history:
        summary.append(
            "Without --since, drift shows only against a notebook's saved outputs or a named "
            "variable, so a number that matches nothing may be out of date too."
        )
    matches = [each for each in findings if each.status == "matches" and each not in done]
    if fixed is not None:
        summary.append(
            f"Put a tag in place of {counted(len(done), 'number')}. Every page reads the same."
        )
    elif any(each.tag for each in matches):
        summary.append("With --fix, the tags are put in.")
    sections = [
        drifted_section(findings),
        Section("Not checked", [*map(Item, unchecked)], is_urgent=True),
        Section("Now live", [_item(each, each.tag) for each in findings if each in done]),
        Section(
            "Matches" if fixed is None else "Left as typed, since no tag is sure to read the same",
            [_item(each, (fixed is None and each.tag) or each.source) for each in matches],
        ),
        Section(
            "Ambiguous",
            [_item(e, " or ".join(e.candidates)) for e in findings if e.status == "ambiguous"],
            is_minor=True,
        ),
    ]
    shown = [each for each in sections if each.entries]
    return Findings(verdict, not (drifted or unchecked), summary, Part("typed", "now"), shown)


def drifted_section(findings: Sequence[JudgedNumber]) -> Section:
    items = []
    for each in (each for each in findings if each.status == "drifted"):
        before, after = each.typed.sentence
        sentence: Line = [
            kept(before),
            Part(each.typed.text, each.now or "a private value"),
            kept(after),
        ]
        origin = f"From {each.source}" + (each.tag and f"; write {each.tag}")
        items.append(Item("", [sentence, [kept(origin)]], each.place))
    return Section("Typed numbers that have drifted", items, is_urgent=True)


def _item(finding: JudgedNumber, origin: str) -> Item:
    before, after = finding.typed.sentence
    sentence = f"{'…' * (len(before) > 70)}{before[-70:]}«{finding.typed.text}»{after[:50]}"
    return Item(sentence + "…" * (len(after) > 50), [[kept(origin)]], finding.place)


def number_json(finding: JudgedNumber) -> dict[str, Any]:
    sentence = finding.typed.text.join(finding.typed.sentence)
    data = {"place": finding.place, "text": finding.typed.text, "status": finding.status}
    known = {"tag": finding.tag or None, "source": finding.source}
    extras: dict[str, dict[str, Any]] = {
        "drifted": {"now": finding.now or None, **known},
        "matches": known,
        "ambiguous": {"candidates": finding.candidates},
    }
    return data | {"sentence": sentence} | extras.get(finding.status, {})
