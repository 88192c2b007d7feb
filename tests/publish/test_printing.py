import io
import json
import re
import unicodedata
import zipfile

import pytest
from PIL import Image

from tests.books import MATERIAL_CONFIG, Book
from tests.publish.printed import epubcheck, output_of, pages_of, squeezed
from tests.support import ROOT

FORMULAS = json.loads((ROOT / "tests/cases/formulas.json").read_text(encoding="utf-8"))["good"]
FORMULAS += [
    r"\begin{array}{|c|c|}\hline a&b\\\hline\end{array} \hspace{1cm} \textbf{bold \textit{too}}",
    "+".join(f"x_{{{n}}}" for n in range(90)),
]
HOSTILE = '#panic("x") $a$ *b* _c_ @d <e> [f] \\ "g" // h -- ~ `i` &amp;'
CONFIG = MATERIAL_CONFIG.replace("site_name: Test", "site_name: 'A #book <of> $1'") + (
    """\
  - pymdownx.details
  - pymdownx.tasklist
site_url: https://example.org/book/
site_author: An Author
nav:
  - index.md
  - Part One: [{Group: [one/tables.md]}, one/maths.md]
  - Left out: [private/notes.md]
  - last.md
extra:
  ashcore: {math: true, bibliography: refs.bib, print_skip: ['private/*'], print_paper: a5}
"""
)
ANALYSIS = f"""
wide = [f"column{{n}}" for n in range(30)]
return {{
    "text": {HOSTILE!r},
    "long": Table(["Row name", "$x^2$"], [[f"row{{n}}", n * n] for n in range(90)], {HOSTILE!r}),
    "wide": Table(wide, [[f"cell{{n}}" for n in range(30)]]),
    "chart": Figure('<svg width="90" height="30"><text y="20" style="fill: var(--x, red)">'
                    'drawn 图</text></svg>', "A chart"),
    "game": File("game.html", "<p>Play</p>"),
}}
"""
INDEX = """
# Home of $\\alpha$

{{ a.text }} A note[^n], again[^n]. See {{ ref(a.chart) }} and [@knuth], or
[notes](private/notes.md).
中文的
句子。<kbd>Q</kbd> <b><div>odd <a href="#nowhere">nesting</a></div></b>

[^n]: The footnote's *text*.

??? warning "Folded"
    Inside the fold.

=== "First tab"
    Tab one.

=== "Second tab"
    - [x] done
    - [ ] open

```python
def wrap(): return "LINE" + "end of the line"
```

<dl><dd>No term.</dd></dl>

Term
:   Its meaning.

<table><tr><th rowspan="2">Tall</th><td colspan="2">Broad</td></tr>
<tr><td>l</td><td>r</td></tr></table>

{{ embed(a.game) }}

![A still.](<a picture.gif>){#fig-still} ![Far away](https://example.org/far.png)

{% explore params, run in m start(n=2) %}
Doubled is {{ run.doubled }}.
{% endexplore %}

<p class="ash-screen-only">Only on screen.</p>
""".replace("LINE", "x" * 150)


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    book = Book(tmp_path_factory.mktemp("printed"), CONFIG)
    book.analysis("a", ANALYSIS, top="from ashcore.results import Figure, File, Table")
    book.write("m.py", "def run(n):\n    return {'doubled': n * 2}\n")
    book.write("config/analyses/m.yml", "run: m:run\nmatrix: {n: [1, 2]}\n")
    book.write("refs.bib", "@book{knuth, author={Knuth, D.}, title={The book}, year=1984}")
    book.write("docs/index.md", INDEX)
    book.write("docs/one/tables.md", "# Tables\n\n{{ a.long }}\n\n{{ a.wide }}")
    formulas = "\n\n".join(f"$${each}$$" for each in FORMULAS)
    book.write("docs/one/maths.md", f"# Maths\n\n{formulas} {{#eq-last}}")
    book.write("docs/private/notes.md", "# Secret\n\n{% claim a.text != '' %}Yes{% endclaim %}")
    book.write("docs/last.md", "No heading.\n\n{{ a.chart }}")
    Image.new("P", (40, 40)).save(gif := io.BytesIO(), "GIF")
    book.write("docs/a picture.gif", gif.getvalue())
    book.commit()
    for kind in ("pdf", "epub"):
        done = book.ashcore(kind, "--strict")
        assert done.returncode == 0, done.log
    book.pages = pages_of(book.root / "book.pdf")
    return book


