"""Turns the events in a worker's journal into the inputs that the task's result depends on."""

import os
import secrets
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePath
from typing import Any

from ashcore.engine.cache.comments import outline
from ashcore.engine.cache.fingerprints import (
    ONLY_MATCHING,
    Fingerprints,
    listing_digest,
    matching_files,
)
from ashcore.engine.cache.kept_files import FileUses, WrittenFile
from ashcore.engine.cache.places import SITE, is_in_book, is_machine_file
from ashcore.engine.outcome import ASKED_BY_AUTHOR, REPLACED, Input, own_file
from ashcore.engine.tasks.task import Task
from ashcore.engine.tracing import unseen
from ashcore.engine.tracing.kernel import merged
from ashcore.engine.worker import disk
from ashcore.engine.worker.harmless import SESSION_VARIABLES
from ashcore.engine.worker.journal import JOB_VARIABLE, Event
from ashcore.programs import RESOLVED_PROGRAMS

# Python or the C library reads these variables without being traced, so they are always inputs.
_ALWAYS_READ = ("PYTHONPATH", "PYTHONOPTIMIZE", "PYTHONWARNINGS", "TZ")
_CHANGED_WHILE_READ = "changed while it was read"  # This digest never matches a real fingerprint.
# This maps each kind of journal event that reads a file's content to the kind of input recorded.
_CONTENT_KINDS = {kind: kind for kind in ("file", "source", "log", "system")}
_CONTENT_KINDS |= {"stat": "file", "hint": "file"}
_UNSEEN_KINDS = ("untraced", "unrepeatable")
_FORK_SERVER_TASK = Task("", "", "", inputs=[], max_age=0)


@dataclass
class Trace:
    inputs: list[Input] = field(default_factory=list)
    wrote: list[Input] = field(default_factory=list)
    scratch: dict[str, bool] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    complete: bool = True
    unseen: list[Event] = field(default_factory=list)
    reads_clock_or_network: bool = False
    files: FileUses = field(default_factory=FileUses)


def declared_inputs(analysis: Task, before: Fingerprints) -> list[Input]:
    """Return the inputs that are known before the task runs, such as Python's version."""
    inputs = [*own_file(analysis), before.take("python", ""), before.take("ashcore", "engine")]
    if analysis.script:  # A script's output files are parsed by `ashcore.files` and `.results`.
        inputs += [before.take("ashcore", "files"), before.take("ashcore", "results")]
    return inputs + [before.take("program", name) for name in analysis.needs]


def declared_events(analysis: Task, root: str) -> list[Event]:
    """Return a read event for each pattern in the task's `inputs`, and for each matching file."""
    events: list[Event] = []
    for pattern in analysis.inputs or ():
        names = matching_files(root, pattern)
        events.append(["pattern", pattern, names])
        for name in names:
            path = os.path.normpath(os.path.join(root, name))
            events.append(["file", path, not os.path.isabs(name), disk.observe_file(path)])
    return events


def read_trace(
    task: Task | None, events: list[Event], after: Fingerprints, inherited: Sequence[Trace] = ()
) -> Trace:
    """Return the inputs, written files and notices that a worker's journal `events` imply.

    `inherited` holds what the worker's fork servers read. For a fork server itself, `task` is None.
    """
    has_kernel = any(event[0] == "kernel" for event in events)
    events = merged(events, after.places)
    events += [event for earlier in inherited for event in earlier.unseen]
    if task:
        read = dict.fromkeys(event[1] for event in events if event[0] in ("file", "source"))
        own = [path for path in read if after.places.is_authors(path)]
        events += [*unseen.found_in_code(task, own, events, has_kernel)]
    trace = _TraceBuilder(task or _FORK_SERVER_TASK, events, after).trace
    inputs = set(trace.inputs).union(*(earlier.inputs for earlier in inherited))
    if task:
        packages = unseen.native_packages(each.name for each in inputs)
        trace.unseen += [] if has_kernel else unseen.unfollowed(packages)
        if prefixes := unseen.variable_prefixes(packages):
            inputs.add(after.take("environment", " ".join(prefixes), (secrets.token_hex(16),)))
        notices = unseen.unseen_notices(task, trace.unseen)
        trace.notices[:0], trace.complete = notices, trace.complete and not notices
        trace.reads_clock_or_network |= any(each[0] == "unrepeatable" for each in trace.unseen)
    trace.inputs = sorted(inputs)
    return trace


