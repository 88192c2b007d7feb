import json
import random
import re
import shutil
import zipfile

import pytest
from bs4 import BeautifulSoup
from PIL import Image

from ashcore.engine.cells.options import read_cell
from tests.books import MATERIAL_CONFIG, Book, static_server, words
from tests.publish.printed import epubcheck, output_of, pages_of, squeezed

CONFIG = MATERIAL_CONFIG.replace("  - pymdownx.arithmatex: {generic: true}\n", "")
PLOTS = """
from IPython.display import SVG, display
for size in (1, 2):
    display(SVG(f'<svg xmlns="http://www.w3.org/2000/svg" width="400" height="{size}00"/>'))
"""
GROWTH = r"""
# Growth {#sec-growth}

## Interest on $x$ {#sec-interest}

Money{{ indexed("Interest", sub="compound") }} grows. {{ indexed("Émile") }}

{% box "theorem", label="thm-lln", title="Large numbers, by $\beta$ and {{ n }}" %}
- The mean settles.
- {% claim n == 2 %}Two.{% endclaim %}

{% box "proof" %}It does.{% endbox %}
{% endbox %}

### Deeper {#sec-deeper}

!!! note
    {% box "exercise", label="exr-one" %}
    Count. {{ indexed("interest") }}
    {% endbox %}

## Aside {-}

### Under it {#sec-under}

## Plots

```{python}
#| label: fig-both
#| fig-cap: With `code`, [@key], {{ ref("eq-e") }} and {{ n }}
#| fig-subcap: ["*One* R*", "two r*"]
#| layout-ncol: 2
#| code-fold: true
#| code-summary: Show **it**
n = 2
PLOTS
```
1. After.

$$ e $$ {#eq-e}

{% for name in ["u", "v"] %}
{{ table(a.t, caption="Of {{ name }}, _by_ $\underline{x}$") }}
{% endfor %}

{{ a.t }} {{ table(a.t, caption=a.text) }}

{% if printing %}On paper, {{ a.paper }}.{% else %}On screen.{% endif %}
""".replace("PLOTS", PLOTS.strip())
ANSWERS = """
---
ashcore: {appendix: true}
---
# Answers {#sec-answers}

{% box "solution", of="exr-one" %}
```{python}
#| tbl-cap: Plain
from ashcore.results import Table
Table(["x"], [[1]])
```
{% endbox %}

{% box "proof", of="thm-lln", label="prf" %}Again.{% endbox %}
"""
PREFACE = """
---
ashcore: {numbered: false}
---
# Preface {#sec-preface}

{% for each in "sec-preface sec-growth sec-interest sec-deeper sec-under sec-answers sec-plain \
thm-lln exr-one fig-both fig-both-2 eq-e prf".split() %}
- {{ ref(each) }} / {{ ref(each, bare=true) }}
{% endfor %}

{{ book_index() }}
""".replace("\\\n", "")
NAV = "nav: [index.md, Own title: plain.md, growth.md, answers.md]\n"


def textbook(root, settings="numbering: chapter"):
    book = Book(root, CONFIG + NAV)
    book.settings(f"math: true, bibliography: r.bib, {settings}")
    book.write("r.bib", "@book{key, author={Ivy, A.}, title={T}, year=2000}")
    values = '{"t": Table(["x"], [[1]], "From *code*"), "text": "*a* <b>", "paper": 7054391}'
    book.analysis("a", f"return {values}", top="from ashcore.results import Table")
    book.write("docs/plain.md", "# Nothing live\n\n## One\n\n#### Two {#sec-plain}\n")
    for name, text in {"index": PREFACE, "growth": GROWTH, "answers": ANSWERS}.items():
        book.write(f"docs/{name}.md", text.lstrip())
    return book


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    book = textbook(tmp_path_factory.mktemp("textbook"))
    book.build("--strict")
    return book


def texts(element, selector):
    return [words(each) for each in element.select(selector)]