def page_with(book, text):
    return next(at for at, page in enumerate(book.pages, 1) if text in page)


def test_everything_in_a_page_is_printed_as_the_text_that_it_is(printed):
    text = squeezed(" ".join(printed.pages))
    assert text.count(squeezed(HOSTILE)) == 1  # in the caption, $a$ is maths
    for expected in (
        *("A #book <of> $1", "An Author", "The footnote's text.", "odd nesting", "Its meaning."),
        *("Folded Inside the fold.", "First tab Tab one. Second tab ☑ done ☐ open"),
        *("x" * 150 + '" + "end of the line"', "Tall", "Broad", "Figure 2. A still."),
        *("https://example.org/book/results/a/game/game.html", "https://example.org/far.png"),
        *("Shown with n = 2.", "Doubled is 4.", "(Knuth, 1984)", "drawn 图"),
    ):
        assert squeezed(expected) in text
    assert "中文的句子。" in " ".join(printed.pages)
    assert not re.search("Onlyonscreen|Secret|Leftout|Doubledis2", text)
    assert "https://example.org/book/private/notes/" in output_of(
        "pdfinfo", "-url", printed.root / "book.pdf"
    )
    assert len(output_of("pdfimages", "-list", printed.root / "book.pdf").splitlines()[2:]) <= 2


def test_contents_and_references_give_the_right_pages(printed):
    chart, tables = page_with(printed, "Figure 3. A chart"), page_with(printed, "row0")
    assert f"Figure 3 (p. {chart})" in " ".join(printed.pages)
    contents = squeezed(printed.pages[1]).replace(".", "")
    assert f"PartOne{tables - 1}Group{tables}Tables{tables}" in contents
    assert f"Last{chart}" in contents
    assert not re.search(r"(↑ p. \d+) \1\b", " ".join(printed.pages))
    assert f"↑ p. {page_with(printed, '(Knuth,')}" in printed.pages[page_with(printed, "↑") - 1]
    assert printed.git("rev-parse", "HEAD") in printed.pages[-2]
    assert "ashcore verify https://example.org/book/" in printed.pages[-2]


def test_a_long_table_repeats_its_header_and_a_wide_one_loses_no_column(printed):
    with_rows = [page for page in printed.pages if re.search(r"row\d", page)]
    assert len(with_rows) > 2 and all("Row name" in page for page in with_rows)
    assert "Tables" in with_rows[1]  # the running head
    assert set(re.findall(r"cell(\d+)", " ".join(printed.pages))) == set(map(str, range(30)))


def test_no_word_is_outside_the_margins(printed):
    boxes = output_of("pdftotext", "-bbox", printed.root / "book.pdf", "-")
    edges = [float(each) for each in re.findall(r'<word .*?xMax="([\d.]+)"', boxes)]
    assert max(edges) < 419.5 - 42 + 4


def test_formulas_keep_their_symbols(printed):
    text = squeezed(unicodedata.normalize("NFKC", " ".join(printed.pages)))
    for expected in ("E=mc2", "=x2+2x+1", "otherwise", "总场数", "argmax", "(7)", "(modp)", "(1)"):
        assert expected in text


def test_the_epub_is_valid_and_has_the_same_book(printed):
    epubcheck(printed.root / "book.epub")
    with zipfile.ZipFile(printed.root / "book.epub") as archive:
        text = "".join(archive.read(n).decode() for n in archive.namelist() if "xhtml" in n)
    assert text.count('<math alttext="') == len(FORMULAS) + 3
    assert '#panic("x") $a$ *b* _c_ @d &lt;e&gt;' in text and 'epub:type="footnote"' in text
    assert "row89" in text and "Secret" not in text


@pytest.mark.parametrize("kind", ["pdf", "epub"])
def test_two_runs_give_the_same_bytes(printed, kind):
    assert printed.ashcore(kind, "-o", f"again.{kind}").returncode == 0
    first, second = ((printed.root / f"{name}.{kind}").read_bytes() for name in ("book", "again"))
    assert first == second