class _TraceBuilder:
    def __init__(self, analysis: Task, events: list[Event], after: Fingerprints) -> None:
        self.trace = Trace(unseen=[event for event in events if event[0] in _UNSEEN_KINDS])
        self._analysis = analysis
        self._after = after
        self._places = after.places
        self._real_folder = cache(os.path.realpath)
        self._declared = {self._places.path(name) for name in analysis.outputs.values()}
        self._written = {e[1] for e in events if e[0] in ("wrote", "made")} | self._declared
        made_folders = {e[1] for e in events if e[0] == "made_folder"}
        self._removed_folders = {folder for folder in made_folders if not os.path.exists(folder)}
        self._own = self._written | made_folders
        # This maps each folder to the names that the task wrote in it.
        self._own_names: dict[str, set[str]] = defaultdict(set)
        for folder, name in map(os.path.split, self._own):
            self._own_names[folder].add(name)
        self._salt = (secrets.token_hex(16),)
        # This maps each file that the task created to the number of inputs read before that.
        self._made: dict[str, int] = {}
        self._first_cells: dict[str, int] = {}
        own_variables = {event[1] for event in events if event[0] == "own_variable"}
        read = (
            e[1] for e in events if e[0] == "variable" and not SESSION_VARIABLES.fullmatch(e[1])
        )
        for name in {*_ALWAYS_READ, *read, *own_variables} - {RESOLVED_PROGRAMS, JOB_VARIABLE}:
            detail = (*self._salt, ASKED_BY_AUTHOR) if name in own_variables else self._salt
            self.trace.inputs.append(after.take("variable", name, detail))
        self._add_reads(events)
        self._add_packages()
        self._add_outputs(events)
        self._note_reading_the_site()

    def _add_reads(self, events: list[Event]) -> None:
        inputs, in_order, cell = self.trace.inputs, self.trace.files.read, 0
        for kind, *details in events:
            known = len(inputs)
            if kind == "made":
                self._made.setdefault(details[0], len(in_order))
                self._first_cells.setdefault(details[0], cell)
            elif kind == "cell":
                cell = details[0]
            # A file that the task created is no input, even if a child process reads it.
            elif kind in _CONTENT_KINDS and details[0] in self._made:
                continue
            elif kind in (*_CONTENT_KINDS, "exists", "folder", "listed", "link", "time"):
                self._add_read(kind, *details)
            elif kind == "command":
                inputs.append(self._after.take(kind, *details))
            elif kind == "import":
                self._add_import(*details)
            elif kind == "pattern":
                self._add_pattern(*details)
            elif kind == "environment":
                inputs.append(self._after.take(kind, "", self._salt))
            elif kind == "own_variable":
                in_order.append(self._after.take("variable", details[0], self._salt))
            elif kind == "day":
                self.trace.reads_clock_or_network = True
                if self._analysis.max_age is None:
                    inputs.append(Input("period", "date", disk.ABSENT, tuple(details)))
            if kind not in ("environment", "stat", "hint"):
                in_order += inputs[known : known + 1]

    def _add_outputs(self, events: list[Event]) -> None:
        """Record the files that the task wrote, and add some of them to its inputs.

        A written file is also an input if it is under docs/, where the site may use it, or if the
        task first looked for it and found none. A later change to the file then reruns the task.
        """
        uses, read = self.trace.files, {e[1] for e in events if e[0] in ("read_back", "file")}
        sought = {e[1] for e in events if e[0] in ("exists", "file") and not (e[3] and e[3][0])}
        stacks = {event[1]: event[2] for event in events if event[0] == "stack"}
        uses.looked_for = {event[1] for event in events if event[0] == "looked_for"}
        uses.has_downloaded = ["unrepeatable", "uses the network"] in events
        docs = self._places.path(self._after.settings.docs_folder)
        for path in sorted(self._written):
            name = self._places.name(path)
            is_replaced = path in self._made or path in self._declared
            if not is_machine_file(name):
                self.trace.scratch[path] = path in read
            if not os.path.isfile(path) or name.startswith(SITE):
                continue
            left = self._after.take("file", name)
            names = {name, self._places.name(path, relative=True), *self._real_name(path)}
            detail = (REPLACED,) if is_replaced else ()
            self.trace.wrote += [Input("file", each, left.digest, detail) for each in sorted(names)]
            may_be_included = is_in_book(name) and name.endswith((".md", ".html", ".txt", ".tex"))
            if is_replaced and (may_be_included or disk.is_within(path, docs)):
                self.trace.inputs.append(left._replace(kind="output"))
            elif path in sought and path not in self._declared:
                self.trace.inputs.append(left._replace(kind="kept", detail=(left.digest,)))
            # A file in `outputs` is moved away before the run, so its old content is not an input.
            if path in self._declared:
                uses.opened.pop(path, None)
            reads_before = self._made.get(path, len(uses.read))
            cell, stack = self._first_cells.get(path), stacks.get(path, [])
            uses.written[path] = WrittenFile(left.digest, is_replaced, reads_before, cell, stack)

    def _note_reading_the_site(self) -> None:
        site = f"{self._after.settings.site_folder}/"
        if any(each.name.startswith(site) and each.digest for each in self.trace.inputs):
            notice = f"it looks inside {site}, so its result may depend on the previous build"
            self.trace.notices.append(notice)

    def _add_read(self, kind: str, path: str, relative: bool, seen: Any, pattern: str = "") -> None:
        if self._is_in_removed_folder(path):
            return
        detail: tuple[str, ...] = ()
        digest: str | None = seen
        if kind in _CONTENT_KINDS:
            digest = self._content_digest(kind, path, *seen)
            if kind in ("file", "system") and seen[0]:
                self.trace.files.opened[path] = digest
            kind = _CONTENT_KINDS[kind]
            if kind == "source" and is_in_book(self._places.name(path)):
                detail = self._outline(path, digest)
        elif kind in ("folder", "listed"):
            own = self._own_names.get(path, set())
            detail = tuple(sorted(own.intersection(disk.names_in(path) or ()) if own else ()))
            others = seen and [name for name in seen if name not in own]
            if pattern:
                detail += (ONLY_MATCHING + pattern,)
            site = self._places.path(self._after.settings.site_folder)
            # Ignore the site folder when a program lists the folder that contains it.
            if kind == "listed" and os.path.dirname(site) == path:
                detail += (os.path.basename(site),)
            kind, digest = "folder", listing_digest(others, detail)
        elif kind in ("exists", "link", "time") and path in self._own:
            return
        is_on_the_way = (kind, digest) in (("exists", disk.FOLDER), ("link", disk.ABSENT))
        if digest is None or (is_on_the_way and self._places.is_always_there(path)):
            return
        names = self._places.names(path, relative=relative)
        # A path may be recorded both in full and from the book's root, in case the book moves.
        # One name is enough for a system file, or for a folder on the way to a file.
        if kind == "system" or is_on_the_way:
            names = names[:1]
        elif kind in ("file", "source") and digest:
            names += self._real_name(path)
        self.trace.inputs += [Input(kind, name, digest, detail) for name in names]

    def _real_name(self, path: str) -> list[str]:
        """Return a list with the file's real name if `path` goes through a symlink, else []."""
        if not self._places.is_authors(path):
            return []
        folder, name = os.path.split(path)
        real = os.path.join(self._real_folder(folder), name)
        real = os.path.realpath(real) if os.path.islink(real) else real
        return [] if real == path else [self._places.name(real, relative=True)]

    def _outline(self, path: str, digest: str | None) -> tuple[str, ...]:
        """Return the module's digest without comments, or () if it was edited after being read."""
        found = outline(path) if path.endswith(".py") else ()
        return found if disk.digest_of(path, as_source=True) == digest else ()

    def _add_import(self, path: str, found: str) -> None:
        folder, module = os.path.split(path)
        if path not in self._own and not self._is_in_removed_folder(folder):
            for name in self._places.names(folder, relative=False):
                self.trace.inputs.append(Input("import", f"{name}/{module}", found))

    def _is_in_removed_folder(self, path: str) -> bool:
        """Return whether `path` is in a folder that the task created and then removed."""
        removed = self._removed_folders
        return bool(removed) and not removed.isdisjoint([path, *map(str, PurePath(path).parents)])

    def _content_digest(
        self, kind: str, path: str, stamp: disk.Stamp | None, digest: str | None
    ) -> str | None:
        """Return the digest to record for a file that the task read, or None if it is no input."""
        name = self._places.name(path)
        if path in self._own and (stamp is None or kind in ("stat", "hint", "log")):
            return None  # The task checked a file that it wrote itself, so this is not an input.
        now = self._after.take(_CONTENT_KINDS[kind], name).digest
        # Ignore the ctime of SQLite's log, which changes whenever the log is opened.
        if kind == "log":
            after = disk.stamp_of(path) or []
            same = after[:1] == stamp[:1] if stamp and stamp[disk.SIZE] else not now
        else:
            same = disk.stamp_of(path) == stamp and digest in (None, now)
            if not same and (digest == now or name.startswith(SITE)):
                same = disk.is_same_except_ctime(stamp, disk.stamp_of(path))
        if same:
            return now
        if kind == "hint":  # The file was a program's argument and changed, so count it as written.
            self._written.add(path)
            return None
        if path not in self._written:
            return _CHANGED_WHILE_READ
        self.trace.complete = False
        notice = f"it rewrites {name} after reading it, so it runs on every build"
        self.trace.notices.append(f"{notice}; write to another file")
        return None

    def _add_pattern(self, pattern: str, matched: list[str]) -> None:
        now = matching_files(self._places.root, pattern)
        own = tuple(name for name in now if self._places.path(name) in self._written)
        self.trace.inputs.append(Input("pattern", pattern, listing_digest(matched, own), own))
        if not matched:
            self.trace.notices.append(f"no file matches '{pattern}' in its inputs")

    def _add_packages(self) -> None:
        files = [each for each in self.trace.inputs if each.kind in ("file", "source")]
        installed = (each.name.removeprefix(SITE) for each in files if each.name.startswith(SITE))
        # A search for plugins reads the metadata of packages that the task never uses.
        for package in self._after.packages.owning(n for n in installed if ".dist-info/" not in n):
            self.trace.inputs.append(self._after.take("package", package))
        if any(each.kind == "source" and os.path.isabs(each.name) for each in files):
            self.trace.inputs.append(self._after.take("editable", ""))
