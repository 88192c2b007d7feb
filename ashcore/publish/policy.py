"""Decides what may be published. All code that writes a site, a book or a report asks here.

A site holds only what its published pages show, unless the author writes `publish: all`.
"""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from fnmatch import fnmatch
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

from ashcore.engine import git
from ashcore.engine.cache.leftovers import kept_files_of
from ashcore.engine.cache.places import Places, is_in_book
from ashcore.engine.cache.store import CACHE_FOLDER, Cache
from ashcore.engine.frozen.result import frozen_in
from ashcore.engine.outcome import Result, TaskOutcome, files_touched
from ashcore.engine.settings import Settings
from ashcore.engine.tasks.task import Task
from ashcore.engine.worker.disk import ABSENT, FOLDER
from ashcore.pages.model.marks import LivePage
from ashcore.pages.model.shown import Computed, PublishedTask, ResultPart
from ashcore.publish.excerpts import shown_of, whole_of

_Expressions = dict[tuple[str, str], list[Computed]]
# Web assets are published even if git ignores them, since build tools often generate them.
_OF_WEB_PAGES = (".css", ".js", ".mjs", ".map", ".wasm", ".woff", ".woff2", ".ttf")
# If a book has analyses, files of these types are published only if the site refers to them.
_OF_ANALYSES = re.compile(
    r"\.(csv|tsv|xls[xmb]?|ods|parquet|feather|arrow|orc|jsonl|ndjson|db|sqlite3?|duckdb|pkl|pickle"
    r"|joblib|np[yz]|h5|hdf5|nc|mat|dta|sav|sas7bdat|rds|rdata|(geo)?json|txt|log|zip"
    r"|png|svg|jpe?g|gif|webp|py|r|rmd|qmd|jl|sql|sh|bash|awk|ps1|bat)"
    r"(\.(gz|bz2|xz|zst|zip))?$|(~|#|\.(bak|orig|old|tmp))$",
    re.IGNORECASE,
)
# These environment variables describe the machine, and are not treated as private data.
OF_THE_MACHINE = re.compile(
    r"_|HOME|PATH|PWD|OLDPWD|SHELL|USER|TZ|LANG(UAGE)?|TE?MP(DIR)?|CI|SOURCE_DATE_EPOCH"
    r"|TERM|COLUMNS|LINES|VIRTUAL_ENV|MPLBACKEND|NO_MKDOCS_2_WARNING|(LC_|XDG_|PYTHON)\w+"
    r"|USERPROFILE|USERNAME|HOME(DRIVE|PATH)|(LOCAL)?APPDATA|PROGRAM(DATA|FILES.*|W6432)|WINDIR|OS"
    r"|SYSTEM(ROOT|DRIVE)|COMSPEC|PATHEXT|COMPUTERNAME|NUMBER_OF_PROCESSORS|PROCESSOR_\w+"
)
# Libraries read these settings as they start, and no data come from them.
_OF_LIBRARIES = re.compile(r"SSL_CERT_(FILE|DIR)|\w+_CA_BUNDLE|\w+_(NUM|MAX|MAXIMUM)_THREADS")
# Browsers, crawlers and themes ask for these by name, so no page needs to refer to them.
_WELL_KNOWN = re.compile(
    r"(robots|humans|security|(app-)?ads|llms.*)\.txt|(manifest|versions)\.json|CNAME|_headers"
    r"|_redirects|(favicon|apple-touch-icon|android-chrome|mstile).*"
)


