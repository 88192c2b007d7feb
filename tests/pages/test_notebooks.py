"""Notebooks as pages and as scripts."""

import json

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.books import MATERIAL_CONFIG, Book, words

PIXEL = "iVBORw0KGgo="
STORED = [{"output_type": "stream", "name": "stdout", "text": "STORED"}]


def code(text, *tags):
    return {
        "cell_type": "code",
        "source": text.splitlines(True),
        "metadata": {"tags": tags},
        "outputs": STORED,
    }


def prose(text, **fields):
    return {"cell_type": "markdown", "source": text, **fields}


def notebook(*cells, language="python"):
    metadata = {"kernelspec": {"language": language}}
    return json.dumps({"nbformat": 4, "metadata": metadata, "cells": cells}).encode()


CELLS = [
    prose(
        "# A *notebook*\nA list:\n- one\n  - two\n\n"
        "The set {{1, 2}, {3}} & `{{ n }}`, [up](#A-notebook)."
    ),
    prose("```\nan open fence"),
    code("n = int(open('n.txt').read())\nn"),
    prose(
        "It is {{ n }}. {% claim n > 1 %}Big.{% endclaim %} "
        "[Home](../index.md) <img src='p.png'>\n\n"
        "![dot](attachment:d.png) $a_1 * b_2 * c$",
        attachments={"d.png": {"image/png": PIXEL}},
    ),
    code("'folded'", "hide-input"),
    code("'no input'", "remove-input"),
    code("'no cell'", "remove-cell"),
    code("raise ValueError('meant')", "raises-exception", "remove-input"),
    code("1 / 0", "skip-execution", "remove-input"),
    code("%%time\nprint('in' + 'side')", "hide-output"),
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    book = Book(
        tmp_path_factory.mktemp("notebooks"), MATERIAL_CONFIG + "nav: [index.md, part/one.ipynb]\n"
    )
    book.settings("notebooks: ['more/*']")
    book.write("docs/index.md", "[One](part/one.ipynb) {{ s.total }}\n\n{{ output(s) }}")
    book.write("docs/part/n.txt", "35")
    book.write("docs/part/one.ipynb", notebook(*CELLS))
    book.write("docs/more/two.ipynb", notebook(prose("Note: only prose")))
    book.write("docs/download.ipynb", notebook(code("1 / 0")))
    book.write("work/s.ipynb", notebook(code("total = 6 * 7\nprint('made')")))
    book.write("config/analyses/s.yml", "script: work/s.ipynb")
    book.build("--strict")
    return book


def test_its_markdown_reads_as_in_jupyter(built):
    page = built.page("part/one")
    assert words(page.select_one("li li")) == "two"
    assert "The set {{1, 2}, {3}} & {{ n }}, up." in words(page)
    assert "It is 35. Big." in words(page)
    assert [a["href"] for a in page.select("p a")] == [
        "#a-notebook",
        "../../",
        "../../part/one.ipynb",
    ]
    assert [img["src"][:14] for img in page("img")] == ["../p.png", "data:image/png"]
    assert page.select("em") == page.select("h1 em")
    assert "Note: only prose" in built.text("more/two")


def test_it_is_run_and_its_tags_are_followed(built):
    page = built.page("part/one")
    shown = [words(each) for each in page.select(".ash-output")]
    assert shown[:5] == ["35", "'folded'", "'no input'", "ValueError: meant", "inside"]
    assert [words(each.summary) for each in page("details")] == ["Code", "Output"]
    assert len(page.select(".ash-code")) == 3
    assert "STORED" not in words(page)


def test_the_download_has_the_cells_shown_and_links_lead_to_the_page(built):
    cells = json.loads(built.files()["part/one.ipynb"])["cells"]
    code = [each for each in cells if each["cell_type"] == "code"]
    shown = [
        " ".join(each.get_text().split()) for each in built.page("part/one").select(".ash-code")
    ]
    assert [" ".join("".join(each["source"]).split()) for each in code] == shown
    assert (len(cells) > len(code), [each["outputs"] for each in code]) == (True, [[]] * 3)
    assert [name for name in built.files() if name.startswith("download")] == []
    assert built.page().a["href"] == "part/one/"


def test_as_a_script_it_gives_its_variables_and_output(built):
    assert built.text() == "Home One 42 made"


def test_it_verifies_and_prose_reruns_nothing(built):
    assert built.ashcore("verify", "site").returncode == 0
    built.write("docs/part/one.ipynb", notebook(*CELLS, prose("More.")))
    built.write("work/s.ipynb", notebook(prose("New."), code("total = 6 * 7\nprint('made')")))
    assert built.build().ran == []


def test_each_mistake_names_its_notebook_and_cell(book):
    mistakes = {
        "cut": (notebook(code("1"))[:40], "cut.ipynb:1: not valid JSON"),
        "other": (b"[]", "other.ipynb: not a notebook"),
        "julia": (notebook(language="julia"), "julia.ipynb: its kernel is julia"),
        "damaged": (notebook(prose(""), {}), "damaged.ipynb: cell 2: damaged"),
        "fails": (
            notebook(prose(""), code("x = 1\nassert False")),
            "fails.ipynb: cell 2, line 2: AssertionError",
        ),
        "claims": (
            notebook(code("x = 1"), prose("a\n{% claim x > 1 %}b{% endclaim %}")),
            "claims.ipynb: cell 2, line 2: the claim",
        ),
    }
    book.settings("notebooks: ['*.ipynb']")
    for name, (data, _) in mistakes.items():
        book.write(f"docs/{name}.ipynb", data)
    book.write("s.ipynb", notebook(code("assert False")))
    book.write("config/analyses/s.yml", "script: s.ipynb")
    log = book.failed_build()
    assert [name for name, (_, cause) in mistakes.items() if f"docs/{cause}" not in log] == [], log
    assert "the analysis 's' failed: s.ipynb: cell 1, line 1: AssertionError" in log


def test_the_first_heading_is_the_title_though_a_sentence_comes_first(tmp_path):
    book = Book(tmp_path)
    book.settings("notebooks: ['*.ipynb']")
    cell = {"cell_type": "markdown", "metadata": {}, "source": "Run it.\n\n# Proportions"}
    book.write("docs/chap04.ipynb", json.dumps({"nbformat": 4, "metadata": {}, "cells": [cell]}))
    book.build()
    assert "<title>Proportions" in book.read("site/chap04/index.html")


def test_what_a_notebook_removes_is_never_published(book):
    warns = code("import warnings\nwarnings.warn('careful' or 'SECRET')", "remove-input")
    note = prose("SECRET", metadata={"tags": ["remove-input"]})
    book.write("docs/n.ipynb", notebook(warns, note))
    book.write("docs/index.md", "[n](n.ipynb)")
    assert "n.ipynb is linked to and is no page" in book.failed_build()
    book.settings("notebooks: [n.ipynb]")
    book.build("--strict")
    assert "UserWarning: careful" in book.text("n")
    assert [name for name, data in book.files().items() if b"SECRET" in data] == []
    assert book.ashcore("verify", "site").returncode == 0


def test_unclosed_markup_ends_with_its_cell(book):
    cells = [
        prose("# Title\nOne <i>open"),
        prose("Two costs $"),
        prose("Three x$ too"),
        prose("</div>\n\nFour\n\n<div class='wide'>"),
        prose("Five <br> <b>bold</b>"),
    ]
    book.write("docs/n.ipynb", notebook(*cells))
    book.write("mkdocs.yml", MATERIAL_CONFIG + "nav: [index.md, n.ipynb]\n")
    book.build()
    page = LexborHTMLParser((book.site / "n/index.html").read_bytes())  # It parses as a browser.
    shown = [" ".join(each.text().split()) for each in page.css("article > p")]
    assert shown[:5] == ["One open", "Two costs $", "Three x$ too", "Four", "Five bold"]
    assert "".join(each.text() for each in page.css("article i")).strip() == "open"


def test_a_download_spells_out_the_references_in_a_cell_with_a_claim(book):
    book.write("docs/index.md", "$$ x = y $$ {#eq-a}")
    said = prose('{% claim x > 0 %}Positive.{% endclaim %} See {{ ref("eq-a") }}.')
    book.write("docs/n.ipynb", notebook(code("x = 2"), said))
    book.settings("notebooks: [n.ipynb], math: true")
    book.build("--strict")
    text = "".join(json.loads(book.read("site/n.ipynb"))["cells"][1]["source"])
    assert text.strip() == "Positive. See Equation 1."


def test_diff_reports_an_edit_once_and_not_again_in_the_download(book):
    book.settings("notebooks: [n.ipynb]")
    book.write("docs/n.ipynb", notebook(prose("Three hens lay eggs.")))
    book.commit()
    book.write("docs/n.ipynb", notebook(prose("Four hens lay eggs.")))
    changes = json.loads(book.ashcore("diff", "HEAD", "--json").stdout)["changes"]
    assert [each["kind"] for each in changes] == ["text"]


@pytest.mark.parametrize("tag", ["remove-cell", "remove-output"])
def test_diff_does_not_blame_chance_for_an_output_that_a_tag_removes(book, tag):
    book.settings("notebooks: [n.ipynb]")
    book.write("docs/n.ipynb", notebook(code("x = 2"), code("print(x)")))
    book.commit()
    book.write("docs/n.ipynb", notebook(code("x = 2"), code("print(x)", tag)))
    report = book.ashcore("diff", "HEAD").stdout
    assert report.partition("Cause\n")[2].startswith("  docs/n.ipynb changed.\n\n"), report


def test_diff_does_blame_chance_for_an_output_that_varies(book):
    book.settings("notebooks: [n.ipynb]")
    book.write("docs/n.ipynb", notebook(code("import datetime\nprint(datetime.datetime.now())")))
    book.commit()
    assert "may differ from run to run" in book.ashcore("diff", "HEAD").stdout


def test_prices_stay_text_beside_formulas(book):
    lines = [
        r"It is $5 to $8. The mean is $\bar{h}$.",
        "Pay is $18,000 to $27,000.",
        "So $2 xy $ too.",
    ]
    book.settings("notebooks: [n.ipynb], math: true")
    book.write("docs/n.ipynb", notebook(*map(prose, lines)))
    book.build("--strict")
    page = book.page("n")
    assert (len(page.select("math")), page.select(".arithmatex")) == (2, [])
    assert "It is $5 to $8. The mean is" in page.text and lines[1] in page.text
