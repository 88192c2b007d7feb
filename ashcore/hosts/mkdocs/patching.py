"""Redoes only those pages of a served site that an edit touches."""

import logging
from collections.abc import Collection
from pathlib import Path
from typing import Any

from jinja2 import Environment
from mkdocs.commands import build as mkdocs_build
from mkdocs.structure.files import Files, InclusionLevel
from mkdocs.structure.nav import Navigation

from ashcore.build.build import Build
from ashcore.build.page_tasks import find_page_tasks
from ashcore.hosts.mkdocs.notebooks import NotebookFile
from ashcore.publish.site_files import finish_other_files, write_files

_SEARCH_PLUGINS = ("material.plugins.search.", "mkdocs.contrib.search")
_BLIND_EVENTS = ("startup", "shutdown", "serve", "config", "build_error")  # they see no page


class NeedsFullBuild(Exception):
    pass


def can_patch(build: Build, ours: object) -> bool:
    """Any other plugin may carry something from one page to another."""
    events = build.config.plugins.events
    owners = [
        getattr(each, "__self__", None)
        for n in events
        if n not in _BLIND_EVENTS
        for each in events[n]
    ]
    i18n = build.config.plugins.get("i18n", ours) if len(build.editions) == 1 else ours
    return all(owner is ours or owner is i18n or _is_search(owner) for owner in owners)


def _is_search(plugin: object) -> bool:
    return type(plugin).__module__.startswith(_SEARCH_PLUGINS)


class Patcher:
    """`convert` does what must come first. What follows from it is left in `unwritten` and
    `has_loose_ends`, to be done when it is asked for or when there is time."""

    def __init__(self, build: Build, files: Files, nav: Navigation, env: Environment) -> None:
        self.build = build
        self.edition = build.editions[0]
        self.unwritten: dict[str, str] = {}  # pages by their paths in the site
        self.has_loose_ends = False
        self._files, self._nav, self._env = files, nav, env
        self._config = build.config
        self._pages = files.documentation_pages(inclusion=InclusionLevel.is_in_serve)
        self._names = {page.file.abs_src_path: name for name, page in self.edition.pages.items()}
        self._published = {path: hash(content) for path, content in build.files_written.items()}
        self._searches = [each for each in self._config.plugins.values() if _is_search(each)]
        build.files_written = {}

    def convert(self, changed: Collection[str], results_changed: bool) -> list[str]:
        """Takes the paths of edited files, and gives the names of the pages that were edited."""
        if not self._names.keys() >= set(changed):
            raise NeedsFullBuild
        edition, book = self.edition, self.edition.book
        edited = [self._names[path] for path in changed]
        for file in (
            edition.pages[name].file
            for name in edited
            if isinstance(edition.pages[name].file, NotebookFile)
        ):
            vars(file).pop("notebook", None)
        edited += edition.with_changed_includes(self.build.markdown) if changed else []
        edited = list(dict.fromkeys(edited))
        affected = self._update_results(edited, results_changed)
        affected += [n for n, page in book.pages.items() if results_changed and page.code_read]
        redone = {name: edition.pages[name] for name in (*edited, *affected)}
        in_navigation = [(page.title, page.meta) for page in redone.values()]
        for page in redone.values():
            mkdocs_build._populate_page(page, self._config, self._files)
        if any(book.results.outcomes.get(i) is not each for i, each in self.build.outcomes.items()):
            raise NeedsFullBuild  # a page turned out to have other cells than it seemed to
        stale = edition.finish(redone)
        if in_navigation != [(page.title, page.meta) for page in redone.values()]:
            stale = [*edition.pages]
        self.build.report(book)
        self.unwritten |= {edition.pages[name].file.dest_uri: name for name in stale}
        self.has_loose_ends |= bool(stale)
        return edited

    def _update_results(self, edited: list[str], results_changed: bool) -> list[str]:
        """The pages that use a task whose outcome is not what it was."""
        build, book = self.build, self.edition.book
        before, names = dict(build.page_tasks), book.names
        files = [self.edition.pages[name].file for name in edited]
        if any("name" in str(p.source.options) for p in book.pages.values() if p.task) and edited:
            files, build.page_tasks = [*self._pages], {}  # it may now use more of a named page
        tasks, used = find_page_tasks(files, build.markdown, build.settings)
        build.used_elsewhere = used or build.used_elsewhere
        kept = {name: task for name, task in build.page_tasks.items() if name not in edited}
        found = kept | {task.file: task for task in tasks}
        build.page_tasks = {name: found[name] for name in self.edition.pages if name in found}
        if not results_changed and build.page_tasks == before:
            return []
        was = build.outcomes
        build.compute_again()
        book.take_results(build.outcomes)
        is_stale_alike = build.stale_files == self.edition.stale_files
        if book.names != names or bool(was) != bool(build.outcomes) or not is_stale_alike:
            raise NeedsFullBuild
        moved = [each for id_, each in build.outcomes.items() if each is not was.get(id_)]
        moved += [each for id_, each in was.items() if id_ not in build.outcomes]
        tasks_moved = {outcome.task.name for outcome in moved}
        return [name for name, page in book.pages.items() if not tasks_moved.isdisjoint(page.uses)]

    def write_page(self, path: str) -> None:
        page = self.edition.restored(self.unwritten.pop(path))
        for entries in map(_entries_of, self._searches):
            entries[:] = [
                each for each in entries if each["location"].partition("#")[0] != page.url
            ]
        is_draft = page.file.inclusion is InclusionLevel.DRAFT
        mkdocs_build._build_page(
            page, self._config, self._pages, self._nav, self._env, excluded=is_draft
        )
        level = logging.INFO if self._config.strict else self._config.validation.links.anchors
        page.validate_anchor_links(files=self._files, log_level=level)

    def tie_loose_ends(self) -> None:
        """The search index, the theme's own pages, the manifest and the downloads."""
        site, order = (
            Path(self._config.site_dir),
            {f.page.url: at for at, f in enumerate(self._pages) if f.page},
        )
        for search in self._searches:
            _entries_of(search).sort(key=lambda entry: order[entry["location"].partition("#")[0]])
            search.on_post_build(config=self._config)
        for template in self._config.theme.static_templates:
            mkdocs_build._build_theme_template(
                template, self._env, self._files, self._config, self._nav
            )
        finish_other_files(
            site, {file.dest_uri for file in self._pages}, self.edition.book.finish_file
        )
        self.write_own_files()
        self.has_loose_ends = False

    def write_own_files(self) -> None:
        site, files = Path(self._config.site_dir), self.build.own_files()
        hashes = {path: hash(content) for path, content in files.items()}
        write_files(site, {p: files[p] for p in files if hashes[p] != self._published.get(p)})
        for path in self._published.keys() - files.keys():
            (site / path).unlink(missing_ok=True)
        self._published = hashes


def _entries_of(search: Any) -> list[dict[str, Any]]:
    fields = vars(search.search_index)
    entries: list[dict[str, Any]] = fields.get("entries", fields.get("_entries"))
    return entries