def test_headings_are_numbered_in_the_page_the_navigation_and_the_contents(built):
    headings = ["2. Growth", "2.1 Interest on x", "2.1.1 Deeper", "Aside", "Under it", "2.2 Plots"]
    assert texts(built.page("growth"), "h1, h2, h3") == [*headings, "References"]
    whole = BeautifulSoup(built.read("site/growth/index.html"), "html.parser")
    assert texts(whole, ".md-sidebar--secondary a") == headings[1:]
    in_menu = texts(whole, ".md-nav--primary > ul > li > a")
    assert in_menu == ["Preface", "1. Own title", "2. Growth", "Appendix A. Answers"]
    assert not [name for name, data in built.files().items() if b"ashlate" in data]


def test_a_reference_says_what_its_target_is(built):
    assert texts(built.page(), "article > ul > li") == [
        *("Preface / Preface", "Chapter 2 / 2", "Section 2.1 / 2.1", "Section 2.1.1 / 2.1.1"),
        *("Under it / Under it", "Appendix A / A", "Section 1.1.1 / 1.1.1", "Theorem 2.1 / 2.1"),
        *("Exercise 2.1 / 2.1", "Figure 2.1 / 2.1", "Figure 2.1 (b) / 2.1 (b)"),
        *("Equation 2.1 / 2.1", "Proof of Theorem 2.1 / Proof of Theorem 2.1"),
    ]
    for link in built.page().select(".ash-ref, .ash-index a"):
        page, anchor = link["href"].split("#")
        assert built.page(page).find(id=anchor)


def test_boxes_nest_stay_in_place_and_link_to_their_solutions(built):
    page, answers = built.page("growth"), built.page("answers")
    assert texts(page, ".ash-box-title") == [
        "Theorem 2.1 (Large numbers, by 𝛽 and 2)".replace("𝛽", "β"),
        *("Proof", "Exercise 2.1"),
    ]
    assert texts(page, "#thm-lln > ul > li") == ["The mean settles.", "Two."]
    assert texts(page, "#thm-lln > .ash-box > p") == ["Proof", "It does."]
    link = page.select_one(".admonition > #exr-one > .ash-to-solution > a")
    assert link["href"] == "../answers/#solution-exr-one"
    solution = answers.select_one("details#solution-exr-one:not([open])")
    assert words(solution.summary) == "Solution to Exercise 2.1"
    assert solution.summary.a["href"] == "../growth/#exr-one"
    assert texts(solution, "figcaption") == ["Table A.1. Plain CSV"]


def test_a_typed_caption_is_markdown_and_a_computed_one_is_text(built):
    page = built.page("growth")
    assert texts(page, "figcaption") == [
        *("(a) One R* SVG", "(b) two r* SVG"),
        "Figure 2.1. With code, (Ivy, 2000), Equation 2.1 and 2",
        *("Table 2.1. Of u, by x CSV", "Table 2.2. Of v, by x CSV"),
        *("Table 2.3. From *code* CSV", "Table 2.4. *a* <b> CSV"),
    ]
    assert texts(page, "figcaption :is(em, code), summary strong") == [
        "it",
        "One",
        "code",
        "by",
        "by",
    ]
    assert texts(page, "article > ol > li") == ["After."]
    assert not [each for each in page.select("p") if not each.contents]


def test_the_index_has_each_term_once_in_order(built):
    index = built.page().select_one(".ash-index")
    assert texts(index, "p, li") == [
        "E",
        "Émile, 2.1",
        "I",
        "Interest, 2.1.1compound, 2.1",
        "compound, 2.1",
    ]


def test_the_site_verifies_and_has_no_value_that_is_only_printed(built):
    assert built.ashcore("verify", "site").returncode == 0
    assert "On screen." in built.text("growth")
    assert not [name for name, data in built.files().items() if b"7054391" in data]


