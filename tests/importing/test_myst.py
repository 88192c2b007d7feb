"""A Jupyter Book, taken with `ashcore new --from` and built."""

import json

import pytest

from ashcore.pages.formats.dialects.glue import keys_glued
from tests.books import Book, words
from tests.importing.projects import imported
from tests.pages.test_notebooks import code, notebook, prose
from tests.publish.printed import pages_of, tool

CONFIG = """
title: Brooks
title: Rivers
bibtex_bibfiles: [works.bib]
parse: {myst_substitutions: {river: "*Nile*"}}
sphinx: {config: {intersphinx_mapping: {sea: ["https://example.org/sea/", null]}}}
"""
TOC = """
format: jb-book
root: intro
parts:
  - caption: Water
    numbered: true
    chapters: [{file: flow, sections: [{file: sub/text}]}, {file: notes}]
"""
FLOW = """
---
kernelspec: {name: python3, language: python}
---
(flow)=
# Flow

```{code-cell} ipython3
:tags: [remove-cell]
from myst_nb import glue
rates = [1.256]
glue("rate", rates[0])
glue("rates", rates)
rates.append("unseen")
```

+++ {"tags": ["remove-cell"]}

- This is removed.

```{code-cell}
---
tags: [remove-stdout]
mystnb: {remove_code_source: true}
---
print("removed")
```

\\begin{align*}
a = b %\\label{old}
\\end{align*}

+++

(rate)=
## The rate

% A comment
It is {eval}`len(rates)`. Or {glue:text}`rate:.2f`.

$$ a &= 1 \\\\ b &= \\operatorname{\\mathbb{E}} \\text{p_q} $$

```{math}
:label: rate
    q = a v
```

```{figure} dot.svg
:name: dot
A dot
```

```{prf:theorem} Mass
:label: mass
None is lost.
```

```{exercise}
:label: sum
Add.
```

```{solution-start} sum
```
```{code-cell} ipython3
:load: sum.py
```
```{solution-end}
```

```{code-cell}
:label: late
:tags: [remove-cell]
"far" + "down"
```

![](#late)

```{include} part.md
```
"""
TEXTS = {
    "{ref}`rate`, {doc}`../flow`, [](#flow), {ref}`this <flow>`": "The rate, Flow, Flow, this",
    "{eq}`rate`, {numref}`dot`, {numref}`Plate %s <dot>`": "(1.1), Fig. 1.1, Plate 1.1",
    "{prf:ref}`mass`, {ref}`sum`": "Theorem 1.1, Exercise 1.1",
    "{cite}`book`, {cite:t}`book`": "(Reed 2001), Reed (2001)",
    "{glue:text}`rate:.1f` of {glue:}`rates`": "1.3 of 1.256",
    "One $a +\nb$ is $c +\nd$ $e$, $f\n\\ne g$ - so.": "One a+b is c+d e, f≠g - so.",
    "{{ river }} and {{ stays }}": "Nile and {{ stays }}",
    ":::{note}\nBody\n:::": "Note Body",
    "```{dropdown} More\nBody\n```": "More Body",
    "```{list-table}\n:header-rows: 1\n* - a\n  - b\n* - 1\n  - 2\n```": "a b 1 2",
    "```{literalinclude} ../sum.py\n:lines: 2\n```": "a + 2",
    "```{only} latex\nPaper\n```\n\n```{raw} html\n<b>Screen</b>\n```": "Screen",
    "- So:\n\\begin{align*}\na\n\\end{align*}": "So: a",
    "| a |\n|-|\n| $A\\|B$ |": "a A|B",
    "```{code} py\n:caption: Mine\n:name: c\n1\n```\n{numref}`c` {ref}`c`": (
        "Listing 1.1. Mine 1 Listing 1.1 Mine"
    ),
    "\\begin{align*}a\\end{align*} b\n\n\\begin{align*}c\\end{align*}": "a b c",
    "{doc}`waves <sea:waves>`": "waves",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    tool("pandoc")
    texts = "\n\n".join(f"::::case\n{each}\n::::" for each in TEXTS)
    cells = prose("# Notes\n```{note}\nSee {ref}`rate`.\n```"), code("41 + 1"), prose("End")
    files = {
        "_config.yml": CONFIG,
        "_toc.yml": TOC,
        "works.bib": "@book{book, author = {Reed, A.}, title = {Rivers}, year = 2001}",
        "intro.md": "# Welcome\n\n```{tableofcontents}\n```",
        "flow.md": FLOW.lstrip(),
        "part.md": "Included.\n\n```{only} latex\nPaper\n```",
        "sum.py": "a = 5\na + 2",
        "dot.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
        "sub/text.md": f"# Text\n\n{texts}",
        "notes.ipynb": notebook(*cells, code("'removed'", "remove-cell")),
    }
    return imported(tmp_path_factory.mktemp("myst"), files)


def test_the_text_reads_as_in_jupyter_book(built):
    page = built.page("sub/text")
    assert [words(each) for each in page.select(".case")] == [*TEXTS.values()]
    assert page.find("a", string="waves")["href"] == "https://example.org/sea/waves.html"
    assert page.find("a", string="The rate")["href"] == "../flow.html#rate"
    titles = [words(built.page(each).h1) for each in ("", "flow", "sub/text", "notes")]
    assert words(built.page().ul) == "1. Flow 2. Notes"
    assert titles == ["Welcome¶", "1. Flow¶", "1.2 Text¶", "2. Notes¶"]


def test_cells_run_inside_boxes_and_the_site_verifies(built):
    assert "It is 2. Or 1.26." in built.text("flow")
    assert words(built.page("flow").select_one("[data-box=solution]")).endswith("7")
    assert built.ashcore("verify", "site").returncode == 0


def test_a_notebook_is_read_as_myst_and_offered_without_what_it_hides(built):
    assert "Note See The rate. 41 + 1 42 End" in built.text("notes")
    cells = json.loads(built.read("site/notes.ipynb"))["cells"]
    assert ["".join(each["source"])[:7] for each in cells] == ["# Notes", "41 + 1", "End"]


def test_nothing_hidden_is_published(built):
    assert "'fardown' Included." in built.text("flow")
    assert not [name for name in built.files() if name.startswith(("part", "sum"))]
    site = b"".join(data for name, data in built.files().items() if "assets/" not in name)
    assert not [each for each in (b"A comment", b"unseen", b"Paper", b"removed") if each in site]


def test_it_prints(built):
    assert built.ashcore("pdf", "-o", "book.pdf").returncode == 0
    text = " ".join(pages_of(built.root / "book.pdf"))
    assert text.count("Paper") == 2
    assert "Solution to Exercise 1.1" in text


def test_a_project_of_mystmd_and_what_it_cannot_carry_over(tmp_path):
    book = Book(tmp_path, config="")
    config = r"project: {title: T, math: {'\R': '\mathbb{R}'}, toc: [{file: a.md}]}"
    book.write("theirs/myst.yml", config)
    book.write("theirs/a.md", "# A\n\n$\\R$\n\n```{odd}\nKept\n```\n\n```{odd}\n```\n")
    said = book.ashcore("new", ".", "--from", "theirs").log
    assert "2 × the directive {odd} is not supported" in said
    assert "first at a.md:5" in said
    assert "docs/a.md:5" in book.build().log
    assert "ℝ {odd} Kept" in book.text()


def test_a_label_that_two_pages_use_gives_neither_a_wrong_number(book):
    book.settings("dialect: myst")
    for name in "ab":
        book.write(f"docs/{name}.md", "```{prf:lemma}\n:label: x\nIt.\n```\n\n{prf:ref}`x`")
    book.write("docs/c.md", "```{prf:lemma}\n:label: y\n```\n" * 2 + "{prf:ref}`y`")
    assert "the label 'x' is taken" in book.build().log
    assert (book.text("a"), book.text("b")) == ("Lemma 1 It. Lemma 1", "Lemma 2 It. Lemma 2")
    assert book.text("c") == "Lemma 3 Lemma 4 Lemma 3"


def test_a_block_that_ends_with_the_one_around_it_is_only_a_warning(book):
    book.settings("dialect: myst")
    book.write("docs/index.md", "```{note}\nOuter\n\n```{hint}\nInner\n```\n\nAfter")
    assert "index.md:4: this ```{hint} has no closing" in book.build().log
    assert words(book.page().select_one(".note .tip")) == "Hint Inner"
    book.write("docs/index.md", "````{tip}\n```\ncode\n````\n\n## After")
    assert "index.md:2: this ``` has no closing" in book.build().log
    assert book.page().h2.text == "After"


def test_a_figure_is_glued_as_it_is_at_that_moment(book):
    book.settings("dialect: myst, cells: {include: false}")
    cell = "from myst_nb import glue\nfrom matplotlib.figure import Figure\nf = Figure()\n"
    cell += "f.text(0, 0, 'a')\nglue('a', f)\nf.text(.5, .5, 'b')\nglue('b', f)"
    shown = "```{glue} a\n```\n\n```{glue} b\n```"
    book.write("docs/index.md", f"```{{code-cell}}\n{cell}\n```\n\n{shown}")
    book.build("--strict")
    first, second = (len(each.select("g")) for each in book.page().select("figure svg"))
    assert first < second


def test_a_misspelt_tag_that_should_remove_a_cell_is_a_warning(book):
    book.settings("dialect: myst")
    book.write("docs/index.md", "```{code-cell}\n:tags: [remove-cel]\n1\n```")
    assert "did you mean 'remove-cell'" in book.failed_build("--strict")


def test_genindex_is_filled_and_an_old_site_is_left_behind(tmp_path):
    files = {
        "_toc.yml": "format: jb-book\nroot: intro\nchapters:\n- file: genindex",
        "_config.yml": "title: T",
        "intro.md": "# Home\n\n```{index} Simulator\n```\nText.",
        "genindex.md": "# Index",
        **dict.fromkeys(["old.pdf", "old/searchindex.js"], "withdrawn"),
    }
    new = imported(tmp_path, files)
    assert "Simulator" in new.text("genindex") and not (new.root / "docs/old").exists()
    assert "old.pdf" not in new.files()


def test_a_glue_that_is_commented_out_glues_nothing():
    code = '# glue("a", 1)\nglue("b", 2)  # Keep it.'
    assert (
        keys_glued(code)
        == keys_glued(json.dumps({"source": code.splitlines(True)}, indent=1))
        == ["b"]
    )


def test_a_listing_keeps_its_label_and_its_place_and_a_width_its_unit(book):
    book.settings("dialect: myst")
    book.write("docs/p.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    listing = "```{code-block} python\n:name: splines\n:caption: Cap\n" + "x = 1\n" * 13 + "```"
    page = ["# Splines", "```{image} p.svg\n:width: 0.5in\n```", *["Line."] * 25, listing, "After."]
    book.write("docs/index.md", "\n\n".join(page))
    book.build("--strict")
    assert [each.name for each in book.page().select("#splines")] == ["figure"]
    assert book.page().img["width"] == "48"
    assert book.ashcore("pdf", "-o", "b.pdf").returncode == 0
    assert "After." in " ".join(pages_of(book.root / "b.pdf")).partition("x = 1")[2]


def test_a_chapters_own_bibliography_has_only_its_works(tmp_path):
    own = "\n\n```{bibliography}\n:filter: docname in docnames\n```"
    files = {
        "_toc.yml": "format: jb-book\nroot: index\nchapters:\n- file: b",
        "_config.yml": "bibtex_bibfiles: [w.bib]",
        "w.bib": "".join(f"@book{{{k}, author = {{{k}}}, year = 2001}}\n" for k in ("Ash", "Elm")),
        "index.md": f"# A\n\n{{cite:p}}`Ash`{own}",
        "b.md": f"# B\n\n{{cite:p}}`Elm`{own}",
    }
    book = imported(tmp_path, files)
    for name, key in {"": "Ash", "b": "Elm"}.items():
        assert [each["id"] for each in book.page(name).select(".ash-references li")] == [
            f"ref-{key}"
        ]
        assert book.page(name).select_one(".ash-citation a")["href"] == f"#ref-{key}"
