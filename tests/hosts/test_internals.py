"""The private parts of MkDocs that ashcore relies on, each tried on MkDocs' own objects."""

import logging
from types import SimpleNamespace
from wsgiref.util import setup_testing_defaults

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.livereload import LiveReloadServer
from mkdocs.structure.files import File, get_files
from mkdocs.structure.nav import get_navigation
from mkdocs.theme import Theme
from mkdocs.utils import CountHandler

from ashcore.hosts.mkdocs import internals


def load(book, theme="mkdocs"):
    book.write("mkdocs.yml", f"site_name: Test\ntheme: {theme}\nplugins: [search]\n")
    return load_config(str(book.root / "mkdocs.yml"))


@pytest.fixture
def site(book):
    config = load(book)
    config.plugins.clear()
    config.plugins.events = {name: [] for name in config.plugins.events}
    files = get_files(config)
    nav = get_navigation(files, config)
    internals.convert_page(nav.pages[0], config, files)
    env = config.theme.get_env()
    return SimpleNamespace(config=config, files=files, nav=nav, env=env, page=nav.pages[0])


def test_one_page_is_converted_and_written(book, site):
    internals.write_page(site.page, site.config, [site.page.file], site.nav, site.env)
    assert book.text() == "Home"


def test_the_pages_of_the_theme_are_written(book, site):
    internals.write_theme_pages(site.config, site.files, site.nav, site.env)
    assert "404.html" in book.files()


def test_a_title_from_a_heading_can_be_changed(site):
    internals.change_title(site.page, str.upper)
    assert site.page.title == "HOME"


def test_a_file_can_become_a_page():
    class AlwaysPage(File):
        def is_documentation_page(self):
            return True

    file = File("a.ipynb", "docs", "site", True)
    internals.change_class(file, AlwaysPage)
    assert file.is_documentation_page()


def test_the_warnings_of_a_strict_build_are_seen(monkeypatch):
    monkeypatch.setattr(logging.getLogger("mkdocs"), "handlers", [CountHandler()])
    assert not internals.has_counted_warnings()
    logging.getLogger("mkdocs.commands.build").warning("a warning")
    assert internals.has_counted_warnings()


@pytest.mark.parametrize("theme", ["mkdocs", "material"])
def test_the_entries_of_the_search_index_are_found(book, theme):
    config = load(book, theme)
    config.plugins.on_startup(command="build", dirty=False)
    build(config)
    [search] = filter(internals.is_search, config.plugins.values())
    assert internals.search_entries(search)[0]["title"] == "Home"


def test_hidden_folders_of_a_theme_are_not_listed_but_can_be_included():
    theme = Theme("material")
    internals.skip_hidden_folders(theme)
    assert not any(name.startswith(".icons") for name in theme.get_env().list_templates())
    assert "<svg" in theme.get_env().get_template(".icons/material/home.svg").render()


def test_the_live_server_can_be_taken_over(book):
    book.write("site/index.html", "<body>Home</body>")
    server = LiveReloadServer(print, "127.0.0.1", 0, str(book.site))
    try:
        server.watch(str(book.root / "docs"))
        live, asked = internals.LiveServer(server), []
        live.take_over(repr, asked.append, b"ours()")
        assert (live.build_all, server.builder) == (print, repr)
        assert live.watched_paths() == [str(book.root / "docs")]
        assert not live.is_running()

        setup_testing_defaults(request := {})
        page = b"".join(server.get_app()(request, lambda *_: None))
        assert page.endswith(b"<script>ours()</script></body>")
        assert asked == ["index.html"]

        assert not live.wants_rebuild()
        live.ask_for_rebuild()
        assert live.wants_rebuild()
    finally:
        server.server_close()