class PublishingPolicy:
    def __init__(self, root: Path, settings: Settings) -> None:
        self.root = root
        self._settings = settings
        self._places = Places(root)
        self._is_public: dict[str, bool] = {}

    def is_whole(self, task: Task | None = None) -> bool:
        """Return whether the author has set `publish: all`, for this task or else for the book."""
        return ((task and task.publish) or self._settings.publish) == "all"

    def published(
        self, outcomes: Mapping[str, TaskOutcome], pages: Iterable[LivePage]
    ) -> dict[str, PublishedTask]:
        """Return what the site may publish of each task, by the task's id.

        The combinations of a matrix that no page shows share one entry, under the matrix's name.
        """
        parts: dict[str, list[ResultPart]] = defaultdict(list)
        expressions: dict[str, _Expressions] = defaultdict(dict)
        by_name: dict[str, list[TaskOutcome]] = defaultdict(list)
        for outcome in outcomes.values():
            by_name[outcome.task.name].append(outcome)
        in_part = {name for name, each in by_name.items() if not self.is_whole(each[0].task)}
        pages = [*{page.name: page for page in pages}.values()]
        for page in pages:
            for part in page.shows.parts:
                parts[part.key[0]].append(part)
            for each in page.shows.computed:
                owners = (key.partition(".")[0] for key in each.keys)
                if name := next((owner for owner in owners if owner in in_part), None):
                    expressions[name].setdefault((page.name, each.expression), []).append(each)
        used = {name for page in pages for name in page.uses}
        for first in (by_name[name][0] for name in used & in_part):
            # A page shows the warnings of each analysis that it uses, so they are public.
            if first.result and first.result.warnings:
                parts[first.task.id].append(ResultPart("warnings", (first.task.id,)))
        keys_read = {key for page in pages for key in page.keys_read}
        named = {i for i, o in outcomes.items() if i in parts or o.task.name not in in_part}

        def entry(task: Task, runs: list[TaskOutcome], extent: Any, make: Any) -> PublishedTask:
            inputs, private = self.inputs_of(runs) if extent != "nothing" else ({}, 0)
            uses = (each for run in runs for each in run.uses)
            names = (each if each in named else _name_of(each, outcomes) for each in uses)
            notices = runs[0].notices if extent == "all" else []
            own = expressions.get(task.id, {})
            used_ids = sorted(set(names) - {task.id})
            return PublishedTask(task, runs, extent, make, inputs, private, used_ids, own, notices)

        entries = []
        for name, runs in by_name.items():
            extent: Literal["shown", "nothing"] = "shown" if name in used else "nothing"
            if name in in_part and runs[0].task.params:
                stand_in = partial(_empty_result, runs)
                entries.append(entry(replace(runs[0].task, params={}), runs, extent, stand_in))
            for run in runs:
                if name not in in_part:
                    entries.append(entry(run.task, [run], "all", partial(whole_of, run, keys_read)))
                elif run.task.id in parts or not run.task.params:
                    excerpt = partial(shown_of, run, parts.get(run.task.id, []))
                    entries.append(entry(run.task, [run], extent, excerpt))
        return {each.task.id: each for each in entries}

    def inputs_of(self, runs: list[TaskOutcome]) -> tuple[dict[str, dict[str, str]], int]:
        """Return the runs' inputs whose names may be published, and the number of private files."""
        by_kind: dict[str, dict[str, str]] = defaultdict(dict)
        for each in (each for run in runs for each in run.inputs):
            if not each.name.startswith("<"):
                by_kind[each.kind][each.name] = each.digest
        read = by_kind["file"] | by_kind["source"]
        read = {name: digest for name, digest in read.items() if digest not in (ABSENT, FOLDER)}
        moved_with_book = {digest for name, digest in read.items() if os.path.isabs(name)}
        frozen = frozen_in(runs[0])
        files, private = {}, set(frozen.unseen_inputs if frozen else ())
        for name, digest in read.items():
            if not (is_in_book(name) or self._places.is_authors(self._places.path(name))):
                continue
            if not self.is_whole(runs[0].task):
                if self.is_public(name):
                    files[name] = digest
                elif not self.is_public(self._places.name(self._places.path(name), relative=True)):
                    private.add(os.path.realpath(self._places.path(name)))
            elif os.path.isabs(name):
                files[f"<outside>/{os.path.basename(name)}"] = digest
            elif not (name.startswith("../") and digest in moved_with_book):
                files[name] = digest
        versions = {name: d.partition(" ")[2] or d for name, d in by_kind["program"].items()}
        programs = {os.path.basename(name): version for name, version in versions.items()}
        named = {"files": dict(sorted(files.items())), "packages": by_kind["package"]}
        return named | {"programs": programs}, len(private)

    def rests_on_private_data(self, run: TaskOutcome) -> bool:
        """Return whether a run read an untracked file, the network or an environment variable."""
        if frozen_in(run):  # What it holds is in the repository.
            return False
        if self.inputs_of([run])[1] or not run.traced or run.computed_at:
            return True
        own = {k: v for k, v in os.environ.items() if v and not OF_THE_MACHINE.fullmatch(k)}
        asked = (each.name for each in run.inputs if each.kind == "variable")
        if any(name in own and not _OF_LIBRARIES.fullmatch(name) for name in asked):
            return True
        # Many libraries read the whole environment. Count that as private data only if a variable's
        # name or value appears in the cells or the result.
        has_all = any(each.kind == "environment" for each in run.inputs)
        text = f"{run.task.cells} {run.result.to_json()}" if run.result and has_all else ""
        has_name = any(re.search(rf"\b{re.escape(name)}\b", text) for name in own)
        values = (rf"(?<!\d){re.escape(value)}(?!\d)" for value in own.values() if len(value) > 5)
        return has_name or any(re.search(value, text) for value in values)

    def is_public(self, name: str) -> bool:
        """Return whether a file's name and digest may be published: git must track the file.

        In a book without git, the file must be inside the book and not in a hidden folder.
        """
        if name not in self._is_public:
            path = self._places.path(name)
            paths = {path, os.path.realpath(path)}
            if self._tracked is None:
                names = [self._places.name(each) for each in paths]
                is_public = all(is_in_book(n) and "/." not in f"/{n}" for n in names)
            else:
                is_public = paths <= self._tracked
            self._is_public[name] = is_public and not os.path.isabs(name)
        return self._is_public[name]

    @cached_property
    def _tracked(self) -> set[str] | None:
        return git.tracked_files(self.root)

    def files_to_hold_back(
        self,
        files: Mapping[str, str],
        outcomes: Collection[TaskOutcome],
        draft_texts: Iterable[str],
    ) -> list[str]:
        """Return the files under docs/ that are published only if something refers to them.

        They are the files that a task read, imported or wrote, in this build or an earlier one; the
        files that a cell, an analysis file or a draft names; files that are not in git; files whose
        suffix marks them as data or code; notebooks that are no page; and, with a `dialect`, all.
        `files` gives each one's path on disk by its path under docs/.
        """
        names = files_touched(outcomes, self._settings.docs_folder)
        names |= Cache(self.root / CACHE_FOLDER).recall("touched").keys()
        if any(os.path.realpath(path) != path for path in files.values()):
            names |= files_touched(outcomes, "")  # A symlink's target may be outside docs/.
        touched = {os.path.realpath(self._places.path(name)) for name in names}
        data = [path for path in files.values() if not path.lower().endswith(_OF_WEB_PAGES)]
        docs = self.root / self._settings.docs_folder
        has_code = bool(outcomes or (draft_texts := list(draft_texts)))
        unwanted = git.files_outside_git(docs, has_code).intersection(data) if data else set()
        # Quarto and Jupyter Book publish only what a page refers to, so a project has much else.
        unwanted |= {*data} if self._settings.dialect else set()
        tasks = (each.task for each in outcomes)
        texts = {*draft_texts, *(f"{t.arguments} {t.args} {t.inputs} {t.cells}" for t in tasks)}
        code = "\n".join(texts).replace("%20", " ")
        modules = set(re.findall(r"(?:import|from)\s+(\w+)", code))

        def is_private(name: str, path: str) -> bool:
            folder, file = posixpath.split(name)
            return (
                re.sub(r"-(?:wal|shm|journal)$", "", os.path.realpath(path)) in touched
                or posixpath.basename(folder) == "__pycache__"
                or (path in unwanted and not _WELL_KNOWN.fullmatch(file))
                # A notebook or a Quarto file may hold stored outputs and hidden cells.
                or file.lower().endswith((".ipynb", ".qmd"))
                or bool(has_code and _OF_ANALYSES.search(file) and not _WELL_KNOWN.fullmatch(file))
                or (file in code and re.search(rf"(?<![\w-]){re.escape(file)}\b", code) is not None)
                or (file.endswith(".py") and file.removesuffix(".py") in modules)
            )

        private = (name for name, path in files.items() if is_private(name, path))
        return [name for name in private if not self._is_asked_for(name)]

    def pages_to_hold_back(
        self, unlisted: Mapping[str, str], outcomes: Iterable[TaskOutcome]
    ) -> set[str]:
        """Return the pages that are published only if another page links to them.

        They are the ones that code wrote, or that git ignores. `unlisted`
        gives the path on disk of each page that the config does not name, by its path under docs/.
        """
        written = {self._places.path(each.name) for run in outcomes for each in run.wrote}
        if kept := kept_files_of(self._places):
            written |= {path for path in unlisted.values() if kept.is_as_written(path)}
        if unlisted:
            written |= git.files_outside_git(self.root / self._settings.docs_folder, False)
        private = (n for n, p in unlisted.items() if p in written or os.path.realpath(p) in written)
        return {name for name in private if not self._is_asked_for(name)}

    def not_asked_for(self, files: Mapping[str, str]) -> dict[str, str]:
        """Return `files` without the paths that the setting `publish_files` lists."""
        docs = f"{self._settings.docs_folder}/"
        return {n: v for n, v in files.items() if not self._is_asked_for(n.removeprefix(docs))}

    def _is_asked_for(self, name: str) -> bool:
        """Return whether a pattern in `publish_files` matches this file or one of its folders."""
        names = name, f"{self._settings.docs_folder}/{name}"
        given = [p.replace("\\", "/").removeprefix("./") for p in self._settings.publish_files]
        patterns = [*given, *(each.replace("**/", "") for each in given)]
        patterns += [f"{each.rstrip('/')}/*" for each in given]
        return any(fnmatch(each, pattern) for each in names for pattern in patterns)


def _name_of(id_: str, outcomes: Mapping[str, TaskOutcome]) -> str:
    return outcomes[id_].task.name if id_ in outcomes else re.sub(r"-[0-9a-f]{12}$", "", id_)


def _empty_result(runs: list[TaskOutcome]) -> Result | None:
    return Result({}) if all(each.result for each in runs) else None
