"""Builds the report of `verify` or `diff`: the verdict, the causes, the claims, then pages."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from ashcore.pages.model.marks import Problem
from ashcore.review.causes import Cause, grouped, plain_name
from ashcore.review.change import Change
from ashcore.review.diff.changes import Diff
from ashcore.review.reports.findings import Findings, Item, Section
from ashcore.review.reports.posting import Discretion, without_earlier_values
from ashcore.review.reports.typed_numbers import drifted_section
from ashcore.review.verify.verification import Verification
from ashcore.review.wording import Part, counted, kept, listed

_COMMIT = re.compile(r"\b([0-9a-f]{12})[0-9a-f]{28}\b")
_NO_INPUT_DIFFERS = (
    "No input differs, unless it is an environment variable. Otherwise the results change from "
    "run to run, or the site's were edited"
)
_MAYBE_PRIVATE = "No input that the site names differs, but a private one may"
_ONLY_PAGES_DIFFER = (
    "The results agree, so the site or the checkout was edited after the build, or is out of date"
)


def verification_report(done: Verification, is_posted: bool = False) -> Findings:
    discretion = Discretion(done.policy if is_posted else None, done.outcomes)

    def name_of(id_: str) -> str:
        return plain_name(done.tasks[id_]) if id_ in done.tasks else id_

    verdicts = done.analyses
    differing = done.differing
    unverified = {id_: each for id_, each in verdicts.items() if each.status == "not verified"}
    frozen = [id_ for id_, each in verdicts.items() if each.status == "frozen"]
    good = len(verdicts) - len({*differing, *unverified, *frozen})
    is_selection = done.pages_left_out or done.analyses_left_out
    partly = " in part" if is_selection or frozen else ""
    found = _count(done.claims, done.changes, "differs", "differ")
    verdict = (
        f"{f'Verified{partly}' if done.ok else 'NOT verified'}: {good} of {len(verdicts)} analyses "
        f"reproduce, {counted(len(done.pages), 'page')} compared{found and '; '}{found}"
    )
    summary = [
        f"Floats, printed ones too, were held to a relative tolerance of {done.tolerance.relative} "
        f"or an absolute one of {done.tolerance.absolute}."
    ]
    if frozen:
        names = listed(list(dict.fromkeys(map(name_of, frozen))))
        summary.insert(0, f"Frozen, so compared with the site but not computed again: {names}.")
    if is_selection:
        analyses = list(dict.fromkeys(map(name_of, done.analyses_left_out)))
        parts = (analyses, "analysis", "analyses"), (done.pages_left_out, "page", "pages")
        left = [f"{counted(len(n), *noun)} ({listed(n, 4)})" for n, *noun in parts if n]
        summary.insert(0, f"Left out: {' and '.join(left)}.")
    causes: dict[str, list[str]] = {}
    harmless: dict[str, list[str]] = {}
    for id_ in verdicts:
        chain = [id_]
        for link in chain:
            chain += [u for u in done.uses.get(link, ()) if u in differing and u not in chain]
        inputs = [text for link in chain for text in verdicts[link].differs]
        # The objects that a task loads can differ although the values beside them agree.
        used = [other for other in done.uses.get(id_, ()) if other in verdicts]
        if id_ in differing and not inputs:
            inputs = [text for other in used for text in verdicts[other].differs]
        has_private = any(map(done.has_private_inputs, [*chain, *used]))
        unexplained = _MAYBE_PRIVATE if has_private else _NO_INPUT_DIFFERS
        inputs = inputs or [unexplained] * (id_ in differing)
        is_cause = id_ in differing or id_ in unverified
        (causes if is_cause else harmless).setdefault(name_of(id_), []).extend(inputs)
    harmless = {name: texts for name, texts in harmless.items() if name not in causes}
    why = [*map(_cause, grouped(causes))]
    if found and not (differing or unverified):
        why.append(Item(f"{_ONLY_PAGES_DIFFER}."))
    surroundings = [Item(_COMMIT.sub(r"\1", f"{t[:1].upper()}{t[1:]}.")) for t in done.differs]
    volatile = {name_of(id_): each.volatile for id_, each in verdicts.items() if each.volatile}
    notes = [
        *(surroundings if done.ok else ()),
        *(
            Item(f"{c.text}, with the same results in {listed(c.analyses)}.")
            for c in grouped(harmless)
        ),
        *(Item(f"{name}: volatile, skipped: {', '.join(keys)}") for name, keys in volatile.items()),
        *map(Item, done.notes),
    ]
    reasons = grouped({name_of(i): [discretion.reason(v.reason)] for i, v in unverified.items()})
    sections = [
        Section("Cause", why + ([] if done.ok else surroundings)),
        *_claims_and_errors(
            done.claims,
            discretion.problems(done.problems, done.claims),
            "The checkout would not build",
        ),
        Section("Not verified", [Item(f"{listed(r.analyses)}: {r.text}") for r in reasons], True),
        *_by_page(discretion.changes(done.changes)),
        Section("Notes", notes, is_minor=True),
    ]
    legend = Part("published", "reproduced")
    return Findings(verdict, done.ok, summary, legend, _filled(sections), done.install_line)


def diff_report(diff: Diff, is_posted: bool = False) -> Findings:
    discretion = Discretion(diff.policy if is_posted else None, diff.outcomes)
    labels = {i: t.label if discretion.is_open else t.name for i, t in diff.tasks.items()}
    found = _count(diff.claims, diff.changes, "changed", "changed")
    found = ", ".join(
        filter(
            None,
            [bool(diff.drifted) * f"{counted(len(diff.drifted), 'typed number')} drifted", found],
        )
    )
    opening = "Changes" if diff.has_changes else "No changes"
    opening += " in what could be compared" if diff.has_findings and not diff.has_changes else ""
    verdict = f"{opening} since {diff.ref} ({diff.commit[:12]}){found and ': '}{found}"
    lists = [
        Item(f"{what}: {listed(names, 12)}.")
        for what, ids in (
            ("New analyses or combinations", diff.added),
            ("Removed analyses or combinations", diff.removed),
        )
        if (names := [*{labels[id_]: 0 for id_ in ids if diff.tasks[id_].name.isidentifier()}])
    ]
    skipped = [Item(f"{name}: {discretion.reason(why)}") for name, why in diff.not_compared.items()]
    private = diff.pages_on_private_data
    changes, claims = diff.changes, diff.claims
    if is_posted and diff.has_private_data:
        changes, claims = (without_earlier_values(each, private) for each in (changes, claims))
    sections = [
        drifted_section(diff.drifted),
        Section("Cause", [*(_cause(discretion.cause(each)) for each in diff.causes), *lists]),
        *_claims_and_errors(
            claims,
            discretion.problems(diff.problems, diff.claims),
            "The working tree would not build",
        ),
        Section("Not compared", skipped, True),
        *_by_page(discretion.changes(changes)),
    ]
    summary = ["The working tree would not build."] if diff.problems else []
    if private:
        summary.append(
            f"Both sides of {listed(sorted(private))} use today's version of data that is not in "
            f"git{', so the earlier values are left out' * is_posted}."
        )
    legend = Part(f"at {diff.ref}", "now")
    return Findings(verdict, not diff.has_findings, summary, legend, _filled(sections))


def with_other_languages(report: Findings, others: Mapping[str, Findings]) -> Findings:
    """Merge the reports for a book's languages into one, without repeating any item."""
    reports = [report, *others.values()]
    worst = next((each for each in reports if not each.is_good or each.sections), report)
    worst = next((each for each in reports if not each.is_good), worst)
    sections: dict[str, Section] = {}
    for section in (section for each in reports for section in each.sections):
        kept_one = sections.setdefault(section.title, replace(section, entries=[]))
        kept_one.entries += [each for each in section.entries if each not in kept_one.entries]
    named = {"The original": report, **others} if others else {}
    verdicts = [f"{name}: {each.verdict}" for name, each in named.items()]
    return replace(worst, summary=[*verdicts, *worst.summary], sections=[*sections.values()])


