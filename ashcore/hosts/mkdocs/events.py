"""Connects each MkDocs plugin event to a step of the build.

The modules that read pages are imported where they are first needed, so that a cold build's workers
can start on their own imports before them.
"""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from markdown import Markdown
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority
from mkdocs.structure.files import File, Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from ashcore.engine.schedule.head_start import head_start
from ashcore.errors import InputError
from ashcore.hosts.mkdocs import neighbours
from ashcore.hosts.mkdocs.guard import PluginGuard
from ashcore.hosts.mkdocs.internals import cut_search_text, skip_hidden_folders
from ashcore.hosts.mkdocs.warming import ThemeWarmer
from ashcore.pages.parse.conversion import LiveTags

if TYPE_CHECKING:
    from ashcore.engine.schedule.pool import Pool
    from ashcore.hosts.mkdocs.edition import Edition
    from ashcore.hosts.mkdocs.preview import Preview
    from ashcore.hosts.mkdocs.site import SiteBuild
    from ashcore.hosts.mkdocs.staging import Staging

# A build makes little garbage, and looking for it is slow. A server must free its earlier builds.
_ALLOCATIONS_PER_COLLECTION = {"build": 500_000, "gh-deploy": 500_000, "serve": 20_000}
_THREAD_TURN_SECONDS = 0.001  # The threads that start workers must not wait long for their turn.
# Other plugins use priorities from -100 to 100, so these two always run first and last.
_first, _last = event_priority(1000), event_priority(-1000)