@pytest.mark.parametrize(
    ("page", "status", "message"),
    [
        ("{% claim 1 > 2 %}No.{% endclaim %}", 1, "docs/index.md:1: the claim `1 > 2` is false"),
        ("\U00013000", 2, "docs/index.md: no font has '\U00013000' (U+13000). Install Noto Sans E"),
        ('<svg><text y="9">\U00013000</text></svg>', 2, "docs/index.md: no font has"),
        ('<a href="http://[x">a</a>', 2, "docs/index.md: 'http://[x' is not an address"),
        ("![](gone.png)", 2, "docs/index.md: the site has no image gone.png"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_the_last_file(book, page, status, message):
    if "\U00013000" in page and output_of("fc-list", ":charset=13000"):
        pytest.skip("a font here has hieroglyphs")
    book.write("docs/index.md", page)
    book.write("book.pdf", b"the last one")
    done = book.ashcore("pdf")
    assert (done.returncode, book.read("book.pdf")) == (status, "the last one")
    assert message in done.log


def test_the_chinese_edition_has_its_own_pages_words_and_language(book):
    languages = "[{locale: en, name: English, default: true}, {locale: zh, name: 中文}]"
    book.replace("mkdocs.yml", "[ashcore]", f"[ashcore, i18n: {{languages: {languages}}}]")
    book.write("docs/index.md", "# Home\n\nEnglish words.")
    book.write("docs/index.zh.md", "# 首页\n\n胜率是 \\(p^2\\)。`代码`")
    for kind in ("pdf", "epub"):
        assert book.ashcore(kind, "--language", "zh").returncode == 0
    text = squeezed(unicodedata.normalize("NFKC", " ".join(pages_of(book.root / "book.pdf"))))
    assert all(each in text for each in ("目录", "胜率是p2。代码", "版本说明"))
    assert "English" not in text
    assert re.search(rb"/Lang ?\(zh", (book.root / "book.pdf").read_bytes())
    with zipfile.ZipFile(book.root / "book.epub") as archive:
        assert b"<dc:language>zh</dc:language>" in archive.read("book/book.opf")
    assert "no edition in 'fr'; choose from en, zh" in book.ashcore("pdf", "--language", "fr").log


def test_notes_and_references_that_print_would_lose(book):
    book.replace(
        "mkdocs.yml", "  - admonition\n", "  - admonition\n  - footnotes\n  - md_in_html\n"
    )
    book.settings("math: true")
    screen = '<div class="ash-screen-only" markdown>\nSee[^s]\n\n$$x$$ {#eq-a}\n</div>'
    notes = '[^u]: Unused words{{ indexed("x") }}.\n[^s]: Screen words{{ indexed("y") }}.'
    book.write("docs/index.md", f"# T\n\n{screen}\n\n{{{{ book_index() }}}}\n\n{notes}\n")
    done = book.ashcore("pdf", "-o", "b.pdf")
    assert done.returncode == 0, done.log
    text = "".join(pages_of(book.root / "b.pdf"))
    assert "Unused words" in text and "Screen words" not in text
    book.replace("docs/index.md", "# T\n", '# T\n\nBy {{ ref("eq-a") }}.\n')
    assert "docs/index.md refers to Equation 1, which" in book.ashcore("pdf").stderr.replace(
        "\xa0", " "
    )


def test_a_formula_taller_than_a_page_loses_no_row(book):
    book.settings("math: true")
    rows = r" \\ ".join(rf"x &= \frac{{1}}{{2}} + {1000 + n}" for n in range(45))
    tall = rf"$$ \begin{{align*}} {rows} \end{{align*}} $$"
    book.write("docs/index.md", f'# T\n\n{tall}\n\n{{% box "remark" %}}\n{tall}\n{{% endbox %}}\n')
    done = book.ashcore("pdf", "-o", "b.pdf")
    assert done.returncode == 0, done.log
    found = re.findall(r"\b10\d\d\b", "".join(pages_of(book.root / "b.pdf")))
    assert sorted(found) == sorted([str(1000 + n) for n in range(45)] * 2)
