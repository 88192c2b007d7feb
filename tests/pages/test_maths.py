import json
import re
from html import unescape
from itertools import pairwise

import pytest

from ashcore.errors import InputError
from ashcore.pages.model.latex import Typesetter, value_as_latex
from ashcore.pages.model.plain_maths import as_words
from tests.books import MATERIAL_CONFIG, Book, static_server, words
from tests.pages.katex import katex_mathml, symbols
from tests.publish.printed import output_of
from tests.support import ROOT

FORMULAS = json.loads((ROOT / "tests/cases/formulas.json").read_text(encoding="utf-8"))
CONFIG = MATERIAL_CONFIG.replace("  - pymdownx.arithmatex: {generic: true}\n", "")
_SYMBOL = r'defineSymbol\(math, \w+, (?!accent)\w+, [^,]*, "\\(\\(?!varvdots)[a-zA-Z]+)"'
PAGE = r"""
# Growth at $\alpha > 0$

It costs $5 and $10, or ${{ a.n }}, or \$x\$, US$3/US$4, or $5 (in US$).
`$code$` and $a_1 * b_2 * c$.

```sh
echo $$ $HOME$
```

!!! note
    > $$
    > x
    > - y > \frac{{n}}{2}
    > $$ {#eq-first}

| Given |
|---|
| $P(a|b)$ |

{% for n in [1, 2] %}$n = {{ live(n) }}$ {% endfor %}
$p = {{ live(a.p) }}, {{ live(a.name) }}$ and {{ math(a.tex) }} and $\R$.

{{ math(a.tex, label="eq-second") }}

{{ ref("eq-second") }}, {{ ref("fig-map") }}, [a link](https://example.org/$a$).

{{ a.table }}

![The *map* of $x$, {{ a.n }} wide.](map.svg){#fig-map width=40}
"""


def tex_of(element):
    return [each["alttext"] for each in element.select("math")]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    book = Book(tmp_path_factory.mktemp("maths"), CONFIG)
    book.settings(r"math: true, math_macros: {R: '\mathbb{R}'}")
    table = r'Table(["$x^2$", "Cost in $"], [["$y$", 1]], "From $5 to $9, by $\\beta$")'
    values = rf'{{"n": 7, "p": 1e-5, "name": "a_b}}", "tex": r"\sqrt{{2}}", "table": {table}}}'
    book.analysis("a", f"return {values}", top="from ashcore.results import Table")
    book.write("docs/index.md", PAGE)
    book.write("docs/map.svg", '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"/>')
    book.write("docs/all.md", "\n\n".join(f"$${each}$$" for each in FORMULAS["good"]))
    cell = "import math\nfrom IPython.display import Math\nf = Math('e^x')\nf"
    page = f"```{{python}}\n{cell}\n```\n\n{{{{ math(f) }}}} {{{{ ref('eq-first') }}}}"
    book.write("docs/other.md", page)
    book.build("--strict")
    return book


def test_formulas_are_typeset_and_prices_code_and_addresses_are_not(built):
    assert tex_of(built.page()) == [
        *(r"\alpha > 0", "a_1 * b_2 * c", r"x - y > \frac{{n}}{2}", "P(a|b)", "n = 1", "n = 2"),
        *(r"p = 1\times 10^{-5}, \text{a_b}}", r"\sqrt{2}", r"\R", r"\sqrt{2}"),
        *(r"\beta", "x^2", "x"),
    ]
    text = built.text()
    assert "It costs $5 and $10, or $7, or $x$, US$3/US$4, or $5 (in US$). $code$" in text
    assert "echo $$ $HOME$" in text and "From $5 to $9" in text and "$y$" in text
    assert built.page().select_one("a[href='https://example.org/$a$']")
    assert "<title>Test</title>" in built.read("site/index.html")
    assert "Growth at α&gt;0" in built.read("site/other/index.html")


def test_equations_and_still_images_are_numbered_and_referred_to_from_any_page(built):
    page = built.page()
    assert page.select_one(".admonition blockquote #eq-first .ash-equation-number").text == "(1)"
    assert [(a.text, a["href"]) for a in page.select(".ash-ref")] == [
        ("Equation 2", "#eq-second"),
        ("Figure 1", "#fig-map"),
    ]
    assert words(page.select_one("#fig-map figcaption")) == "Figure 1. The map of x, 7 wide."
    assert page.select_one("#fig-map img")["width"] == "40"
    other = built.page("other")
    assert other.select_one(".ash-ref")["href"] == "../#eq-first"
    assert tex_of(other) == [r"\displaystyle e^x", "e^x"]


