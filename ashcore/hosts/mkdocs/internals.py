"""Every use of a private part of MkDocs.

Each has a test of its own, so that a release of MkDocs which changes these parts is noticed.
"""

import logging
import os
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any, TypeVar

from jinja2 import Environment, FileSystemLoader
from mkdocs.commands import build
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.theme import Theme

BUILD_LOGS = ("mkdocs.commands.build", "properdocs.commands.build")
_SEARCH_PLUGINS = ("material.plugins.search.", "mkdocs.contrib.search")

_File = TypeVar("_File", bound=File)


def convert_page(page: Page, config: MkDocsConfig, files: Files) -> None:
    """Read a page again and convert its Markdown, with all the plugins' events."""
    build._populate_page(page, config, files)


def write_page(
    page: Page, config: MkDocsConfig, pages: Sequence[File], nav: Navigation, env: Environment
) -> None:
    is_draft = page.file.inclusion is InclusionLevel.DRAFT
    build._build_page(page, config, pages, nav, env, excluded=is_draft)


def write_theme_pages(
    config: MkDocsConfig, files: Files, nav: Navigation, env: Environment
) -> None:
    for template in config.theme.static_templates:
        build._build_theme_template(template, env, files, config, nav)


def change_title(page: Page, change: Callable[[str | None], str | None]) -> None:
    """Change the title that MkDocs took from the page's first heading, which may be None."""
    page._title_from_render = change(page._title_from_render)


def set_title(page: Page, title: str | None) -> str | None:
    """Give a page a title as the navigation does, or take it away. Return the one that it had."""
    was: str | None = vars(page).pop("title", None)
    vars(page).update({} if title is None else {"title": title})
    return was


def change_class(file: File, subclass: type[_File]) -> _File:
    """Change `file`'s class to `subclass` in place, keeping attributes that plugins have set."""
    file.__class__ = subclass
    assert isinstance(file, subclass)
    return file


def has_counted_warnings() -> bool:
    """Return whether a strict build has seen a warning, and so will stop after its last event."""
    logs = (logging.getLogger(name.partition(".")[0]) for name in BUILD_LOGS)
    return any(getattr(handler, "counts", None) for each in logs for handler in each.handlers)


def is_search(plugin: object) -> bool:
    return type(plugin).__module__.startswith(_SEARCH_PLUGINS)


def search_entries(search: Any) -> list[dict[str, Any]]:
    """Return the list that MkDocs' or Material's search plugin writes its index from."""
    fields = getattr(getattr(search, "search_index", None), "__dict__", {})  # It may be turned off.
    entries: list[dict[str, Any]] = fields.get("entries", fields.get("_entries", []))
    return entries


def cut_search_text(page: Page, config: MkDocsConfig, end: str) -> None:
    """End the text of the search entries that were just made for a page where `end` starts."""
    for entries in map(search_entries, filter(is_search, config.plugins.values())):
        own = takewhile(lambda each: each["location"].partition("#")[0] == page.url, entries[::-1])
        for entry in own:
            entry["text"] = entry["text"].partition(end)[0]


class _VisibleTemplates(FileSystemLoader):
    def list_templates(self) -> list[str]:
        found: set[str] = set()
        for top in self.searchpath:
            for folder, subfolders, names in os.walk(top):
                subfolders[:] = [name for name in subfolders if not name.startswith(".")]
                paths = (os.path.relpath(os.path.join(folder, name), top) for name in names)
                found.update(path.replace(os.sep, "/") for path in paths)
        return sorted(found)


def skip_hidden_folders(theme: Theme) -> None:
    """Keep MkDocs from listing a theme's hidden folders, whose files it would discard anyway.

    Material keeps ten thousand icons in one, and listing them is a third of a small site's build.
    """

    def get_env() -> Environment:
        env = type(theme).get_env(theme)
        if type(env.loader) is FileSystemLoader:
            env.loader = _VisibleTemplates(env.loader.searchpath)
        return env

    vars(theme).setdefault("get_env", get_env)


class LiveServer:
    """The server of `mkdocs serve`, which has no public interface for what a preview needs."""

    def __init__(self, server: Any) -> None:
        self._server = server
        self.build_all: Callable[[], None] = server.builder

    def take_over(
        self, rebuild: Callable[..., None], before_request: Callable[[str], None], script: bytes
    ) -> None:
        """Replace the server's rebuild, see each request first, and add a script to pages."""
        server = self._server
        serve, add_script = server.get_app(), server._inject_js_into_html

        def respond(environ: dict[str, str], start_response: Any) -> Any:
            url = environ["PATH_INFO"].encode("latin-1").decode(errors="ignore")
            if url.startswith("/livereload/"):
                return serve(environ, start_response)
            path = url.removeprefix(server.mount_path)
            # A page goes out with the number of the last rebuild, and reloads only after a later
            # one. So no rebuild may start between bringing the page up to date and reading it.
            while True:
                with server._epoch_cond:
                    server._epoch_cond.wait_for(
                        lambda: server._visible_epoch == server._wanted_epoch
                    )
                    epoch = server._visible_epoch
                before_request(f"{path}index.html" if url.endswith("/") else path)
                with server._rebuild_cond:
                    if server._wanted_epoch == epoch:
                        return serve(environ, start_response)

        def with_script(html: bytes, epoch: int) -> bytes:
            head, end, tail = add_script(html, epoch).rpartition(b"</body>")
            return b"%b<script>%b</script>%b%b" % (head, script, end, tail) if end else bytes(tail)

        server.builder, server._inject_js_into_html = rebuild, with_script
        server.set_app(respond)

    def is_running(self) -> bool:
        return bool(self._server.serve_thread.is_alive())

    def watched_paths(self) -> list[str]:
        return list(self._server._watched_paths)

    def wants_rebuild(self) -> bool:
        return bool(self._server._want_rebuild)

    def ask_for_rebuild(self) -> None:
        if not self.wants_rebuild():
            with self._server._rebuild_cond:
                self._server._want_rebuild = True
                self._server._rebuild_cond.notify_all()
