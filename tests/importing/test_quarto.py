"""A Quarto book, taken with `ashcore new --from` and built."""

import pytest

from tests.books import Book, words
from tests.importing.projects import imported
from tests.pages.test_notebooks import notebook, prose
from tests.publish.printed import pages_of, tool

CONFIG = """
project: {type: book}
book:
  title: Rivers
  repo-url: https://example.org
  chapters: [index.qmd, {part: Water, chapters: [flow.qmd, text.qmd]}, draft.qmd]
profile: {group: [[web, paper]]}
lang: en-GB
bibliography: works.bib
execute: {echo: false}
"""
FLOW = """
# Flow {#sec-flow}

{{< include _setup.qmd >}}

## Rate {#sec-rate}

The rate is `{python} rate`, or {{ rate }}. Braces {{ stay }}.
{% claim rate > 2 %}Fast.{% endclaim %}

```{python}
#| label: fig-plot
#| fig-cap: "A *plot*"
import xml.etree.ElementTree as ET
ET.fromstring('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
```

$$
q = a v
$$ {#eq-flow}

::: {#thm-mass}
## Mass
None is lost.
:::

| a | b |
|---|---|
| `x|y` | 2 |

: Sizes {#tbl-sizes}

::: {.content-hidden}
Secret {{ rate * 111111 }}
:::
"""
TEXTS = {
    "@sec-rate---and @sec-flow, [-@fig-plot]": "Section 1.1—and Chapter 1, 1.1",
    "@sec-data": "Appendix A",
    "@eq-flow, @thm-mass, @tbl-sizes [@book]": "Equation 1.1, Theorem 1.1, Table 1.1 (Reed 2001)",
    "::: {.callout-tip}\n## Title\nBody\n:::": "Title Body",
    "::: panel-tabset\n## One\nFirst\n\n## Two\nSecond\n:::": "OneTwo First Second",
    "{{< var river >}} in {{< meta title >}}": "Nile in Rivers",
    "It costs $5 or $6, and H~2~O is [small]{.smallcaps}.": "It costs $5 or $6, and H2O is small.",
    "1. Why:\n    i. one\n    ii. two": "Why: one two",
    r"$\color{#E9692C}{x}$": "x",
    "#### Deep {#sec-deep}\n\n@sec-deep": "2.0.0.1 Deep¶ Section 2.0.0.1",
    '<div class="a">\n$$\nx\n$$\n</div>\n<div>The $y$ is **b**.\n</div>': "x The y is b.",
    "- <p>*a* b</p>\n\n<span>\n*c*\n</span>\n\n<table><tr><td>$d$</td></tr></table>": "a b c d",
    "[Flow](flow.html#sec-rate)": "Flow",
    "::: {.callout}\nPlain\n:::": "Plain",
    "One $a +\nb$ is [@sec-rate;\n@sec-flow] too.": "One a+b is Section 1.1, Chapter 1 too.",
    "Term\n:   Meaning": "Term Meaning",
    "+---+-----+\n| a | b   |\n+===+=====+\n| 1 | - x |\n+---+-----+": "a b 1 x",
    "| a | b |\n|--|--|--|\n| as {1,} | 2 |": "a b as {1,} 2",
    "A [Secret [x] *y*]{.content-hidden}[b]{.content-visible when-format=html}.": "A b.",
    "```{.python .content-hidden}\nSecret\n```": "",
    "::: {#tip-a .callout-tip title=T}\nSee @tip-a.\n:::": "Tip 2.1: T See Tip 2.1.",
    r"$\text{5% & more}$": "5% & more",
    "| a | b |\n|-|-|\n| $A|B$ | $\\|x$ |": "a b A|B ‖x",
    "  a   b\n---- ---\n  1   2\n  3   4\n\n: Simple": "Simple a b 1 2 3 4",
    "--------\na    b\n---- ---\n1    x\n     y\n\n2    z\n--------": "a b 1 x y 2 z",
    "A <!-- Secret\n\nSecret --> b": "A b",
    "(@) one\n(@good) two\n\nAs (@good).\n\n3. c\n#. d": "one two As (2). c d",
    "::: hidden\n$$\\newcommand{\\q}{z}$$\nSecret\n:::\n\n$\\q$": "z",
    "\\providecommand{\\r}{y}\n\n$\\r$": "y",
    "::: {#tbl-w}\n| a |\n|-|\n\n: One {#tbl-x}\n\nAll\n:::\n\n@tbl-x": (
        "Table 2.1. All (a) One a Table 2.1 (a)"
    ),
    "A:\n$$\n\\begin{matrix}a\\end{matrix}.\n$$\n\nB\n\n$$\n\\begin{matrix}b\\end{matrix}\n$$": (
        "A: a. B b"
    ),
    "1. $$\n" + "   - a list item of some length\n" * 12: " ".join(
        ["$$", *["a list item of some length"] * 12]
    ),
    "Rate $f$\n: is": "Rate f is",
    "1.  One\n\n    a.  A:\n$$\nx\n$$\n\n    b.  B $y$": "One A: x B y",
    "[By @book here.]{.aside}": "By Reed (2001) here.",
    "$x = {{ live(2 | fixed(1)) }} {{ live('%+d' % 3) }}$": "x=2.0+3",
    "[A]{.content-visible when-profile=web}[Secret]{.content-hidden when-profile=web}": "A",
    "Text\n- is no list": "Text - is no list",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    tool("pandoc")
    theirs = Book(tmp_path_factory.mktemp("theirs"), config="")
    texts = "\n\n".join(f"::: {{.case}}\n\n{each}\n\n:::" for each in TEXTS)
    files = {
        "_quarto.yml": CONFIG,
        "_quarto-web.yml": "book: {appendices: [data.qmd]}",
        "_variables.yml": "river: Nile",
        "works.bib": "@book{book, author = {Reed, A.}, title = {Rivers}, year = 2001}",
        "index.qmd": b"\xef\xbb\xbf# Preface {.unnumbered}\r\n\r\nA note.^[Inline.]\r\n",
        "flow.qmd": FLOW,
        "_setup.qmd": "```{python}\nrate = int(open('in/rate.txt').read())\n```\n",
        "in/rate.txt": "3",
        "text.qmd": f"# Text\n\n{texts}",
        "draft.qmd": "---\ntitle: Later\ndraft: true\n---\nUnfinished",
        "data.qmd": "# Data {#sec-data}",
        "_book/old.html": "old",
    }
    for name, text in files.items():
        theirs.write(name, text)
    book = Book(tmp_path_factory.mktemp("ours"), config="")
    book.theirs, book.said = theirs, book.ashcore("new", ".", "--from", theirs.root).log
    assert "Wrote" in book.said
    book.build("--strict")
    return book


def test_the_files_are_copied_as_they_are_and_the_rest_is_listed(built):
    for name in ("index.qmd", "_setup.qmd", "in/rate.txt"):
        assert (built.root / "docs" / name).read_bytes() == (built.theirs.root / name).read_bytes()
    assert not (built.root / "docs/_book").exists()
    assert "1 × a setting in _quarto.yml: book.repo-url" in built.said


def test_the_text_reads_as_in_quarto(built):
    assert [words(each) for each in built.page("text").select(".case")] == [*TEXTS.values()]
    assert words(built.page().select_one(".footnote")).startswith("Inline.")


def test_cells_values_and_claims_are_live(built):
    page = built.page("flow")
    assert "The rate is 3, or 3. Braces {{ stay }}. Fast." in words(page)
    assert page.select_one("#fig-plot figcaption em").text == "plot"
    assert page.select_one("td code").text == "x|y"
    assert built.ashcore("verify", "site").returncode == 0


def test_nothing_hidden_is_published(built):
    site = b"".join(data for name, data in built.files().items() if "assets/" not in name)
    assert not [each for each in (b"Secret", b"333333", b"Unfinished", b"open(") if each in site]


def test_it_prints(built):
    assert built.ashcore("pdf", "-o", "book.pdf").returncode == 0
    text = " ".join(pages_of(built.root / "book.pdf"))
    assert "Theorem 1.1 (Mass)" in text
    assert "First" in text
    assert "ii. two" in text
    assert "Second" in text


def test_an_edit_runs_only_what_it_must_and_errors_name_the_authors_line(book):
    book.write("docs/a.qmd", "# A\n\n{{< include _b.qmd >}}\n\nIt is `{python} n`.\n")
    book.write("docs/_b.qmd", "Intro\n\n```{python}\nn = 1\n```\n")
    with book.serve() as server:
        server.wait_for("It is 1.", "a/")
        book.replace("docs/a.qmd", "It is", "Now it is")
        server.wait_for("Now it is 1.", "a/")
        assert server.log.count("running a-qmd") == 1
        book.replace("docs/_b.qmd", "n = 1", "n = 2")
        server.wait_for("Now it is 2.", "a/")
    book.replace("docs/_b.qmd", "n = 2", "n = 2\n1 / 0")
    assert "docs/_b.qmd:5: ZeroDivisionError" in book.failed_build()


def test_what_is_not_supported_is_kept_with_a_warning(book):
    book.write("docs/a.qmd", "# A\n\n```{r}\nmean(x)\n```\n\n{{< lipsum 1 >}} @fig-none\n")
    book.write("docs/b.qmd", "# B\n\n```{r, include=FALSE}\nhidden\n```\n")
    log = book.failed_build("--strict")
    assert "a.qmd:3: this r cell" in log
    assert "a.qmd:7: the shortcode 'lipsum'" in log
    assert "a.qmd:7: nothing has the label 'fig-none'" in log
    book.build()
    assert "mean(x) {{< lipsum 1 >}} fig-none" in book.text("a")
    assert book.text("b") == "B"
    book.write("docs/b.qmd", "Before\n\n<!-- open\n\n## After")
    assert "b.qmd:3: this comment has no closing" in book.build().log
    assert book.page("b").h2.text == "After"
    book.write("docs/b.qmd", "$$ \\foo $$\n\n```{python}\n#| output: asis\nprint('@fig-a')\n```")
    book.write("mkdocs.yml", f"{book.read('mkdocs.yml')}nav: [b.qmd]\n")
    done = book.ashcore("pdf", "-o", "book.pdf")
    assert "`@fig-a` is shown as it is" in done.log
    assert "\\foo" in " ".join(pages_of(book.root / "book.pdf"))


def test_their_syntax_in_an_ordinary_page_with_cells_is_a_warning(book):
    uses = ["::: {.callout-note}", "See @fig-a", "{ref}`a`", "```{r}\n1\n```"]
    shown = "`@fig-b`\n\n````text\n```{r}\n::: {.a}\n````"
    book.write("docs/index.md", "\n\n".join(["```{python}\n1\n```", shown, *uses]))
    assert book.try_build("--strict").log.count("is Quarto's or MyST's syntax") == len(uses)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("_quarto.yml", "book: {chapters: [b.qmd]}", "there is no chapter 'b.qmd'"),
        ("_quarto.yml", "book: [", "_quarto.yml:2: not valid YAML"),
        ("a.qmd", "{{< include a.qmd >}}", "a.qmd:1: the includes go round in a circle"),
        (
            "a.qmd",
            "{{< include ../../x.qmd >}}",
            "a.qmd:1: the included file ../../x.qmd is outside",
        ),
        ("a.qmd", "{{< include ../x.qmd >}}", "a.qmd:1: the included file ../x.qmd is outside"),
        ("a.qmd", "Text\n\n::: {.callout-note}\nOpen", "a.qmd:3: this :::{.callout-note} has no"),
        ("a.qmd", "```{python}\n1", "a.qmd:1: this"),
    ],
)
def test_a_broken_project_leaves_nothing_behind(tmp_path, name, text, message):
    book = Book(tmp_path, config="")
    files = {
        "_quarto.yml": "book: {chapters: [a.qmd]}",
        "a.qmd": "# A",
        "../x.qmd": "x",
        name: text,
    }
    for path, content in files.items():
        book.write(f"theirs/{path}", content)
    done = book.ashcore("new", "ours", "--from", "theirs")
    assert done.returncode == 2
    assert message in done.log
    assert not (tmp_path / "ours").exists()


