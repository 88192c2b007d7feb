"""Cells' outputs, as Jupyter or a terminal would show them."""

import pytest

from ashcore.engine.worker.cells.terminal import lines_on_screen
from tests.books import MATERIAL_CONFIG, Book, static_server, words
from tests.pages.test_notebooks import code, notebook, prose
from tests.publish.printed import pages_of

PRICES = "Pay is $18,000 to $27,000."
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9aw"
PNG += "AAAABJRU5ErkJggg=="
CELLS = {
    "imports": "import base64, sys, warnings, pandas as pd\nfrom IPython.display import *",
    "prices": f"display(Markdown({PRICES!r}))",
    "asis": "#| output: asis\nprint('*a')\nprint('w', file=sys.stderr)\nprint('b*')",
    "unclosed": "HTML('</div></div><i>leaning')",
    "frames": "for x in range(3):\n    display(x)\n    clear_output(wait=True)",
    "reprinted": "for x in range(3):\n    clear_output(wait=True)\n    print(x)",
    "updated": "h = DisplayHandle()\nh.display(1)\nh.display(1)\nh.update(2)",
    "image": f"Image(base64.b64decode('{PNG}'), width=123, alt='A \"dot\"')",
    "script": "Javascript('element.append(`drawn </script>`)')",
    "json": "JSON({'a': ['<b>']})",
    "streams": "print(1)\nprint(2, file=sys.stderr)\nprint(3)",
    "quiet": "#| warning: false\nprint(1)\nwarnings.warn('no')\nprint(3)",
    "wide": "pd.DataFrame([['x' * 99, *range(29)]])",
    "object": "pd.DataFrame({'o': [object()]})",
    "missing": "pd.DataFrame({'d': pd.to_datetime(['2020-01-02', None]), 'n': [.5, None]})",
    "plotly": "import plotly.graph_objects as go\ngo.Figure().show(renderer='notebook')",
    "map": "HTML('<span>Trust this notebook</span><iframe srcdoc=\"a map\"></iframe>')",
    "film": "HTML('<div class=animation><img id=frame></div><script>1</script>')",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    book = Book(tmp_path_factory.mktemp("outputs"), f"{MATERIAL_CONFIG}nav: [index.md, n.ipynb]\n")
    fences = (f"```{{python}}\n{each}\n```\n\n" for each in CELLS.values())
    book.write("docs/index.md", f"# Outputs\n\n{''.join(fences)}The end.\n".encode())
    book.settings("math: true, cells: {echo: false}")
    raw = {"cell_type": "raw", "source": "<b>Raw</b>", "metadata": {"raw_mimetype": "text/html"}}
    cells = [prose("# One\nIt costs $5."), code("print('hi')"), prose("The area is $y^2$.")]
    cells += [prose(PRICES), prose("</div><i>open"), prose("# Two\n## Part\nupright"), raw]
    book.write("docs/n.ipynb", notebook(*cells))
    book.build("--strict")
    book.cells = dict(zip([*CELLS][1:], book.page().select(".ash-cell"), strict=True))
    return book


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "prices": PRICES,
        "asis": "a b w",
        "frames": "2",
        "reprinted": "2",
        "updated": "22",
        "json": '{ "a": [ "<b>" ] }',
        "streams": "123",
        "quiet": "1 3",
        "object": "o 0 <object object at 0x…> CSV",
        "missing": "d n 0 2020-01-02 0.5 1 – – CSV",
    }.items(),
)
def test_an_output_reads_as_in_jupyter(built, name, expected):
    assert words(built.cells[name]).replace(" ", "") == expected.replace(" ", "")


def test_outputs_keep_their_form(built):
    cells = built.cells
    assert [len(cells[name].select("pre")) for name in ("streams", "quiet")] == [3, 1]
    assert cells["asis"].select("em")
    assert not cells["prices"].select("math")
    assert (cells["image"].img["width"], cells["image"].img["alt"]) == ("123", 'A "dot"')
    row = [each.text for each in cells["wide"].select("td")]
    assert (len(row), row[1], row[11]) == (22, "x" * 46 + "...", "…")
    assert len(cells["plotly"].select("figure")) == len(cells["plotly"].select(".ash-plotly")) == 1
    assert built.ashcore("verify", "site").returncode == 0


def test_each_cell_of_a_notebook_is_read_by_itself(built):
    page = built.page("n")
    assert words(page).startswith(f"One It costs $5. hi The area is y2. {PRICES} open")
    assert [each.name for each in page.select("h1, h2, h3")] == ["h1", "h2", "h3"]
    assert page.b.text == "Raw"


def test_scripts_run_and_html_ends_with_its_cell(built, browser):
    page = browser.new_page()
    with static_server(built.site) as url:
        for path, last in (("n/", "upright"), ("", "The end.")):
            page.goto(url + path)
            text = page.locator("article").get_by_text(last)
            assert text.evaluate("e => getComputedStyle(e).fontStyle") == "normal"
        assert "drawn </script>" in page.inner_text("article")


def test_what_a_script_draws_is_a_box_in_print(built):
    done = built.ashcore("pdf", "-o", "book.pdf")
    assert done.returncode == 0, done.log
    text = " ".join(pages_of(built.root / "book.pdf"))
    assert "Trust" not in text
    assert text.count("This cannot be printed") == 4


@pytest.mark.parametrize(
    ("printed", "shown"),
    [
        ("12%\b\b\b99%\n", ["99%"]),
        ("long text\rshort\x1b[K\n\n", ["short", ""]),
        (
            "\x1b]8;;https://example.org\x1b\\a link\x1b]8;;\x1b\\ \x1b[1;31mred\x1b[0m",
            ["a link red"],
        ),
        ("\router 0\n\rinner 0\x1b[A\n\r       \x1b[A\router 1\n", ["outer 1"]),
        ("a\r\nb\r\n", ["a", "b"]),
    ],
)
def test_printed_text_is_what_a_terminal_shows(printed, shown):
    assert lines_on_screen(printed) == shown


def test_diff_copes_with_an_output_that_ipython_first_takes_for_a_file_name(book):
    cell = "from IPython.display import Markdown\nMarkdown('word ' * 100)"
    book.write("docs/index.md", f"```{{python}}\n{cell}\n```")
    book.commit()
    done = book.ashcore("diff", "HEAD", "--exit-code")
    assert done.returncode == 0, done.log


def test_the_text_of_a_hidden_output_is_not_frozen_as_the_name_of_a_file(book):
    cell = "from IPython.display import *\nMarkdown(str(7 * 7777)), HTML(f'<b>{7 * 7777}</b>')"
    book.write("docs/index.md", f"```{{python}}\n#| output: false\n{cell}\n```")
    book.commit()
    assert book.ashcore("freeze", "docs/index.md").returncode == 0
    assert "54439" not in book.read("config/frozen/docs/index.md.json")
