"""Runs `mkdocs serve`: rebuilds edited pages first, and updates the rest while idle."""

import os
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files as package_files
from typing import Any
from urllib.parse import unquote

from ashcore.build.build import Build
from ashcore.build.edits import NeedsFullBuild, Stamps, has_unwatched_change, stamps_of
from ashcore.engine.frozen.computing import FrozenFirst
from ashcore.engine.schedule.preview.background import Background
from ashcore.hosts.mkdocs.edition import Edition
from ashcore.hosts.mkdocs.internals import LiveServer
from ashcore.hosts.mkdocs.patching import Patcher
from ashcore.hosts.mkdocs.site import log, say
from ashcore.pages.formats import PAGE_SUFFIXES

_OWN_FILES = ("results/", "assets/ashcore/explore/", "assets/ashcore/plotly")
_REPEATS_FOR_LOST_FILES = 3
_POLL_SECONDS = 0.1
_BROWSER_SECONDS = 0.25  # After an edit, idle work waits this long for the browser's reload.


class Preview:
    """Holds the state of `mkdocs serve`. The list `editions` is shared with the plugin."""

    def __init__(self, editions: list[Edition]) -> None:
        self._background = Background(say, self._ask_for_rebuild)
        self.compute = FrozenFirst(self._background, say)
        self.build: Build | None = None
        self.patcher: Patcher | None = None
        self._editions = editions
        self._server: LiveServer | None = None
        self._lock = threading.RLock()
        self._closed = threading.Event()
        self._watched: list[str] = []
        self._stamps: Stamps = {}
        self._busy_until = 0.0

    def watch_from_now(self, paths: Iterable[str]) -> None:
        """Start watching these paths, as MkDocs misses files saved during its first build."""
        new = [path for path in map(os.path.abspath, paths) if path not in self._watched]
        self._watched += new
        self._stamps = stamps_of(new) | self._stamps

    def attach(self, server: Any) -> None:
        script = (package_files("ashcore.pages.html") / "assets/preview.js").read_bytes()
        live = self._server = LiveServer(server)
        live.take_over(lambda *_: self._rebuild(live), self._bring_up_to_date, script)
        threading.Thread(target=self._work_when_idle, args=[live], daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        with self._lock:
            self.patcher = None
            self._background.close()

    def _ask_for_rebuild(self) -> None:
        if self._server:
            self._server.ask_for_rebuild()

    def _rebuild(self, server: LiveServer) -> None:
        self._busy_until = float("inf")
        try:
            with self._lock:
                before, self._stamps = self._stamps, stamps_of(self._watched)
                changed = [p for p in before | self._stamps if before.get(p) != self._stamps.get(p)]
                is_by_author = bool(set(changed) - self._written_by_tasks())
                if is_by_author:
                    self.compute.retry_failed()
                if not self._patch(changed, before.keys() == self._stamps.keys(), is_by_author):
                    edited = (*PAGE_SUFFIXES, ".yml", ".yaml")
                    if is_by_author and any(path.endswith(edited) for path in changed):
                        self._background.recheck_at_next_update(everything=True)
                    self.patcher = None
                    self._build_all(server)
        finally:
            self._busy_until = time.monotonic() + _BROWSER_SECONDS

    def _build_all(self, server: LiveServer) -> None:
        # A running cell may delete a file under docs/ after MkDocs has listed it.
        for _ in range(_REPEATS_FOR_LOST_FILES):
            with suppress(FileNotFoundError):
                return server.build_all()
        return server.build_all()

    def _patch(self, changed: list[str], has_same_files: bool, is_by_author: bool) -> bool:
        if not (self.patcher and has_same_files):
            return False
        started = time.monotonic()
        pages = [path for path in changed if path.endswith(PAGE_SUFFIXES)]
        if is_by_author and pages:
            self._background.recheck_at_next_update(everything=False)
        try:
            with self._patching() as patcher:
                edited = patcher.convert(changed, self._has_news())
                for path in [p for p, name in patcher.unwritten.items() if name in edited]:
                    patcher.write_page(path)
        except NeedsFullBuild:
            return False
        if edited:
            say(f"redid {', '.join(edited)} in {time.monotonic() - started:.2f} s")
        return self.patcher is not None

    @contextmanager
    def _patching(self) -> Iterator[Patcher]:
        assert self.patcher
        self._editions.append(self.patcher.edition)
        try:
            yield self.patcher
        except NeedsFullBuild:
            raise
        except Exception as error:  # Fall back to a full build, which will report the error.
            log.debug("ashcore: could not redo single pages: %r", error)
            self.patcher = None
            self._ask_for_rebuild()
            raise NeedsFullBuild from error
        finally:
            self._editions.clear()

    def _bring_up_to_date(self, path: str) -> None:
        """Write the file that the browser is asking for, if an edit has left it out of date."""
        pages = self.build.live_pages if self.build and path.endswith(".html") else []
        url = path.removesuffix("index.html")
        for page in (each for each in pages if unquote(each.source.url) in (url, path)):
            self._background.being_read = set(page.uses)
        if not (self.patcher and self.patcher.has_outdated_indexes):
            return
        with self._lock, suppress(NeedsFullBuild):
            if self.patcher and path in self.patcher.unwritten:
                with self._patching() as patcher:
                    patcher.write_page(path)
            elif self.patcher and path.startswith(_OWN_FILES):
                with self._patching() as patcher:
                    patcher.write_own_files()

    def _work_when_idle(self, server: LiveServer) -> None:
        while not self._closed.wait(_POLL_SECONDS):
            started = time.monotonic()
            if started < self._busy_until or not server.is_running():
                continue
            with self._lock:
                if len(watched := server.watched_paths()) != len(self._watched):
                    self.watch_from_now(watched)
                    self._watched = watched
                if self._has_news() or stamps_of(self._watched) != self._stamps:
                    self._ask_for_rebuild()
            pause = time.monotonic() - started
            while self._catch_up_a_little(server):
                pass
            # Sleep four times as long as the check took, to spare the CPU.
            self._closed.wait(4 * pause)

    def _catch_up_a_little(self, server: LiveServer) -> bool:
        time.sleep(0.001)  # The pause lets a browser's request take the lock.
        with self._lock, suppress(NeedsFullBuild):
            is_free = time.monotonic() >= self._busy_until and not server.wants_rebuild()
            if is_free and self.patcher and self.patcher.has_outdated_indexes:
                with self._patching() as patcher:
                    if patcher.unwritten:
                        patcher.write_page(next(iter(patcher.unwritten)))
                    else:
                        patcher.write_indexes()
                return True
        return False

    def _has_news(self) -> bool:
        has_change = bool(self.build and has_unwatched_change(self.build))
        return has_change or self._background.has_news() or self.compute.has_news()

    def _written_by_tasks(self) -> set[str]:
        build = self.build
        return {str(build.root / name) for name in build.files_written} if build else set()
