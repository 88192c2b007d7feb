"""The adapter, from a hook or as a plugin, in anyone's site."""

import pytest

from tests.books import MATERIAL_CONFIG, Book
from tests.support import ROOT

STATIC = """\
# Sales { id="s" }

## Costs {#costs}

```yaml
os: ${{ matrix.os }}
```

`{% if %}`, $\\sqrt{{a}+b}$ and 35 {#a} things #}.
"""


def live_book(root, config=MATERIAL_CONFIG):
    book = Book(root, config)
    book.analysis("a", "return {'n': 35}")
    book.write("docs/index.md", "# Home\n\n{{ a.n }}")
    book.write("hook.py", (ROOT / "hooks/live_figures.py").read_bytes())
    return book


def test_the_hook_and_the_plugin_build_the_same_site(tmp_path):
    as_hook = MATERIAL_CONFIG.replace("[search, ashcore]", "[search]\nhooks: [hook.py]")
    books = [live_book(tmp_path / "plugin"), live_book(tmp_path / "hook", as_hook)]
    for book in books:
        book.build("--strict")
    assert books[0].text() == "Home 35"
    assert books[0].files() == books[1].files()


def test_loading_it_twice_is_refused(tmp_path):
    assert (
        "loaded twice" in live_book(tmp_path, MATERIAL_CONFIG + "hooks: [hook.py]").failed_build()
    )


@pytest.mark.parametrize("theme", ["material", "mkdocs", "readthedocs"])
def test_adding_the_plugin_leaves_other_pages_as_they_were(tmp_path, theme):
    config = f"site_name: T\ntheme: {theme}\nmarkdown_extensions: [attr_list]\n"
    book = live_book(tmp_path, config)
    book.write("docs/static.md", STATIC.encode())
    book.build("--strict")
    before = book.files()["static/index.html"]
    book.write("mkdocs.yml", config + "plugins: [search, ashcore]")
    book.build("--strict")
    assert book.files()["static/index.html"] == before
    assert book.page().select_one(".ash-value").get_text() == "35"


def test_pages_in_another_template_language_can_be_skipped(tmp_path):
    book = live_book(tmp_path)
    book.write("docs/vue/intro.md", "Vue has {{ message }}.")
    book.write("docs/maths.md", "$x = {{ a.n }}$")
    book.settings("skip_pages: ['vue/*']")
    log = book.build("--strict").log
    assert "Vue has {{ message }}." in book.text("vue/intro")
    assert "docs/maths.md:1: maths is literal; for the value write {{ live(a.n) }}" in log


def test_without_directory_urls_and_from_another_folder(tmp_path):
    book = live_book(tmp_path / "book", MATERIAL_CONFIG + "use_directory_urls: false")
    book.write("docs/part/one.md", "{{ a.n }}")
    Book(tmp_path, config=None).build("--strict", "--config-file", "book/mkdocs.yml")
    assert 'href="../assets/ashcore/ashcore.css"' in book.read("site/part/one.html")
    assert "../results/analyses.html#a" in book.read("site/part/one.html")


def test_pages_that_other_plugins_make_or_change_are_live_too(tmp_path):
    book = live_book(tmp_path, MATERIAL_CONFIG + "hooks: [other.py]")
    book.write(
        "other.py",
        """
        from mkdocs.plugins import event_priority
        from mkdocs.structure.files import File

        def on_files(files, config):
            files.append(File.generated(config, "made.md", content="# Made\\n\\n{{ a.n + 1 }}"))

        @event_priority(100)
        def on_page_markdown(markdown, **_):
            return markdown.replace("# Home", "# Home {{ a.n + 2 }}")
        """,
    )
    book.build("--strict")
    assert (book.text("made"), book.text()) == ("Made 36", "Home 37 35")


def test_a_result_never_overwrites_the_books_own_file(tmp_path):
    book = live_book(tmp_path)
    book.write("docs/results/a.json", "{}")
    assert "docs/results/a.json: ashcore publishes a file at the same" in book.failed_build()


def test_the_markdown_extension_stops_a_host_that_has_not_loaded_the_plugin(book):
    book.replace("mkdocs.yml", "  - admonition", "  - ashcore")
    book.build("--strict")
    book.replace("mkdocs.yml", "plugins: [ashcore]", "")
    assert "need the ashcore plugin, and it has not been loaded" in book.failed_build()