def test_the_pdf_and_the_epub_have_it_all_even_from_frozen_results(built, tmp_path):
    book = textbook(tmp_path)
    book.analysis(
        "a",
        book.read("a_code.py").split("():\n")[1].replace("7054391", "int(open('n').read())"),
        top="from ashcore.results import Table",
    )
    book.write("n", "7054391")
    book.write(".gitignore", "n\nsite\n__pycache__\n")
    book.git("init")
    assert (done := book.ashcore("freeze")).returncode == 0, done.log
    (book.root / "n").unlink()
    shutil.rmtree(book.root / ".ashcore")
    for form in ("pdf", "epub"):
        assert (done := book.ashcore(form, "-o", f"b.{form}")).returncode == 0, done.log
        assert not done.ran
    pages = pages_of(book.root / "b.pdf")
    at = next(at for at, text in enumerate(pages, 1) if "Money grows" in text)
    assert f"Émile, {at} I Interest, {at} compound, {at}" in " ".join(pages)
    for text in ("On paper, 7054391.", "Solution to Exercise 2.1", "(b) two r*", "2.1.1 Deeper"):
        assert squeezed(text) in squeezed("".join(pages))
    epubcheck(book.root / "b.epub")


def test_panels_stand_side_by_side_and_stack_on_a_phone(built, browser):
    with static_server(built.site) as url:
        for width, is_stacked in ((1200, False), (380, True)):
            page = browser.new_page(viewport={"width": width, "height": 800})
            page.goto(f"{url}growth/")
            first, second = (page.locator(f"#fig-both-{n}").bounding_box() for n in (1, 2))
            assert (first["x"] == second["x"], first["y"] == second["y"]) == (
                is_stacked,
                not is_stacked,
            )
            assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_without_the_setting_things_are_numbered_through_the_book(tmp_path):
    book = textbook(tmp_path, "cells: {echo: false}")
    book.build("--strict")
    said = texts(book.page(), "article > ul > li")
    assert [said[at] for at in (1, 2, 7)] == [
        "Growth / Growth",
        "Interest on x / Interest on x",
        "Theorem 1 / 1",
    ]
    assert "Table 5." in book.text("answers") and not book.page("answers").select(".ash-code")


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ('{% box "theorm" %}a{% endbox %}', "there is no box 'theorm'; did you mean 'theorem'?"),
        ('{% box "lemma", titel="a" %}a{% endbox %}', "no option 'titel'; did you mean 'title'?"),
        ('{% box "lemma" %}\na', "this {% box %} has no {% endbox %}"),
        ("{% endbox %}", "this {% endbox %} has no {% box %}"),
        ('{% box "solution" %}a{% endbox %}', "a solution names its exercise"),
        ('{% box "solution", of="exr-b" %}a{% endbox %}', "'exr-b'; did you mean 'exr-a'?"),
        ('{% box "solution", of="sec-a" %}a{% endbox %}', "no exercise has the label 'sec-a'"),
        ('{% box "lemma", label="exr-a" %}a{% endbox %}', "'exr-a' is taken, at docs/index.md:3"),
        ("## Again {#sec-a}", "the label 'sec-a' is taken, at docs/index.md:1"),
        ('{{ ref("sec-b") }}', "nothing has the label 'sec-b'; did you mean 'sec-a'?"),
        ('> {% box "lemma" %}\n> a\n\n{% endbox %}', "must have the same indentation"),
        ('{{ indexed("") }}', "indexed() takes a term"),
    ],
)
def test_a_mistake_is_an_error_at_its_line(book, text, error):
    book.write("docs/index.md", '# A {#sec-a}\n\n{% box "exercise", label="exr-a" %}a{% endbox %}')
    book.write("docs/z.md", f"# Z\n\n{text}\n")
    assert re.search(rf"docs/z.md:3: .*{re.escape(error)}", book.failed_build())


