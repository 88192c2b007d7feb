"""Redoes only those pages of a served site that an edit touches."""

import logging
from collections.abc import Collection
from pathlib import Path

from jinja2 import Environment
from mkdocs.structure.files import Files, InclusionLevel
from mkdocs.structure.nav import Navigation

from ashcore.build.edits import NeedsFullBuild, has_same_results, pages_affected
from ashcore.build.output import own_files
from ashcore.build.page_tasks import PageFile
from ashcore.hosts.mkdocs import internals
from ashcore.hosts.mkdocs.other_formats import AdoptedFile
from ashcore.hosts.mkdocs.reading import page_file
from ashcore.hosts.mkdocs.site import SiteBuild
from ashcore.publish.site_files import finish_other_files, write_files

_EVENTS_WITHOUT_PAGES = ("startup", "shutdown", "serve", "config", "build_error")


def can_patch(site: SiteBuild, ours: object) -> bool:
    """Return whether pages can be rebuilt singly: not if an unknown plugin handles page events."""
    events = site.config.plugins.events
    handlers = (each for n in events if n not in _EVENTS_WITHOUT_PAGES for each in events[n])
    i18n = site.config.plugins.get("i18n", ours) if len(site.editions) == 1 else ours
    owners = (getattr(each, "__self__", None) for each in handlers)
    return all(owner is ours or owner is i18n or internals.is_search(owner) for owner in owners)


class Patcher:
    """Updates a served site after an edit: converts edited pages now, and writes files later.

    `unwritten` maps the path of each out-of-date HTML file to its page's name.
    `has_outdated_indexes` says whether `write_indexes` still has to be called.
    """

    def __init__(
        self,
        site: SiteBuild,
        written: dict[str, bytes],
        files: Files,
        nav: Navigation,
        env: Environment,
    ) -> None:
        self.edition = site.editions[0]
        self.unwritten: dict[str, str] = {}
        self.has_outdated_indexes = False
        self._build, self._config = site.build, site.config
        self._files, self._nav, self._env = files, nav, env
        self._pages = files.documentation_pages(inclusion=InclusionLevel.is_in_serve)
        self._names = {page.file.abs_src_path: name for name, page in self.edition.pages.items()}
        self._published = {path: hash(content) for path, content in written.items()}
        self._searches = [*filter(internals.is_search, self._config.plugins.values())]

    def convert(self, changed: Collection[str], has_new_results: bool) -> list[str]:
        """Convert the pages that these changed files touch. Return those whose text was edited."""
        if not self._names.keys() >= set(changed):
            raise NeedsFullBuild
        edition, build = self.edition, self._build
        edited = [self._names[path] for path in changed]
        for name, file in ((name, page.file) for name, page in edition.pages.items()):
            if isinstance(file, AdoptedFile) and {name, *file.source.included} & {*edited}:
                del file.source
                edited.append(name)
        edited = [*dict.fromkeys(edited + (edition.with_changed_includes() if changed else []))]
        affected = pages_affected(build, [*edition.pages], self._file_of, edited, has_new_results)
        redone = {name: edition.pages[name] for name in (*edited, *affected)}
        in_navigation = [(page.title, page.meta) for page in redone.values()]
        for page in redone.values():
            internals.convert_page(page, self._config, self._files)
        if edition.thaw() or not has_same_results(build, edition.book):
            raise NeedsFullBuild
        stale = edition.finish(redone)
        if in_navigation != [(page.title, page.meta) for page in redone.values()]:
            stale = [*edition.pages]
        build.report(edition.book)
        self.unwritten |= {edition.pages[name].file.dest_uri: name for name in stale}
        self.has_outdated_indexes |= bool(stale)
        return edited

    def _file_of(self, name: str) -> PageFile:
        return page_file(self.edition.pages[name].file, self._build.settings)

    def write_page(self, path: str) -> None:
        page = self.edition.restored(self.unwritten.pop(path))
        for entries in map(internals.search_entries, self._searches):
            entries[:] = [e for e in entries if e["location"].partition("#")[0] != page.url]
        internals.write_page(page, self._config, self._pages, self._nav, self._env)
        level = logging.INFO if self._config.strict else self._config.validation.links.anchors
        page.validate_anchor_links(files=self._files, log_level=level)

    def write_indexes(self) -> None:
        """Write the search index, the theme's own pages, the manifest and the downloads."""
        order = {file.page.url: at for at, file in enumerate(self._pages) if file.page}
        for search in self._searches:
            entries = internals.search_entries(search)
            entries.sort(key=lambda entry: order[entry["location"].partition("#")[0]])
            search.on_post_build(config=self._config)
        internals.write_theme_pages(self._config, self._files, self._nav, self._env)
        finish, done = self.edition.book.references.finish_file, {f.dest_uri for f in self._pages}
        finish_other_files(Path(self._config.site_dir), done, finish)
        self.write_own_files()
        self.has_outdated_indexes = False

    def write_own_files(self) -> None:
        site = Path(self._config.site_dir)
        files = own_files(self._build, self.edition.built_pages())
        hashes = {path: hash(content) for path, content in files.items()}
        write_files(site, {p: files[p] for p in files if hashes[p] != self._published.get(p)})
        for path in self._published.keys() - files.keys():
            (site / path).unlink(missing_ok=True)
        self._published = hashes
