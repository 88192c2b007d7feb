"""Recomputes a book without its cache, and compares it with a published site."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from ashcore.build.checkout import Checkout
from ashcore.engine.cells.results import TIMINGS, is_history
from ashcore.engine.frozen.computing import FrozenFirst
from ashcore.engine.frozen.result import frozen_in
from ashcore.engine.git import describe_checkout
from ashcore.engine.outcome import Result, TaskOutcome
from ashcore.engine.schedule.computing import RunToEnd, already
from ashcore.pages.model.downloads import MANIFEST_PATH, exhibit_bytes, exhibit_path, result_path
from ashcore.pages.model.shown import PublishedTask
from ashcore.publish.excerpts import with_excerpt
from ashcore.publish.manifest import cells_digest, summary, versions
from ashcore.publish.policy import PublishingPolicy
from ashcore.results.decode import exhibits
from ashcore.review.causes import differing_files, differing_versions
from ashcore.review.change import Change, overlaps
from ashcore.review.compare import reconcile
from ashcore.review.effects import explains, unshown
from ashcore.review.pages.book_changes import BookChanges, BuiltSite, is_catalog, published_page
from ashcore.review.pages.files import file_change
from ashcore.review.pages.page import Page
from ashcore.review.pages.page_changes import page_changes
from ashcore.review.showing import ABSENT, rounded_apart
from ashcore.review.tolerance import Tolerance
from ashcore.review.verify import copies, packages
from ashcore.review.verify.expressions import compare_expressions, params_changes
from ashcore.review.verify.kept_files import KeptFileFinder
from ashcore.review.verify.selection import Selection
from ashcore.review.verify.site import ManifestEntry, PublishedSite, SiteResult
from ashcore.review.wording import Part, kept, listed, sides

_GOOD = ("verified", "frozen")  # A frozen result is not computed again, but it must match the site.
_OTHER_VERSION = (
    "Another version of ashcore made the site, so results, values, claims and the author's words "
    "were compared, but not ashcore's own wording or how it draws a chart's data."
)


@dataclass
class TaskVerdict:
    status: Literal["verified", "mismatch", "not verified", "frozen"]
    reason: str = ""
    volatile: list[str] = field(default_factory=list)
    differs: list[str] = field(default_factory=list)  # These inputs and versions differ.


class Verification:
    """Recomputes a checkout and compares it with a site. The findings are in its attributes.

    `changes` and `claims` are what a report lists. `differences` has each difference between the
    results, `in_downloads` has the manifest's and the downloads' own differences, and
    `unexplained` has the changes in pages that no difference between the results accounts for.
    """

    def __init__(
        self,
        checkout: Checkout,
        site: PublishedSite,
        tolerance: Tolerance,
        say: Callable[[str], None],
        only: Sequence[str] = (),
        skips_frozen: bool = False,
    ) -> None:
        self.site = site.location
        self.analyses: dict[str, TaskVerdict] = {}
        self.in_downloads: list[Change] = []
        self.changes: list[Change] = []
        self.claims: list[Change] = []
        self.differences: list[Change] = []
        self.notes: list[str] = []
        self._site, self._root = site, checkout.root
        self._manifest = site.manifest()
        is_other = self._manifest.versions.get("ashcore") != versions()["ashcore"]
        self.tolerance = tolerance._replace(is_other_version=is_other)
        self.notes += [_OTHER_VERSION] if is_other else []
        self.policy = PublishingPolicy(checkout.root, checkout.settings)
        self._kept_files = KeptFileFinder(checkout.root)
        self._in_expressions: list[Change] = []
        self._substitutes: dict[tuple[str, str, int], Any] = {}
        self._without_stand_in: set[str] = set()  # These failed, so their pages are not compared.
        self._other_packages: dict[str, dict[str, str]] = {}
        checkout.check_config()  # Report a broken mkdocs.yml before the slow analyses run.
        self.differs = list(self._other_surroundings())
        selection = Selection(checkout, site, self._manifest, only) if only else None
        with tempfile.TemporaryDirectory(prefix="ashcore-") as scratch:
            cache, folder = Path(scratch, "cache"), Path(scratch, "site")
            run = RunToEnd(say, cache)
            compute = FrozenFirst(run, say, prefers_to_run=lambda *_: not skips_frozen)
            if selection:
                first, outcomes = selection.run(run, compute)
            else:
                outcomes = (first := checkout.build(compute)).outcomes
            self.outcomes = {id_: self._as_site_has_it(each) for id_, each in outcomes.items()}
            here = self.policy.published(self.outcomes, first.live_pages)
            expected = {**(selection.published if selection else {}), **self.outcomes}
            self._by_name = {each.task.name: each.task for each in expected.values()}
            for task in here.values():
                expected |= self._compare(task)
            self.tasks = {id_: each.task for id_, each in (expected | here).items()}
            self.uses = {id_: each.uses for id_, each in (self.outcomes | here).items()}
            built = BuiltSite(checkout, already(expected), folder, self._substitutes, is_other)
            self.live_pages = built.book.live_pages
            unmade = self._without_stand_in
            built.broken |= {page.name for page in self.live_pages if page.uses.keys() & unmade}
            pages = built.pages
            if selection:
                pages = {path: page for path, page in pages.items() if page.name in selection.pages}
            self._compare_site(built, pages, built.written_files(outcomes.values()))
        self.pages = list(dict.fromkeys(page.name for page in pages.values()))
        self.pages_left_out = sorted({page.name for page in built.pages.values()} - {*self.pages})
        self.analyses_left_out = sorted(expected.keys() - outcomes.keys())
        for name in () if selection else self._manifest.analyses.keys() - here.keys():
            why = "this checkout has no such analysis"
            if name in outcomes:  # It is a combination of a matrix, which no page here could show.
                why = "no page shows it" if outcomes[name].result else outcomes[name].trouble
            self.analyses[name] = TaskVerdict("not verified", why)
        in_pages = (each for each in self.unexplained if each.kind != "page")
        keys = [key for each in (*self.in_downloads, *in_pages) for key in each.keys[:1]]
        for id_ in self.differing.union(key.partition(".")[0] for key in keys):
            verdict = self.analyses.get(id_)
            if verdict and verdict.status in _GOOD:
                verdict.status = "mismatch"

    @property
    def ok(self) -> bool:
        is_equal = not (self.differences or self.problems or self.changes or self.claims)
        return is_equal and all(each.status in _GOOD for each in self.analyses.values())

    @property
    def differing(self) -> set[str]:
        """Return the ids of the analyses whose results differ from the site's."""
        in_expressions = {each.keys[0] for each in self._in_expressions}
        return {each.steps[0] for each in self.differences} | in_expressions

    def has_private_inputs(self, id_: str) -> bool:
        entry = self._manifest.analyses.get(id_)
        return bool(entry and (entry.private_inputs or entry.publish == "nothing"))

    @property
    def install_line(self) -> str:
        """Return a pip command for the site's package versions, if an analysis did not verify."""
        failed = [name for name, verdict in self.analyses.items() if verdict.status not in _GOOD]
        pins = {k: v for name in failed for k, v in self._other_packages.get(name, {}).items()}
        published = self._manifest.versions.get("ashcore", "")
        if not self.ok and published != versions()["ashcore"]:
            pins["ashcore"] = published
        return packages.install_line(pins)

    def _other_surroundings(self) -> Iterator[str]:
        yield from differing_versions(self._manifest.versions, versions())
        there, here = self._manifest.git, describe_checkout(self._root, [])
        if there and here:
            yield from differing_versions({"commit": there.commit}, {"commit": here["commit"]})
        if there and there.dirty:
            yield "the site was built from a tree with uncommitted changes"

    def _as_site_has_it(self, outcome: TaskOutcome) -> TaskOutcome:
        """Return the outcome with the `publish` setting that the site was built with."""
        entries, task = self._manifest.analyses, outcome.task
        if (entry := entries.get(task.id) or entries.get(task.name)) is None:
            return outcome
        task = replace(task, publish="all" if entry.publish == "all" else "shown")
        return replace(outcome, task=task)

    def _compare(self, here: PublishedTask) -> dict[str, TaskOutcome]:
        """Compare one analysis with the site, and return outcomes to rebuild its pages from."""
        task, outcome, entry = here.task, here.outcome, self._manifest.analyses.get(here.task.id)
        volatile = [key for key in task.volatile if key != TIMINGS]
        volatile += [f"output /{pattern}/" for pattern in task.volatile_output]
        verdict = self.analyses[task.id] = TaskVerdict("not verified", volatile=volatile)
        if entry is None:
            verdict.reason = "the site does not have this analysis"
            return {}
        if entry.status != "ran":
            verdict.reason = "the site was built without it"
            return _not_run(here, verdict.reason)
        is_unshown = entry.publish == "nothing"
        there = SiteResult(Result({}), {}, {}) if is_unshown else self._site.result(task.id)
        if there is None:
            verdict.reason = f"the site's {result_path(task.id)} is missing or damaged"
            return {}
        verdict.differs = [] if is_unshown else list(self._other_inputs(here, entry))
        is_edited = any(each.endswith(("differs", "differ")) for each in verdict.differs)
        merged = there.result
        if here.result is None:
            verdict.reason = outcome.trouble
        elif read_back := self._kept_files.read_by(here, entry, is_edited):
            verdict.reason = (
                f"it read {listed(read_back)}, which seems to hold results of its own from an "
                "earlier run; move that aside and verify again"
            )
        else:
            tolerance = self.tolerance._replace(is_edited=is_edited)
            merged, differences = reconcile(task, there.result, here.result, tolerance)
            self.differences += differences
            found = compare_expressions(here, there.expressions, self._by_name, tolerance)
            self._in_expressions += found[0]
            if not tolerance.is_other_version:
                self._in_expressions += params_changes(here, there.params)
            self._substitutes |= found[1]
            verdict.status = "frozen" if frozen_in(outcome) else "verified"
        self._compare_copies(task.id, merged, entry)
        if verdict.differs and entry.publish == "all":
            merged = replace(merged, code=there.result.code)
        # The run failed, and the site publishes too little of the result to use in its place.
        if verdict.reason and entry.publish != "all":
            self._without_stand_in.add(task.name)
            return _not_run(here, "it failed")
        if outcome.task.id != task.id or frozen_in(outcome):
            return {}
        if here.result and outcome.result:
            merged = with_excerpt(outcome.result, here.result, merged)
        return {task.id: replace(outcome, result=merged, failure=None, missing="")}

    def _other_inputs(self, task: PublishedTask, entry: ManifestEntry) -> Iterator[str]:
        outcome, there = task.outcome, entry.inputs
        here: dict[str, dict[str, str]] = {"files": {}, "programs": {}, **task.inputs}
        if entry.cells and entry.cells != cells_digest(outcome.task):
            yield f"the cells of {outcome.task.script or outcome.task.file} differ"
        for name, is_on_both in differing_files(there.get("files", {}), here["files"]):
            if is_on_both or outcome.result:  # Ignore files that a failed run never reached.
                yield f"{name} {'differs' if is_on_both else 'is read on one side only'}"
        published = there.get("packages", {})
        installed = packages.installed(published)
        other = {name: v for name, v in published.items() if installed.get(name) != v}
        self._other_packages[task.task.id] = other
        yield from differing_versions(published, installed)
        if outcome.result:
            yield from differing_versions(there.get("programs", {}), here["programs"])

    def _compare_copies(self, name: str, result: Result, entry: ManifestEntry) -> None:
        """Check the manifest's values and the downloads, which may have been edited separately."""
        known = {d.owner for d in self.differences if d.steps[0] == name and d.steps[1:]}

        def is_known(key: str) -> bool:
            return any(overlaps(owner, key) for owner in known)

        published, listed_here = entry.values or {}, summary(name, result)
        for step in listed_here | published:
            was, now = published.get(step, ABSENT), listed_here.get(step, ABSENT)
            key = f"{name}.{step}"
            if was != now and not is_known(key) and not is_history([step]):
                line = [kept(f"{key}: "), rounded_apart(was, now)]
                found = Change("file", [line], MANIFEST_PATH, file=MANIFEST_PATH, keys=[key])
                self.in_downloads.append(replace(found, old=was, new=now))
        for steps, exhibit in exhibits(result.values, (name,)):
            key, path = ".".join(steps), exhibit_path(steps, exhibit)
            if is_known(key):
                continue
            contents = self._site.read(path), exhibit_bytes(exhibit)
            if change := file_change(path, *contents, self.tolerance.is_other_version):
                was, now = sides(change.lines[0])
                change.old, change.new = was or ABSENT, now if was != now else "other content"
                self.in_downloads.append(replace(change, keys=[key]))

    def _compare_site(self, built: BuiltSite, pages: Mapping[str, Page], files: list[str]) -> None:
        read, is_whole = self._site.read, len(pages) == len(built.pages)
        found = {path: read(path) for path, page in pages.items() if page.name not in built.broken}
        old = {p: published_page(pages[p], html, read) for p, html in found.items() if html}
        own = {path: pages[path] for path in found if not is_catalog(pages[path].name)}
        compared = BookChanges({p: old[p] for p in own if p in old}, read, own, built, files)
        # With `--only`, an unchosen page may lack the data to number its figures.
        has_gaps = any(p.problems or p.shown_marks("gap") for p in built.book.live_pages)
        knows_numbers = is_whole or not has_gaps
        changes = [each for each in compared.changes if not self._is_left_out(each)]
        changes = [each for each in changes if knows_numbers or not each.is_renumbering]
        self.claims = compared.claims
        names = {page.name for page in built.pages.values()}
        for name in sorted(set(self._manifest.pages) - names) if is_whole else ():
            lines = [[Part("the whole page", "")]]
            changes.append(Change("page", lines, "", name, name, MANIFEST_PATH))
        chosen = tuple(page.name for page in pages.values())
        self.problems = [p for p in built.book.problems if is_whole or p.place.startswith(chosen)]
        is_sound = all(verdict.status != "not verified" for verdict in self.analyses.values())
        has_findings = changes or self.claims or self.differences or self.in_downloads
        if is_sound and not (has_findings or self.problems):
            changes += self._in_expressions  # Add value changes that rounding hides in the pages.
            changes += self._in_copies(built, old, pages) if knows_numbers else ()
        self.unexplained = [each for each in changes if not self._is_explained(each)]
        in_results = unshown(self.differences, self.tasks, changes, built.book.pages)
        self.changes = [*changes, *in_results, *self.in_downloads]

    def _is_explained(self, change: Change) -> bool:
        return any(explains(each, self.tasks[each.steps[0]], change) for each in self.differences)

    def _is_left_out(self, change: Change) -> bool:
        """Return whether a change is in the figure of an analysis that `--only` did not run."""
        ran = {name for id_ in self.uses for name in (id_, self.tasks[id_].name)}
        owners = {key.partition(".")[0] for key in change.keys}
        return change.kind == "figure" and bool(owners) and owners.isdisjoint(ran)

    def _in_copies(
        self, built: BuiltSite, old: Mapping[str, Page], new: Mapping[str, Page]
    ) -> Iterator[Change]:
        """Compare the text repeated outside page bodies: provenance panels, search index, menus."""
        read, said, is_whole = self._site.read, set(), len(new) == len(built.pages)
        yield from copies.search_changes(read, built, new)
        new = {
            p: each
            for p, each in new.items()
            if not (is_catalog(each.name) and built.is_other_version)
        }
        for path, page in new.items():
            was = old.get(path) or published_page(page, b"", read)
            if is_catalog(page.name):
                yield from page_changes(was, page)
            yield from copies.panel_changes(was, page)
            yield from copies.control_changes(was, page)
            yield from copies.translated_download_changes(was, page)
            if was.html and not copies.has_same_theme(was, page):
                theirs = was.reading.generator or "unnamed"
                said.add(f"{theirs} there, {page.reading.generator} here")
        self.notes += [f"Menus and footers were not compared, as the theme is {s}." for s in said]
        yield from copies.theme_changes(old, new)
        yield from copies.description_changes(old, new)
        yield from copies.input_changes(old, self._manifest)
        if is_whole:
            yield from copies.added_page_changes(read, built)
            yield from self._extra_files(built)

    def _extra_files(self, built: BuiltSite) -> Iterator[Change]:
        """Report the site's files that the build did not make. Only those with live values fail."""
        extra = [path for path in self._site.files() if not (built.folder / path).exists()]
        for path in (each for each in extra if each.endswith(".html")):
            if b"data-ash=" in (self._site.read(path) or b""):
                yield Change("page", [[Part("the whole page", "")]], "", path, path, path)
        if extra:
            self.notes.append(f"The site has files that this build does not make: {listed(extra)}.")


def _not_run(task: PublishedTask, reason: str) -> dict[str, TaskOutcome]:
    return {run.task.id: TaskOutcome(run.task, missing=reason) for run in task.members}