def test_mistakes_in_options_are_named(book):
    book.write("docs/index.md", "---\nashcore: {numberd: false, appendix: A}\n---\n# A")
    cell = '```{python}\n#| echo: false\n#| fig-cap: See {{ ref("fig-no") }}\nPLOTS```'
    book.write("docs/z.md", cell.replace("PLOTS", PLOTS))
    log = book.failed_build()
    assert "unknown key 'numberd'; did you mean 'numbered'?" in log
    assert "'appendix' should be true or false" in log
    assert "docs/z.md:3: ref(\"fig-no\"): nothing has the label 'fig-no'" in log
    book.settings("cells: {ecko: false, label: a, fig-width: wide}")
    log = book.failed_build()
    assert all(each in log for each in ("did you mean 'echo'", "is for one cell", "be inches"))


def test_sizes_of_figures_and_one_caption_for_several(book):
    plot = "import matplotlib.pyplot as plt\nprint(plt.rcParams['figure.figsize'])"
    cells = [f"#| fig-width: 3\n{plot}", plot, f"#| fig-cap: Both\n#| out-width: 40%{PLOTS}"]
    cells += [f"#| fig-cap: [A, B]\n#| layout-ncol: 2{PLOTS}"]
    book.write("docs/index.md", "\n\n".join(f"```{{python}}\n{each}\n```" for each in cells))
    book.build("--strict")
    page = book.page()
    assert texts(page, ".ash-output") == ["[3.0, 4.8]", "[6.4, 4.8]"]
    assert [each for each in texts(page, "figcaption") if each != "SVG"] == [
        *("Figure 1. Both", "Figure 2. A SVG", "Figure 3. B SVG")
    ]
    assert len(page.select('.ash-panels .ash-picture[style="width: 40%"]')) == 2
    book.replace("docs/index.md", "fig-width: 3", "fig-width: 5")
    book.build()
    assert "[5.0, 4.8]" in book.text()


def test_a_notebook_has_boxes_labels_and_captions(book):
    book.settings("notebooks: ['*.ipynb'], numbering: chapter")
    sources = [
        ("markdown", '# N\n## Part {#sec-p}\n{% box "example" %}\nIn {{ ref("sec-p") }}:'),
        ("code", f"#| fig-cap: '*Both* of {{{{ n }}}}'\nn = 2{PLOTS}"),
        ("markdown", "{% endbox %}\nAfter"),
    ]
    cells = [{"cell_type": kind, "source": text} for kind, text in sources]
    book.write("docs/n.ipynb", json.dumps({"nbformat": 4, "metadata": {}, "cells": cells}))
    book.build("--strict")
    box = book.page("n").select_one(".ash-box")
    assert words(box).startswith("Example 2.1 In Section 2.1:")
    assert words(box).endswith("Figure 2.1. Both of 2")
    assert "_ashcore" not in book.read("site/n.ipynb")


def test_the_preview_renumbers_other_pages(tmp_path):
    book = textbook(tmp_path)
    with book.serve() as server:
        server.wait_for("Section 1.1.1")
        book.replace("docs/plain.md", "## One", "## Zero\n\n## One")
        server.wait_for("Section 1.2.1")
        book.replace(
            "docs/plain.md", "# Nothing", "---\nashcore: {numbered: false}\n---\n# Nothing"
        )
        assert "Theorem 1.1" in server.wait_for("1.1.1 Deeper", "growth/")
        assert "Two / Two" in server.text()


def random_chapter(name, labels, chance):
    """Each target is followed by "is LABEL", and each reference comes after "to LABEL"."""
    parts = []
    for label in (each for each in labels if each.endswith(name)):
        parts.append(
            {
                "sec": f"{'#' * chance.randint(2, 4)} is {label} {{#{label}}}",
                "thm": f'{{% box "lemma", label="{label}", title="is {label}" %}}A.{{% endbox %}}',
                "tbl": f'{{{{ table(a.t, caption="is {label}", label="{label}") }}}}',
                "fig": f"![is {label}](p.svg){{#{label}}}",
            }[label[:3]]
        )
    parts += [f'to {each} {{{{ ref("{each}", bare=true) }}}};' for each in chance.sample(labels, 8)]
    chance.shuffle(parts)
    options = chance.choice(["{}", "{}", "{appendix: true}"])
    return f"---\nashcore: {options}\n---\n# {name}\n\n" + "\n\n".join(parts)