def test_a_value_in_a_formula_is_traced_and_the_site_verifies(built):
    assert tex_of(built.page().select_one(".ash-formula[data-ash]"))[0].startswith("p = ")
    assert built.ashcore("verify", "site").returncode == 0


def test_brackets_stretch_with_the_sites_own_font(built, browser):
    page = browser.new_page()
    with static_server(built.site) as url:
        page.goto(f"{url}all/")
        page.evaluate("document.fonts.load('1em \"ashcore maths\"').then(() => {})")
    assert page.locator("math").count() == len(FORMULAS["good"])
    assert page.evaluate("[...document.fonts].map(font => font.status)") == ["loaded"]
    brace, rows = (page.locator("math").nth(6).locator(each) for each in ("mrow > mo", "mtable"))
    assert brace.first.bounding_box()["height"] > 0.8 * rows.bounding_box()["height"]


def test_each_bad_formula_is_an_error_at_its_line(tmp_path):
    book = Book(tmp_path, CONFIG)
    book.settings("math: true")
    bad = [*FORMULAS["bad"], r"\eqref{x}", r"{a \\ b}"]
    book.write("docs/index.md", "$$\nx\n$$\n\n" + "\n\n".join(f"${each}$" for each in bad))
    book.write("docs/value.md", r"$p = {{ a.p }} + {{ rate }} + \frac{{ n }}{2}$")
    log = book.failed_build()
    assert re.findall(r"ERROR.*value.md:1: maths is literal.*live\((.*)\)", log) == ["a.p", "rate"]
    lines = re.findall(r"docs/index.md:(\d+): cannot typeset `(.*?)`", log)
    assert lines == [(str(5 + 2 * at), each) for at, each in enumerate(bad)]


@pytest.mark.parametrize("script", ["", "extra_javascript: [js/mathjax.js]\n"])
def test_without_the_setting_only_notebooks_are_typeset_and_not_beside_mathjax(tmp_path, script):
    book = Book(tmp_path, CONFIG + script)
    book.settings("notebooks: ['*.ipynb']")
    book.write("docs/index.md", "$x$ ![a](https://example.org/a.png){#fig-a}")
    cells = [{"cell_type": "markdown", "source": "$ y $\n\n\\begin{equation}z\\end{equation}"}]
    book.write("docs/n.ipynb", json.dumps({"nbformat": 4, "metadata": {}, "cells": cells}))
    book.build()
    assert book.text() == "Home $x$" and not book.page().select("figure")
    assert len(book.page("n").select(".arithmatex" if script else "math")) == 2
    assert any(name.endswith("Math-Regular.ttf") for name in book.files()) == (not script)


@pytest.mark.parametrize(
    ("tex", "shown"),
    [
        (r"\text{50\% of a\_b}", "50% of a_b"),
        (r"\text{if $x$ is}", "if x is"),
        (r"a \\ b", "a|b|"),
        (r"\begin{eqnarray}a&=&b\\c&<&d\end{eqnarray}", "a=b|c<d|"),
        (r"\begin{align}a\label{x}\\b\nonumber\end{align}", "a|b|"),
        (r"\begin{equation}\begin{split}a&=b\end{split}\end{equation}", "a=b||"),
        (r"x \tag{7} % why", "x(7)|"),
        (r"\newcommand{\f}{g}\DeclareMathOperator{\tr}{tr}\renewcommand{\f}{h}\f\tr", "htr"),
        *((value_as_latex(each), each) for each in ("1,234.5%", "<0.1%", "x^2 & ~\\$#", "12‰")),
    ],
)
def test_nothing_in_a_formula_is_dropped(tex, shown):
    mathml = Typesetter({}).mathml(tex, True).replace("</mtr>", "|").replace("\u2061", "")
    assert unescape(re.sub(r"<[^>]*>", "", mathml)).replace("\xa0", " ") == shown


def test_a_macro_that_never_ends_is_refused():
    with pytest.raises(InputError, match="expan"):
        Typesetter({"a": r"\a\a"}).mathml(r"\a", False)


def test_latex_as_people_type_it(tmp_path):
    book = Book(tmp_path)
    book.settings("math: true")
    rows = r"$$ \begin{bmatrix} 1 \cr 2 \\cr \end{bmatrix} $$"
    book.write("docs/index.md", rf"$ 0 < \alpha $ and $\mu_t $ cost $ 5 or $ 6.{chr(10) * 2}{rows}")
    book.build("--strict")
    page = book.page()
    assert [each["alttext"] for each in page.p.select("math")] == [r"0 < \alpha", r"\mu_t"]
    assert "cost $ 5 or $ 6." in page.p.text
    assert [row.text for row in page.select("mtr")] == ["1", "2", "cr"]


