"""Gives a `Build` what it needs from MkDocs, and applies its answers to MkDocs' own objects."""

import logging
import os
import re
from dataclasses import replace
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Navigation

from ashcore.build.build import Build, BuildRequest
from ashcore.build.messages import Messages
from ashcore.build.output import publish
from ashcore.build.private_files import DocsFile, HostSite, pages_to_leave_out
from ashcore.engine.settings import Settings
from ashcore.engine.tasks.task import analysis_files
from ashcore.errors import InputError
from ashcore.hosts.mkdocs.edition import Edition
from ashcore.hosts.mkdocs.navigation import exclude_pages, is_published, listed_pages
from ashcore.hosts.mkdocs.neighbours import is_translation
from ashcore.hosts.mkdocs.reading import language_of, page_file, root_of, settings_of
from ashcore.pages.model.marks import Problem
from ashcore.pages.parse.conversion import SiteMarkdown

# A command puts its `BuildRequest` in the config's `extra` under the first key. The plugin then
# leaves its `SiteBuild` there under the second.
REQUEST_KEY, BUILD_KEY = "ashcore request", "ashcore build"

_MAY_HAVE_NAME = re.compile(rb"\A(?:\xef\xbb\xbf)?---\s(?:(?!\n---).)*?ashcore", re.DOTALL)

log = logging.getLogger("mkdocs.plugins.ashcore")
say = Messages(log).say


class SiteBuild:
    """Connects a `Build` to MkDocs. `site_dir` is the site's final folder, not the staging one."""

    def __init__(self, config: MkDocsConfig, request: BuildRequest, site_dir: str) -> None:
        self.config = config
        self.editions: list[Edition] = []
        self._left_out: set[str] = set()
        is_preview, problems = request.purpose == "preview", []
        try:
            settings = replace(settings_of(config, site_dir), is_printing=request.is_printing)
        except InputError as error:
            if not is_preview:
                raise
            settings, problems = Settings(), [Problem("", str(error))]
        markdown = SiteMarkdown(config.markdown_extensions, config.mdx_configs)
        # `mkdocs serve --strict` stops at a logged warning, so log problems as plain information.
        messages = Messages(log, is_muted=is_preview and config.strict)
        self.build = Build(root_of(config), settings, request, markdown, messages)
        self.build.problems += problems
        if analysis_files(self.build.root):
            self._run_analyses()

    def _run_analyses(self) -> None:
        docs, config = Path(self.config.docs_dir), self.config
        paths = [path.relative_to(docs) for path in sorted(docs.rglob("*.md")) if path.is_file()]
        named = (
            page_file(File(path.as_posix(), str(docs), config.site_dir, True), self.build.settings)
            for path in paths
            if _MAY_HAVE_NAME.match((docs / path).read_bytes()) and not is_translation(path, config)
        )
        self.build.run_analyses(named, ((docs / p).read_text("utf-8", "replace") for p in paths))

    def begin_edition(self) -> Edition:
        book = self.build.new_book(language_of(self.config))
        self.editions.append(Edition(self.config, self.build, book))
        return self.editions[-1]

    def run_pages(self, edition: Edition, nav: Navigation, files: Files) -> None:
        """Run the pages' cells. Call this once the navigation is built and drafts are known."""
        build, listed = self.build, listed_pages(self.config)
        level = InclusionLevel
        is_built = level.is_in_serve if build.purpose == "preview" else level.is_included
        by_name = {file.src_uri: file for file in files.documentation_pages(inclusion=is_built)}
        pages = [page_file(file, build.settings) for file in by_name.values()]
        build.run_pages(edition.book, pages)
        self._add_written_files(files)
        _drop_deleted_files(files)
        unlisted = {
            name: file.abs_src_path
            for name, file in by_name.items()
            if file.abs_src_path and file.dest_uri != "index.html"
            if listed.isdisjoint({name, getattr(file, "norm_src_uri", name)})
        }
        private = pages_to_leave_out(build, pages, unlisted)
        exclude_pages(nav, [by_name[name] for name in private])
        self._left_out |= private
        if not build.outcomes:
            edition.drop_catalog(files)

    def _add_written_files(self, files: Files) -> None:
        """Add the files that cells saved under docs/ after MkDocs had listed that folder."""
        docs, config = f"{self.build.settings.docs_folder}/", self.config
        for name in self.build.files_written if self.build.page_tasks.by_page else ():
            path = name.removeprefix(docs)
            file = File(path, config.docs_dir, config.site_dir, config.use_directory_urls)
            is_new = path != name and path not in files.src_uris and "/." not in f"/{path}"
            is_excluded = config.exclude_docs and config.exclude_docs.match_file(path)
            is_wanted = is_new and not (is_excluded or file.is_documentation_page())
            if is_wanted and (self.build.root / name).exists():
                file.inclusion = InclusionLevel.INCLUDED
                files.append(file)

    def publish(self) -> dict[str, bytes]:
        config, docs = self.config, os.path.join(self.config.docs_dir, "")
        files = [
            DocsFile(f.src_uri, path, f.dest_uri, f.is_documentation_page(), is_published(f))
            for edition in self.editions
            for f in edition.files
            if (path := f.abs_src_path or "").startswith(docs)
        ]
        pages = [page for edition in self.editions for page in edition.built_pages()]
        folder, url = Path(config.site_dir), config.site_url or ""
        site = HostSite(folder, url, pages, files, config.extra_templates)
        return publish(self.build, site, self._left_out)


def _drop_deleted_files(files: Files) -> None:
    """Forget the files that were deleted after MkDocs listed them, as an earlier run's plot is."""
    for file in [*files.media_files()]:
        if file.src_dir and file.abs_src_path and not os.path.lexists(file.abs_src_path):
            files.remove(file)