class AshcorePlugin(BasePlugin):  # type: ignore[no-untyped-call, type-arg]
    """Takes no options: settings go under `extra: {ashcore: …}`, where a hook can read them too."""

    _site: "SiteBuild"
    _preview: "Preview | None" = None
    _staging: "Staging | None" = None
    _pool: "Pool | None" = None
    _is_serving = _is_dirty_build = _is_building = False

    def __init__(self) -> None:
        PluginGuard.is_plugin_loaded = True
        # This is a stack, as static-i18n starts each further language inside the first one's build.
        self._editions: list[Edition] = []
        self._extension = LiveTags(self._rewrite)
        self._parts: list[Any] = []  # This holds the last build's files, navigation and templates.

    def on_startup(self, *, command: Literal["build", "gh-deploy", "serve"], dirty: bool) -> None:
        self._is_serving, self._is_dirty_build = command == "serve", dirty
        self._is_building = command in ("build", "gh-deploy")
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION[command])
        sys.setswitchinterval(_THREAD_TURN_SECONDS)
        # Without live reload, a result computed in the background would never appear.
        if self._is_serving and "--no-livereload" not in sys.argv:
            self._start_preview()

    def on_serve(self, server: Any, /, **_: Any) -> None:
        self._is_serving = True  # `serve --clean` looks like a plain build until this event.
        (self._preview or self._start_preview()).attach(server)

    def _start_preview(self) -> "Preview":
        from ashcore.hosts.mkdocs.preview import Preview

        self._preview = Preview(self._editions)
        return self._preview

    def on_shutdown(self) -> None:
        self._abandon_new_site()  # Ctrl-C may have left a half-written site.
        if self._preview:
            self._preview.close()
        if self._pool:
            self._pool.close()
        if self._is_building:
            gc.freeze()  # This spares the exiting process a last, slow search for garbage.

    @_first
    def _stage_early(self, config: MkDocsConfig) -> None:
        """Redirect `site_dir` to the new site's folder before other plugins remember its value.

        A tool such as mike configures the plugins and builds nothing, so only a real build does
        this.
        """
        if self._is_building:
            if not self._staging:
                self._pool = head_start(
                    Path(config.config_file_path or "").parent, Path(config.docs_dir)
                )
            self._stage(config=config)

    @_first
    def _stage(self, *, config: MkDocsConfig) -> None:
        from ashcore.hosts.mkdocs.site import REQUEST_KEY
        from ashcore.hosts.mkdocs.staging import Staging
        from ashcore.publish.site_files import remove_own_files

        if not (self._staging or self._is_serving or REQUEST_KEY in config.extra):
            self._staging = Staging(config, self._is_dirty_build)
            # `--dirty` starts from a copy of the last site.
            remove_own_files(Path(config.site_dir))

    @_last
    def _configure(self, config: MkDocsConfig) -> None:
        extensions: list[Any] = config.markdown_extensions
        if self._extension not in extensions:
            extensions.append(self._extension)
        neighbours.keep_tags_out_of_slugs(config)

    on_config = CombinedEvent(_stage_early, _configure)

    @_last
    def _begin_build(self, *, config: MkDocsConfig) -> None:
        if sum(isinstance(each, LiveTags) for each in config.markdown_extensions) > 1:
            raise PluginError("ashcore is loaded twice: list it under plugins or hooks, not both")
        skip_hidden_folders(config.theme)
        if not self._editions:
            self._begin_site(config)
        self._editions.append(self._site.begin_edition())

    def _begin_site(self, config: MkDocsConfig) -> None:
        from ashcore.build.build import BuildRequest
        from ashcore.engine.frozen.computing import FrozenFirst
        from ashcore.engine.schedule.computing import RunToEnd
        from ashcore.hosts.mkdocs.site import BUILD_KEY, REQUEST_KEY, SiteBuild, say

        compute = RunToEnd(say, pool=self._pool)
        compute.listener = ThemeWarmer(config) if self._is_building else compute.listener
        request = BuildRequest("preview" if self._is_serving else "site", FrozenFirst(compute, say))
        if self._preview:
            self._preview.watch_from_now(filter(None, [config.docs_dir, config.config_file_path]))
            request.compute = self._preview.compute
        site_dir = self._staging.site_dir if self._staging else config.site_dir
        with _as_plugin_errors():
            self._site = SiteBuild(config, config.extra.get(REQUEST_KEY, request), site_dir)
        if REQUEST_KEY in config.extra:
            config.extra[BUILD_KEY] = self._site
        if self._preview:
            self._preview.build = self._site.build

    on_pre_build = CombinedEvent(_stage, _begin_build)

    @_last
    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        from ashcore.hosts.mkdocs.other_formats import adopt_files

        adopt_files(files, config, self._site.build.settings, self._site.build.root)
        self._editions[-1].add_catalog(files)

    @_last
    def on_nav(self, nav: Navigation, /, *, files: Files, **_: Any) -> None:
        self._site.run_pages(self._editions[-1], nav, files)
        self._editions[-1].note_order(nav, files)
        self._parts = [files, nav]
        for file in files.documentation_pages() if self._is_dirty_build else ():
            _expire(file)

    @_first
    def _restore_first_lines(self, markdown: str, /, *, page: Page, **_: Any) -> str:
        from ashcore.hosts.mkdocs.reading import false_metadata, saved_text

        if head := false_metadata(saved_text(page.file)):
            page.meta.clear()
        return head + markdown

    @event_priority(1)
    def _hide_tags(self, markdown: str, /, *, config: MkDocsConfig, **_: Any) -> str:
        return neighbours.hide_from_macros(markdown, config, self._editions[-1].book.names)

    @event_priority(-1)
    def _show_tags(self, markdown: str, /, **_: Any) -> str:
        return neighbours.show_hidden_tags(markdown)

    @_last
    def _expect_page(self, markdown: str, /, *, page: Page, **_: Any) -> None:
        self._editions[-1].expect(page, markdown)

    on_page_markdown = CombinedEvent[..., Any](
        _restore_first_lines, _hide_tags, _show_tags, _expect_page
    )

    def _rewrite(self, markdown: Markdown, given: str, with_includes: str) -> str:
        if not self._editions:
            return with_includes
        return self._editions[-1].rewrite(markdown, given, with_includes)

    @_first
    def on_page_content(self, html: str, /, *, page: Page, **_: Any) -> str:
        return self._editions[-1].write(page, html)

    @_first
    def on_env(self, env: Any, /, *, config: MkDocsConfig, **_: Any) -> None:
        self._parts.append(env)
        with _as_plugin_errors():
            self._editions[-1].thaw()
        self._editions[-1].finish()
        self._site.build.report(self._editions[-1].book)
        if "i18n" not in config.plugins:  # With several languages, wait for all their errors.
            with _as_plugin_errors():
                self._site.build.stop_if_wrong(config.strict)

    @_first
    def _finish_page(self, output: str, /, *, page: Page, **_: Any) -> str:
        from ashcore.publish.site_files import with_styles

        finished = self._editions[-1].book.references.finish_file(output, page.url)
        return with_styles(finished, page.url)

    @_last
    def _check_page(self, output: str, /, *, page: Page, **_: Any) -> None:
        edition = self._editions[-1]
        edition.book.check_themed_page(edition.name_of(page), output)

    @_last
    def on_page_context(self, _: Any, /, *, page: Page, config: MkDocsConfig, **__: Any) -> None:
        from ashcore.pages.html.boxes import START_OF_PANEL_DATA

        cut_search_text(page, config, START_OF_PANEL_DATA)

    on_post_page = CombinedEvent(_finish_page, _check_page)

    @_last
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        self._site.build.report(self._editions[-1].book)
        if len(self._editions) == 1:
            with _as_plugin_errors():
                self._site.build.stop_if_wrong(config.strict)
                if self._staging:
                    self._staging.take_strays()
                own_files = self._site.publish()
            if self._staging:
                self._staging.publish()
            self._staging = None
            self._keep_for_patching(own_files)
        self._editions.pop()

    def _keep_for_patching(self, own_files: dict[str, bytes]) -> None:
        if self._preview and not self._is_dirty_build:
            from ashcore.hosts.mkdocs.patching import Patcher, can_patch

            if can_patch(self._site, self):
                self._preview.patcher = Patcher(self._site, own_files, *self._parts)

    def on_build_error(self, *, error: Exception) -> None:
        self._editions.clear()
        self._abandon_new_site(error)

    def _abandon_new_site(self, error: Exception | None = None) -> None:
        staging, self._staging = self._staging, None
        if staging:
            staging.abandon(error)


@contextmanager
def _as_plugin_errors() -> Iterator[None]:
    """Re-raise InputError as PluginError, which MkDocs prints without a traceback."""
    try:
        yield
    except InputError as error:
        raise PluginError(str(error)) from None


def _expire(file: File) -> None:
    """Delete a page's old HTML, since `--dirty` would skip the page though its values changed."""
    built = Path(file.abs_dest_path)
    if built.exists() and b"ash-" in built.read_bytes():
        built.unlink()