def test_a_value_gets_brackets_where_a_power_would_change_its_meaning(book):
    book.settings("math: true")
    book.analysis("a", "return {'v': [-3, 3, 6e23]}")
    powers = " ".join(f"${{{{ live(a.v[{at}]) }}}}^2$" for at in range(3))
    book.write("docs/index.md", f"{powers} $x = {{{{ live(a.v[0]) }}}}$")
    book.build("--strict")
    assert ["(" in each.text for each in book.page().select("math")] == [True, False, True, False]


def test_a_value_in_a_formula_is_one_quantity(book):
    same = {
        "p^K": "p^{140}",
        "x_K^B": "x_{140}^{-0.25}",
        "p^{K}": "p^{140}",
        r"\sqrt K + \sqrt[3]K": r"\sqrt{140} + \sqrt[3]{140}",
        r"\fracKB + \frac{K}{B}": r"\frac{140}{-0.25} + \frac{140}{-0.25}",
        "1/C + 2B": r"1/(2\times 10^{-7}) + 2(-0.25)",
        "2K + KK - B": "2(140) + 140{(140)} - (-0.25)",
        "Z^2 - Z = Z": r"(\text{1+2j})^2 - (\text{1+2j}) = \text{1+2j}",
        r"{B}^2 + \mathbf{ B }^2": r"{(-0.25)}^2 + \mathbf{(-0.25)}^2",
        r"n!\,B + |x|B + e^{B x}": r"n!\,(-0.25) + |x|(-0.25) + e^{-0.25 x}",
        r"K 2^n + K\frac{1}{2} + K x": r"(140) 2^n + (140)\frac{1}{2} + 140 x",
        "1 - E = 2E^2 = 1 + E": "1 - {(x + 1)} = 2{(x + 1)}^2 = 1 + {x + 1}",
        r"1 - \quad E \\ \quad \times z": r"1 - \quad {{(x + 1)}} \\ \quad \times z",
        r"a = E \\ \quad \times z": r"a = {(x + 1)} \\ \quad \times z",
        "x {{ live('%+.1f' % b) }} {{ live('-') }} y": "x -0.2 - y",
        "K% + {{ live(2j) }}^2": r"140\% + (\text{2j})^2",
        "F^2": r"(\text{2/3})^2",
        r"x \le B": r"x \le {-0.25}",
    }
    book.settings("math: true")
    cell = "from fractions import Fraction\nz, k, b, c, f = 1+2j, 140, -0.25, 2e-7, Fraction(2, 3)"
    live = [re.sub("[KBCFZ]", lambda m: f"{{{{ live({m[0].lower()}) }}}}", each) for each in same]
    live = [each.replace("E", "{{ live(math('x + 1')) }}") for each in live]
    formulas = "\n\n".join(f"${each}$" for each in (*live, *same.values()))
    book.write("docs/index.md", f"```{{python}}\n{cell}\n```\n\n{formulas}")
    book.build("--strict")
    made = [each.decode_contents() for each in book.page().select("math")]
    assert made[: len(same)] == made[len(same) :]


def test_the_symbols_are_katexs(node):
    formulas = [
        *FORMULAS["good"],
        r"\begin{cases}a&b\\[4pt]c&d\end{cases}",
        r"\begin{align*}a&=b\\[1em] [c]&=d\\ [1pt]\end{align*}",
        r"\begin{alignat*}{2}a&=b&c&=d\end{alignat*}",
        r"\newcommand{\q}[2]{#1^#2}\q{a}{2}, {\large b}\small c",
        r"\boldsymbol{1}^\top\boldsymbol{x_2}\surd y,\ldots,\dotsb\smash{z}\underbar{u}",
        r'\text{"a" 1--2}\textnormal{b}\textbf{c}\mathbb{E}\mathcal{L}\mathfrak{g}',
        r"QQ^T=Iₘ, x₁₀²+yⁿ⁺¹ Aᵀ \text{ m²} \mathbb{\Phi X}",
        *re.findall(_SYMBOL, (ROOT / "node_modules/katex/dist/katex.js").read_text("utf-8")),
    ]
    assert len(formulas) > 400
    typesetter = Typesetter({})
    for tex, theirs in zip(formulas, katex_mathml(formulas, node), strict=True):
        assert symbols(typesetter.mathml(tex, True)) == symbols(theirs), tex


