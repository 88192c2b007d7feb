"""`mkdocs serve`: decides what each change needs, and does the rest when there is time."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files as package_files
from typing import Any

from ashcore.build.build import Build, log, say
from ashcore.engine.cache.store import CACHE_FOLDER
from ashcore.engine.schedule.background import Background
from ashcore.engine.worker.disk import digest_of, stamp_of
from ashcore.hosts.mkdocs.edition import Edition
from ashcore.hosts.mkdocs.patching import NeedsFullBuild, Patcher

_POLL_SECONDS = 0.1
_BROWSER_SECONDS = 0.25  # for the browser to fetch the edited page before anything else is done
_SKIPPED_FOLDERS = (CACHE_FOLDER, "__pycache__", ".git")

Stamps = dict[str, list[int] | None]


class Preview:
    """`editions` is the plugin's list of those being built, which its event handlers work on."""

    def __init__(self, editions: list[Edition]) -> None:
        self.compute = Background(say, self._ask_for_rebuild)
        self.build: Build | None = None
        self.patcher: Patcher | None = None
        self._editions = editions
        self._server: Any = None
        self._lock = threading.RLock()
        self._closed = threading.Event()
        self._watched: list[str] = []
        self._stamps: Stamps = {}
        self._busy_until = 0.0

    def watch_from_now(self, paths: Iterable[str]) -> None:
        """MkDocs itself misses what is saved during the first build."""
        new = [path for path in map(os.path.abspath, paths) if path not in self._watched]
        self._watched += new
        self._stamps = _stamps(new) | self._stamps

    def attach(self, server: Any) -> None:
        """The server has no interface for any of this, so its own methods are wrapped."""
        build_all, serve, add_script = server.builder, server.get_app(), server._inject_js_into_html
        script = (package_files("ashcore.pages.html") / "assets/preview.js").read_bytes()

        def respond(environ: dict[str, str], start_response: Any) -> Any:
            self._bring_up_to_date(environ["PATH_INFO"].encode("latin-1").decode(errors="ignore"))
            return serve(environ, start_response)

        def with_script(html: bytes, epoch: int) -> bytes:
            head, end, tail = add_script(html, epoch).rpartition(b"</body>")
            return b"%b<script>%b</script>%b%b" % (head, script, end, tail) if end else bytes(tail)

        self._server = server
        self._build_all: Callable[[], None] = build_all
        server.builder, server._inject_js_into_html = self._rebuild, with_script
        server.set_app(respond)
        threading.Thread(target=self._work_when_idle, daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        with self._lock:
            self.patcher = None
            self.compute.close()

    def _ask_for_rebuild(self) -> None:
        if self._server and not self._server._want_rebuild:
            with self._server._rebuild_cond:
                self._server._want_rebuild = True
                self._server._rebuild_cond.notify_all()

    def _rebuild(self, *_: object) -> None:
        self._busy_until = float("inf")
        try:
            with self._lock:
                before, self._stamps = self._stamps, _stamps(self._watched)
                changed = [p for p in before | self._stamps if before.get(p) != self._stamps.get(p)]
                is_by_author = bool(set(changed) - self._written_by_tasks())
                if not self._patch(changed, before.keys() == self._stamps.keys(), is_by_author):
                    if (
                        any(path.endswith((".md", ".ipynb", ".yml", ".yaml")) for path in changed)
                        and is_by_author
                    ):
                        self.compute.doubt(everything=True)
                    self.patcher = None
                    self._build_all()
        finally:
            self._busy_until = time.monotonic() + _BROWSER_SECONDS

    def _patch(self, changed: list[str], has_same_files: bool, is_by_author: bool) -> bool:
        if not (self.patcher and has_same_files):
            return False
        started = time.monotonic()
        pages = [path for path in changed if path.endswith((".md", ".ipynb"))]
        if is_by_author and pages:
            self.compute.doubt(everything=False)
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
        except Exception as error:  # a full build reports it in MkDocs' own way
            log.debug("ashcore: could not redo single pages: %r", error)
            self.patcher = None
            self._ask_for_rebuild()
            raise NeedsFullBuild from error
        finally:
            self._editions.clear()

    def _bring_up_to_date(self, url: str) -> None:
        """What is asked for is written first."""
        path = url.removeprefix(self._server.mount_path) + "index.html" * url.endswith("/")
        if url.startswith("/livereload/") or not (self.patcher and self.patcher.has_loose_ends):
            return
        with self._lock, suppress(NeedsFullBuild):
            if self.patcher and path in self.patcher.unwritten:
                with self._patching() as patcher:
                    patcher.write_page(path)
            elif self.patcher and path.startswith(
                ("results/", "assets/ashcore/explore/", "assets/ashcore/plotly")
            ):
                with self._patching() as patcher:
                    patcher.write_own_files()

    def _work_when_idle(self) -> None:
        while not self._closed.wait(_POLL_SECONDS):
            started = time.monotonic()
            if started < self._busy_until or not self._server.serve_thread.is_alive():
                continue
            with self._lock:
                if len(self._server._watched_paths) != len(self._watched):
                    self.watch_from_now(self._server._watched_paths)
                    self._watched = [*self._server._watched_paths]
                if self._has_news() or _stamps(self._watched) != self._stamps:
                    self._ask_for_rebuild()
            pause = time.monotonic() - started
            while self._catch_up_a_little():
                pass
            self._closed.wait(4 * pause)  # so that an idle server stays idle, in any size of book

    def _catch_up_a_little(self) -> bool:
        time.sleep(0.001)  # lets a request take the lock
        with self._lock, suppress(NeedsFullBuild):
            is_free = time.monotonic() >= self._busy_until and not self._server._want_rebuild
            if is_free and self.patcher and self.patcher.has_loose_ends:
                with self._patching() as patcher:
                    if patcher.unwritten:
                        patcher.write_page(next(iter(patcher.unwritten)))
                    else:
                        patcher.tie_loose_ends()
                return True
        return False

    def _has_news(self) -> bool:
        shown = self.build.code_shown() if self.build else []
        has_code_changed = any(
            digest_of(each.name, as_source=True) != each.digest for each in shown
        )
        has_leftover_changed = bool(self.build and self.build.has_leftover_changed())
        return has_code_changed or has_leftover_changed or self.compute.has_news()

    def _written_by_tasks(self) -> set[str]:
        outcomes = self.build.outcomes.values() if self.build else ()
        return {
            str(self.build.root / each.name) for o in outcomes for each in o.wrote if self.build
        }


def _stamps(paths: Iterable[str]) -> Stamps:
    found: Stamps = {}
    for path in paths:
        found[path] = stamp_of(path)
        for folder, subfolders, names in os.walk(path, followlinks=True):
            subfolders[:] = [name for name in subfolders if name not in _SKIPPED_FOLDERS]
            files = (os.path.join(folder, name) for name in names if not name.startswith("."))
            found |= {file: stamp_of(file) for file in files if not file.endswith("~")}
    return found