def assert_references_equal_targets(text, count):
    label = r"(?:sec|thm|tbl|fig)-[a-z]-page[a-z]"
    number = r"[\dA-Z](?:\.\d+)+"
    targets = {
        k: n for n, k in re.findall(rf"({number})\.? \(?is ({label})", " ".join(text.split()))
    }
    references = re.findall(rf"to ({label}) ({number})", " ".join(text.split()))
    assert len(references) == count
    assert references == [(key, targets[key]) for key, _ in references]
    assert len({(key[:3], value) for key, value in targets.items()}) == len(targets)
    return targets


@pytest.mark.parametrize("seed", range(1))
def test_after_any_reordering_each_reference_equals_its_target(tmp_path, seed):
    chance, book = random.Random(seed), Book(tmp_path, CONFIG)
    book.settings("numbering: chapter, math: true")
    book.analysis("a", 'return {"t": Table(["x"], [[1]])}', top="from ashcore.results import Table")
    book.write("docs/p.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="90"/>')
    names, config = [f"page{each}" for each in "abcde"], book.read("mkdocs.yml")
    kinds = ("sec", "thm", "tbl", "fig")
    labels = [f"{kind}-{each}-{name}" for kind in kinds for each in "xyz" for name in names]
    for name in names:
        book.write(f"docs/{name}.md", random_chapter(name, labels, chance))
    found = []
    for _ in range(2):
        chance.shuffle(names)
        book.write("mkdocs.yml", f"{config}nav: {[f'{name}.md' for name in names]}")
        book.build()
        assert [book.ashcore(f, "-o", f"b.{f}").returncode for f in ("pdf", "epub")] == [0, 0]
        with zipfile.ZipFile(tmp_path / "b.epub") as epub:
            chapters = [epub.read(f"book/c{at}.xhtml").decode() for at in range(1, 6)]
        site, in_pdf, in_epub = (
            assert_references_equal_targets(text, 40)
            for text in (
                " ".join(map(book.text, names)),
                output_of("pdftotext", "-raw", tmp_path / "b.pdf", "-"),
                re.sub(r"<[^>]*>", "", re.sub("</(p|h.|figcaption|td)>", " ", "".join(chapters))),
            )
        )
        assert site == in_pdf == in_epub and len(site) == len(labels)
        found.append(site)
    assert found[0] != found[1]


def test_marks_and_formulas_in_awkward_places(tmp_path):
    book = Book(tmp_path, CONFIG)
    book.settings("notebooks: ['*.ipynb'], math: true, numbering: chapter")
    options = '#| label: fig-a\n#| fig-cap: ["By $\\beta$", "By $\\\\nu$ and $\\theta$"]'
    page = [
        '# Top {{ indexed("top") }}\n\n## Rate[^1] {{ indexed("$\\beta$ rule", sort="beta") }}',
        f"## Last\n\n```{{python}}\n{options}{PLOTS}```",
        '$$ a $$\n{#eq-a}\n\n{{ ref("fig-a-2") }}\n\n{{ book_index() }}',
        '[^1]: A note. {{ indexed("note") }}',
    ]
    book.write("docs/index.md", "\n\n".join(page))
    source = '$$\na\n$$ {#eq-b}\n\nSee {{ ref("eq-a") }}.\n\n$$\nc\n$$'
    notebook = {
        "nbformat": 4,
        "metadata": {},
        "cells": [{"cell_type": "markdown", "source": source}],
    }
    book.write("docs/n.ipynb", json.dumps(notebook))
    book.build("--strict")
    assert texts(book.page(), "figcaption") == [
        "Figure 1.1. By β SVG",
        "Figure 1.2. By ν and θ SVG",
    ]
    assert texts(book.page(), ".ash-index li") == ["β rule, 1.1", "note, 1", "top, 1"]
    assert "See Equation 1.1." in book.text("n")
    assert (done := book.ashcore("pdf", "-o", "b.pdf")).returncode == 0, done.log
    assert "".join(pages_of(tmp_path / "b.pdf")).count("A note.") == 1


def test_a_diff_names_the_chapters_that_moved_and_not_each_number(tmp_path):
    book = textbook(tmp_path)
    book.commit()
    book.replace("mkdocs.yml", "Own title: plain.md, growth.md", "growth.md, Own title: plain.md")
    changes = re.findall(r"\[\S*\d → \d.*", book.ashcore("diff", "HEAD").stdout)
    assert sorted(changes) == ["[1 → 2]. Nothing live", "[2 → 1]. Growth"]


def test_a_translation_is_checked_in_print_and_a_surplus_caption_gets_a_warning(book):
    book.write("mkdocs.yml", CONFIG.replace("[search, ashcore]", "[ashcore, i18n: I18N]"))
    book.replace(
        "mkdocs.yml",
        "I18N",
        "{languages: [{locale: en, name: E, default: true}, {locale: zh, name: Z}]}",
    )
    cell = f"```{{python}}\n#| fig-subcap: [$f(x, y)$, g]\na, b = 1, 2{PLOTS}```\n\n"
    book.write("docs/index.md", cell + "{% if printing %}{{ a }}{% endif %}")
    book.write("docs/index.zh.md", cell + "{% if printing %}{{ b }}{% endif %}")
    assert "index.md:2: 'fig-subcap' has 3 captions, and the cell shows 2" in book.build().log
    done = book.ashcore("translations")
    assert done.returncode == 1 and "the value `b` is not in docs/index.md" in done.stdout


def test_an_unnumbered_title_a_number_sign_and_text_between_panels(book):
    book.settings("numbering: chapter, cells: {echo: false}")
    book.write("docs/index.md", "# Preface {-}\n\n## Thanks")
    code = PLOTS.replace("    display", "    print(size)\n    display")
    book.write("docs/z.md", f"# Z\n\n```{{python}}\n#| fig-cap: Ivy's sample #2{code}```")
    book.build("--strict")
    assert book.text() == "Preface Thanks"
    assert book.text("z") == "1. Z 1 SVG2 SVGFigure 1.1. Ivy's sample #2"


def test_the_index_joins_only_terms_that_differ_by_a_first_capital(book):
    terms = ["$X$", "$x$", "MAP", "map", "Map", "Σ", "σ", "`f`", "*p*-value"]
    book.settings("math: true")
    marks = " ".join(f'{{{{ indexed("{each}") }}}}' for each in terms)
    book.write("docs/index.md", f"# Home\n\nText. {marks}\n\n{{{{ book_index() }}}}")
    book.build("--strict")
    entries = [each.partition(",")[0] for each in texts(book.page(), ".ash-index li")]
    assert sorted(entries) == sorted(["X", "x", "MAP", "map", "Σ", "σ", "f", "p-value"])


def test_a_list_may_open_a_box_whose_title_has_markup(book):
    book.settings("math: true")
    item = "1. Set\n\n    $$ w $$ {#eq-w}\n\n    ```{python}\n    41 + 1\n    ```\n"
    book.write("docs/index.md", f'{{% box "algorithm", title="*A* $k$" %}}\n{item}{{% endbox %}}')
    book.build("--strict")
    assert words(book.page().li).replace(" ", "") == "Setw(1)41+142"


def test_a_caption_that_looks_like_a_number_stays_as_typed():
    assert read_cell("#| fig-subcap: [0.10, 010]", 1, {}).options["fig-subcap"] == ["0.10", "010"]


def test_a_heading_may_have_its_label_and_its_dash_in_any_order(book):
    book.settings("numbering: chapter")
    marks = "{-} {#sec-a}", "{#sec-b} {-}", "{#sec-c -}", ""
    book.write("docs/index.md", "# T\n\n" + "\n\n".join(f"## A {each}" for each in marks))
    book.build("--strict")
    assert [each.rstrip("¶") for each in texts(book.page(), "h2")] == ["A", "A", "A", "1.1 A"]


def test_a_figure_never_floats_above_its_own_section(book):
    book.settings("numbering: chapter, math: true")
    Image.new("RGB", (810, 622)).save(book.write("docs/a.png", ""))
    text = "Text of the first section. " * 20 + "\n\n"
    one, two, three = (f"![Plate {w}](a.png){{#fig-{w} width={w}%}}\n\n" for w in (60, 50, 30))
    page = f"# T\n\n## First\n\n{text * 7}{one}{text * 5}## Second\n\n{two}{three}End."
    book.write("docs/index.md", page)
    assert book.ashcore("pdf", "-o", "b.pdf").returncode == 0
    pages = pages_of(book.root / "b.pdf")
    last = {w: max(at for at, p in enumerate(pages) if w in p) for w in ("Second", "Plate 50")}
    assert last["Second"] <= last["Plate 50"]


def test_a_caption_may_have_any_brackets_in_its_formulas(book):
    book.settings("math: true")
    book.write("docs/a.svg", "<svg/>")
    captions = ["On $[0,1)$", "Plain", "On $(0,1]$", "$E[E[X]]$ [a [b]]", r"\[ $5", "$6 $[a](b)$"]
    images = (f"![{each}](a.svg){{#fig-{at}}}" for at, each in enumerate(captions))
    book.write("docs/index.md", "\n\nProse.\n\n".join(images))
    book.build("--strict")
    shown = ["On[0,1)", "Plain", "On(0,1]", "E[E[X]][a[b]]", "[$5", "$6[a](b)"]
    assert [squeezed(each) for each in texts(book.page(), "figcaption")] == [
        f"Figure{at}.{each}" for at, each in enumerate(shown, 1)
    ]
    assert len(book.page().select("figure img")) == len(captions)


@pytest.mark.parametrize(
    "slip", ["![a](a.svg){#fig:a}", "![a][r]{#fig-a}\n\n[r]: a.svg", "@sec-a", "$$\n95% + x\n$$"]
)
def test_a_slip_that_would_lose_a_number_or_a_term_is_a_warning(book, slip):
    book.settings("math: true")
    book.write("docs/a.svg", "<svg/>")
    book.write("docs/index.md", slip)
    assert "WARNING -  docs/index.md:1: " in book.build().log


def test_an_index_mark_changes_nothing_around_it(book):
    book.settings("math: true")
    book.analysis("a", "return {'n': 4}")
    page = r"""
    $\newcommand{\eps}{\pi}$ A $\eps$@, $2x$@ and $\pm${{ a.n }};
    US${{ a.n }}/US${{ a.n }}, $5-${{ a.n }}.

    {% box "algorithm" %}
    @
    1. Halve.
    @
    2. Repeat.
    {% endbox %}

    ## Rows
    @@
    | a | b |
    |---|---|
    | 1 | 2 |

    {{ book_index() }}
    """
    book.write("docs/index.md", page.replace("@", r'{{ indexed("$\eps$") }}'))
    book.build("--strict")
    shown = book.page()
    assert squeezed(words(shown.p)) == "Aπ,2xand±4;US$4/US$4,$5-$4."
    assert texts(shown, ".ash-box ol > li") == ["Halve.", "Repeat."]
    assert texts(shown, "td") == ["1", "2"] and texts(shown, ".ash-index math") == ["π"]


def test_a_nested_list_has_letters_in_print_as_in_the_site(book):
    book.write("docs/index.md", "# T\n\n1. One\n    1. Two\n        1. Six\n    2. Ten\n2. End")
    assert book.ashcore("pdf", "-o", "b.pdf").returncode == 0
    assert "1.Onea.Twoi.Sixb.Ten2.End" in squeezed("".join(pages_of(book.root / "b.pdf")))