def test_a_website_keeps_the_pages_that_no_menu_lists(tmp_path):
    menus = (
        "{left: [index.qmd, {text: More, menu: [a.html]}], right: [{icon: x, href: 'mailto:a'}]}"
    )
    files = {
        "_quarto.yml": f"project: {{render: ['*.*', '!old/']}}\nwebsite: {{navbar: {menus}}}",
        "index.qmd": "# Home\n\n[Lab](lab.html)",
        "lab.ipynb": notebook(prose("# Lab")),
        **dict.fromkeys(["a.qmd", "other.qmd", "_part.qmd", "README.md", "old/b.qmd"], "# A"),
    }
    pages = {name for name in imported(tmp_path, files).files() if name.endswith(".html")}
    assert pages == {"404.html", "index.html", "a.html", "lab.html", "other.html"}


def test_a_chapters_first_heading_is_its_title_at_any_level(tmp_path):
    files = {
        "_quarto.yml": "book: {chapters: [index.qmd, b.qmd]}\nbibliography: w.bib",
        "w.bib": "@book{k, author = {Reed, A.}, title = {Rivers}, year = 2001}",
        "index.qmd": "## Schedule {.unnumbered}",
        "b.qmd": "## Basics\n\n@sec-x, @k[p. 8] $\\text{a\\qquad}$\n\n## Tools {#sec-x}",
    }
    page = imported(tmp_path, files).page("b")
    assert [words(each).rstrip("¶") for each in page.select("h1, h2")][:2] == [
        "1. Basics",
        "1.1 Tools",
    ]
    assert words(page.p) == "Section 1.1, Reed (2001, 8) a"