def test_optional_arguments_sizes_and_gaps():
    typesetter = Typesetter({})
    typesetter.mathml(r"\newcommand{\p}[2][x]{#1^#2}", False)
    assert symbols(typesetter.mathml(r"\p{2}+\p[y]{3}\pi", False)) == symbols(
        typesetter.mathml(r"x^2+y^3\pi", False)
    )
    assert 'font-size:120%;"><mi>a</mi></mrow><mi>b' in typesetter.mathml(r"{\large a}b", False)
    assert '<mtr style="--gap:4pt">' in typesetter.mathml(r"a\\[4pt]b", True)


def test_a_multline_is_printed_from_left_to_right_with_its_gap(book):
    book.settings("math: true")
    book.write(
        "docs/index.md", r"\begin{multline}\text{one}\\\text{two}\\[30pt]\text{six}\end{multline}"
    )
    assert book.ashcore("pdf", "-o", "b.pdf").returncode == 0
    boxes = output_of("pdftotext", "-bbox", book.root / "b.pdf", "-")
    found = re.findall(r'xMin="([\d.]+)" yMin="([\d.]+)"[^>]*>(?:one|two|six)<', boxes)
    (x1, y1), (x2, y2), (x3, y3) = (map(float, each) for each in found)
    assert x1 < x2 < x3 and 25 < (y3 - y2) - (y2 - y1) < 35


def test_a_formula_with_spaces_at_its_dollars_gets_a_warning_beside_other_formulas(book):
    book.settings("math: true")
    prices = "It is $ 5 or $ 6, in US$ or in HK$ today, $5 and $ 7."
    book.write("docs/index.md", f"$x$\n\n$ m_t $ and $n + 1 $\n\n{prices}")
    book.write("docs/none.md", "$ m_t $")
    warnings = re.findall(r"docs/(\S+): `(.*?)` is shown as text", book.build().log)
    assert warnings == [("index.md:3", "$ m_t $"), ("index.md:3", "$n + 1 $")]


def test_a_forgotten_live_and_a_second_number_are_errors(book):
    book.settings("math: true")
    wrong = ["$m={{ n }}$", "$m={{ n / 2 }}$", "$m={{ n | fixed }}$", r"$$a \tag{7}$$ { #eq-a }"]
    text = "\n\n".join(["```{python}\nn = 1\n```", r"$\frac{{n}}{{ q }}$", *wrong])
    book.write("docs/index.md", text)
    log = book.failed_build()
    assert (log.count("for the value write"), log.count("remove its")) == (3, 1)


def test_a_short_formula_reads_as_text_in_a_title():
    assert [*map(as_words, [r"\chi^2", "H_0 < x_i", r"\hat p"])] == ["χ²", "H₀<x_i", "p\u0302"]
    harder = [r"\hat\beta^2", r"\frac{a+1}{2}", r"e^{-x}", r"\sqrt{2}f'", r"\binom nk"]
    assert [*map(as_words, harder)] == ["β\u0302²", "(a+1)/2", "e^(−x)", "√2f′", r"\binom nk"]


def test_a_label_that_names_nothing_is_a_warning(book):
    book.settings("math: true")
    good = [
        "$$ a $$ {#eq-a}",
        "# On $x$ {#sec-x}",
        "`$$ {#eq:a}`",
        r"$\text{a \textcolor{red}{b}}$",
    ]
    stray = ["$$ a $$ {#eq:b}", "$$ a $$. {#c}", "$a$ {#eq-d}", ": Caption {#tbl-e}", "{#eq-f}"]
    book.write("docs/index.md", "\n\n".join(good + stray))
    assert book.build().log.count("labels nothing") == len(stray)


def test_a_broken_macro_spoils_only_the_formulas_that_use_it():
    typesetter = Typesetter({"bad": r"\nosuch{#1}", "good": r"\class{a}{\two{#1}}", "two": "2#1"})
    assert "<mn>2</mn>" in typesetter.mathml(r"\good{x}", False)
    with pytest.raises(InputError, match="math_macros: bad: unknown command"):
        typesetter.mathml(r"\bad{x}", False)


def test_a_formula_that_a_sentence_shows_stays_in_its_line_when_frozen_too(book):
    cell = "from IPython.display import Math\nv = Math('x^2')"
    book.write("docs/index.md", f"```{{python}}\n{cell}\n```\n\nAt {{{{ v }}}}, or not.")
    book.commit()
    assert book.ashcore("freeze", "docs/index.md").returncode == 0
    assert not book.build("--strict").ran
    assert words(book.page().select_one("p:has(math)")) == "At x2, or not."