def _filled(sections: Iterable[Section]) -> list[Section]:
    return [section for section in sections if section.entries]


def _count(claims: Sequence[Change], changes: Sequence[Change], one: str, many: str) -> str:
    states = {"removed": "removed", "edited": "with another test", "false": "now false"}
    counts = {words: sum(each.event == kind for each in claims) for kind, words in states.items()}
    parts = [f"{counted(count, 'claim')} {words}" for words, count in counts.items() if count]
    if pages := len({c.page for c in claims} | {c.page for c in changes if c.page}):
        parts.append(f"{counted(pages, 'page')} {one if pages == 1 else many}")
    elif changes:
        parts.append(f"results or files {many}, but no page")
    return ", ".join(parts)


def _cause(cause: Cause) -> Item:
    reached = [name for name in cause.analyses if name not in cause.text.split()]
    return Item(f"{cause.text}{f' (affects {listed(reached)})' * bool(reached)}.", cause.lines)


def _claims_and_errors(
    claims: Iterable[Change], problems: Iterable[Problem], title: str
) -> Iterator[Section]:
    """Yield the sections for claims and for errors. A false claim is listed only as a claim."""
    errors, entries = list(problems), []
    for claim in claims:
        lines = [[kept("Test: "), claim.expressions]]
        if claim.event != "edited":
            lines = [[kept(f"Test: {claim.expressions.new}")]]
        stem = f"the claim `{claim.expressions.new}` is false"
        for error in [each for each in errors if each.place == claim.place and stem in each.cause]:
            errors.remove(error)
            if values := error.cause.replace(stem, "").strip(":, ").replace(", :", ":"):
                lines.append([kept(f"False: {values}")])
        state = {
            "removed": "REMOVED",
            "edited": "TEST EDITED" + ", and FALSE" * (claim.new is False),
            "false": "FALSE" if claim.old is None else "NOW FALSE",
            "true": "Now true",
            "added": "New",
        }[claim.event or "added"]
        entries.append(Item(f"{state}: “{claim.title}”", lines, claim.place))
    yield Section("Claims", entries, True)
    yield Section(title, [Item(each.cause, place=each.place) for each in errors], True)


def _by_page(changes: Iterable[Change]) -> Iterator[Section]:
    pages: dict[str, list[Item]] = {}
    for change in changes:
        elsewhere = "In the results, but in no page" if change.kind == "result" else "Files"
        title = change.page or elsewhere
        line = change.place.removeprefix(change.page).lstrip(": ")
        place = f"line {line}" if line.isdecimal() else line
        pages.setdefault(title, []).append(Item(change.title, change.lines, place, change))
    for title, entries in pages.items():
        is_minor = len(pages) > 1 and all(e.change and e.change.kind == "result" for e in entries)
        yield Section(title, entries, is_minor=is_minor)