@pytest.mark.parametrize("slip", [r"\newcommand{\b}{2}", "$$a=b", r"So $a \geq b$ \geq c$."])
def test_latex_outside_dollars_is_a_warning(book, slip):
    book.settings("math: true")
    book.write("docs/index.md", f"$$\n\\newcommand{{\\a}}{{1}} \\\nx\n$$\n\n{slip}")
    (warning,) = re.findall(r".*is a dollar missing.*", book.build().log)
    assert "index.md:6" in warning


def test_tall_formulas_in_a_line_do_not_overlap_in_print(book):
    book.settings("math: true")
    items = (
        r"$\dfrac{\text{one}}{\text{two}}$",
        r"$\begin{matrix}\text{six}\\\text{ten}\end{matrix}$",
    )
    book.write("docs/index.md", "1. {0}\n2. {0}\n3. {1}\n4. {1}\n\n{0}  \n{1}".format(*items))
    assert book.ashcore("pdf", "-o", "b.pdf").returncode == 0
    boxes = output_of("pdftotext", "-bbox", book.root / "b.pdf", "-")
    tops = sorted(map(float, re.findall(r'yMin="([\d.]+)"[^>]*>(?:one|two|six|ten)<', boxes)))
    assert len(tops) == 12 and min(low - high for high, low in pairwise(tops)) > 9


def test_mathscr_and_mathcal_are_two_alphabets_in_print(book):
    book.settings("math: true")
    pictures = []
    for command in ("mathcal", "mathscr"):
        book.write("docs/index.md", f"# A\n\n$\\{command}{{F}}$")
        assert book.ashcore("pdf", "-o", "b.pdf").returncode == 0
        output_of("pdftoppm", "-f", "3", "-singlefile", book.root / "b.pdf", book.root / "page")
        pictures.append((book.root / "page.ppm").read_bytes())
    assert pictures[0] != pictures[1]


def test_a_formula_may_start_with_a_sign_that_follows_the_dollar_of_a_unit(book):
    book.settings("math: true")
    units = "In ($/kg) or ($/lb), US$, HK$ and ($).\n\nPay in $, not in $/day or HK$."
    book.write("docs/index.md", f"$/h$ and $,$ and $x$, $)$ $/\\Delta t$\n\n{units}")
    book.build()
    found = [each["alttext"] for each in book.page().select("math")]
    assert found == ["/h", ",", "x", ")", r"/\Delta t"]


def test_providecommand_keeps_any_earlier_meaning():
    typesetter = Typesetter({"own": "K"})
    typesetter.mathml(r"\def\old{D}", False)
    names = ("foo", "own", "old", "alpha", "new")
    provided = "".join(rf"\providecommand{{\{name}}}{{Z}}\{name} " for name in names)
    made = typesetter.mathml(r"\newcommand{\foo}{A}" + provided, False)
    assert "".join(each[0] for each in symbols(made)) == "AKDαZ"


def test_footnotes_are_numbered_as_they_are_read_and_a_repeated_one_gets_a_warning(book):
    extension = "  - footnotes: {USE_DEFINITION_ORDER: false}\n"
    book.replace("mkdocs.yml", "  - admonition\n", f"  - admonition\n{extension}")
    page = "- One[^a]\n\n> Two[^c]\n\nThree[^b][^a]\n\n[^b]: B\n\n[^a]: A\n\n[^c]: C\n\n"
    book.write("docs/index.md", page + "```\n[^a]: code\n```\n")
    book.build("--strict")
    assert [each.text for each in book.page().select(".footnote-ref")] == ["1", "2", "3", "1"]
    assert [each.text.strip()[0] for each in book.page().select(".footnote li")] == ["A", "C", "B"]
    book.write("docs/index.md", page + "[^a]: Again\n")
    assert "docs/index.md:13: the footnote `[^a]` is defined twice" in book.build().log


def test_a_footnote_uses_the_macros_of_its_place_and_an_indented_box_gets_a_warning(book):
    book.replace("mkdocs.yml", "  - admonition\n", "  - admonition\n  - footnotes\n")
    book.settings("math: true")
    page = r"$\def\m{a}\m$[^1]", r"[^1]: $\m$", r"$\def\m{b}\m$[^2]", r"[^2]: $\m$"
    book.write("docs/index.md", "\n\n".join([*page, '{% box "remark" %}\n    Hm.\n{% endbox %}']))
    assert "docs/index.md:9: this box's text is shown as code" in book.build().log
    assert [each.mi.text for each in book.page().select("math")] == ["a", "b", "a", "b"]
