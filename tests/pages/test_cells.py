"""Code cells in Markdown pages, through real builds."""

import json
import re

import pytest

from tests.books import MATERIAL_CONFIG, Book, words


def cell(code, margin=""):
    return re.sub(r"(?m)^", margin, f"```{{python}}\n{code}\n```") + "\n"


PAGES = {
    "index": "---\nashcore: {name: growth}\n---\n# Home\n\nIn the end {{ last }}.\n\n"
    + cell("total = 1\nitems = [1]\npassword = 'hunter' + '2'\nbig = list(range(50_000))")
    + "Now {{ total }}, {{ items }}. {% for total in [7] %}{{ total }}{% endfor %}\n\n"
    + cell("total += 4\nlast = total\nalias = items\nalias.append(2)\nhandle = open('index.md')")
    + "Then {{ total }}, {{ items }}. {% claim total == 5 %}Five.{% endclaim %}",
    "other": "{{ growth.total }} {{ growth.big | length }} {{ twice.v }} {{ ref('fig-line') }}",
    "order": cell(
        "#| echo: false\nimport os, sys\nprint('one')\ndisplay('two')\nos.system('echo three')\n"
        "!echo four\nimport asyncio\nawait asyncio.sleep(0, object())"
    ),
    "options": cell("#| echo: false\n#| output: false\nprint('hid' + 'den')")
    + cell("#| include: false\nx = 3")
    + cell("#| eval: false\nx = 1 / 0")
    + cell("#| error: true\n#| echo: false\n{}['k']")
    + cell("#| warning: false\n#| code-fold: true\nimport warnings; warnings.warn('care' + 'ful')")
    + "\n{{ x }}",
    "nested": "- item\n\n"
    + cell("if True:\n    print('in' + 'list')", "    ")
    + '\n=== "Tab"\n\n'
    + cell("'in' + 'tab'", "    ")
    + "\n!!! note\n"
    + cell("'in' + 'note'", "    ")
    + "\n"
    + cell("'in' + 'quote'", "> ")
    + f"\n````markdown\n{cell('1 / 0')}````\n\n<!--\n{cell('1 / 0')}-->\n"
    + cell("'last'")
    + "```{python .wide}\nn = 2\n```\n"
    + "~~~{Python, echo=FALSE}\nn += len('unseen')\n~~~\n\nIt is {{ n }}.\n\n"
    + "## After",
    "off": "---\nlive: false\n---\n" + cell("1 / 0"),
    "rich": cell(
        "import pandas as pd, matplotlib.pyplot as plt, sympy, PIL.Image\n"
        "frame = pd.DataFrame({'x': [1 / 3, 2.5], 't': ['<b>', None]}, index=['p', 'q'])\nframe"
    )
    + cell("#| label: fig-line\n#| fig-cap: A line.\n#| fig-alt: It rises.\nplt.plot([1, 2]);")
    + cell("#| tbl-cap: Long.\npd.DataFrame({'n': range(1000)})")
    + cell("display(frame.style, sympy.Symbol('x') ** 2, PIL.Image.new('RGB', (4, 4)))")
    + cell("%time y = 1")
    + "\n{{ table(frame, caption='Mine', digits=2, index=false, label='tbl-m') }}"
    + " {{ ref('tbl-m') }}",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    book = Book(tmp_path_factory.mktemp("cells"), MATERIAL_CONFIG)
    for name, text in PAGES.items():
        book.write(f"docs/{name}.md", text.encode())
    book.analysis(
        "twice", "return {'v': 2 * result('growth')['total']}", top="from ashcore import result"
    )
    book.build("--strict")
    return book


def outputs(page):
    return [words(each) for each in page.select(".ash-output")]


def test_a_name_is_the_variable_as_it_stood_there(built):
    assert [words(p) for p in built.page().select("article > p")] == [
        "In the end 5.",
        "Now 1, 1. 7",
        "Then 5, 1, 2. Five.",
    ]


def test_a_named_page_serves_pages_and_analyses(built):
    assert built.text("other") == "Other 5 50000 10 Figure 1"


def test_what_no_page_shows_is_not_published(built):
    assert [name for name, data in built.files().items() if b"hunter2" in data] == []
    assert b"hidden" not in built.files()["results/options-md.json"]


def test_outputs_come_in_order_with_no_address(built):
    assert outputs(built.page("order")) == ["one", "'two'", "three four", "<object at 0x…>"]


def test_options(built):
    page = built.page("options")
    assert [words(each)[:8] for each in page.select(".ash-code")] == ["x = 1 / ", "import w"]
    assert (outputs(page), words(page.select("p")[-1])) == (["KeyError: 'k'"], "3")
    assert page.select_one("details:not([open]) .ash-code")


def test_cells_stay_in_their_containers_and_quoted_ones_do_not_run(built):
    page = built.page("nested")
    boxes = ("li", ".tabbed-block", ".admonition", "blockquote")
    assert [outputs(page.select_one(box)) for box in boxes] == [
        ["inlist"],
        ["'intab'"],
        ["'innote'"],
        ["'inquote'"],
    ]
    assert "```{python} 1 / 0 ```" in words(page)
    assert words(page.h2) == "After"
    assert ("It is 8." in words(page), "unseen" in words(page)) == (True, False)
    assert "1 / 0" in built.text("off")


def test_frames_and_figures_are_numbered_only_when_captioned(built):
    page = built.page("rich")
    plain, long, _, mine = ([words(row) for row in table("tr")] for table in page("table"))
    assert plain == ["x t", "p 0.333333 <b>", "q 2.500000 –"]
    assert long[5:8] == ["4 4", "… …", "995 995"]
    assert mine == ["x t", "0.33 <b>", "2.50 –"]
    captions = [words(each.parent) for each in page.select(".ash-number")]
    assert captions == [
        "Figure 1. A line. SVG",
        "Table 1. Long. 1,000 rows × 1 columns CSV, 10 of 1,000 rows",
        "Table 2. Mine CSV",
    ]
    assert page.select_one("#fig-line svg")["aria-label"] == "It rises."
    assert page.select_one("a.ash-ref")["href"] == "#tbl-m"
    assert (built.site / "rich" / page.img["src"]).read_bytes().startswith(b"\x89PNG")


def test_it_verifies_despite_ids_addresses_and_timings(built):
    done = built.ashcore("verify", "site")
    assert done.returncode == 0, done.log


def test_only_code_and_inputs_rerun_a_page(book):
    book.write("docs/n.txt", "1")
    code = cell("n = int(open('n.txt').read())\nother = 9\nbig = [0] * 99_999")
    book.write("docs/index.md", code + "{{ n }}")
    assert book.build().ran == ["index-md"]
    book.write(
        "docs/index.md",
        f"# Title\n\n{code.replace('}', '}' + chr(10) + '#| echo: false')}{{{{ other }}}}",
    )
    assert (book.build().ran, book.text()) == ([], "Title 9")
    book.write("docs/index.md", book.read("docs/index.md") + " {{ big | length }} {{ n }}")
    assert (book.build().ran, book.text()) == (["index-md"], "Title 9 99999 1")
    book.write("docs/n.txt", "2")
    states = json.loads(book.ashcore("status", "--json").stdout)["analyses"]
    assert states["index-md"]["reason"] == "docs/n.txt changed"
    assert json.loads(book.ashcore("run", "docs/index.md", "--json").stdout)["n"] == 2


def test_run_shows_variables_and_outputs_under_plain_names(book):
    book.write("docs/index.md", cell("n = 1") + cell("n = 2\nprint('hello')"))
    printed = book.ashcore("run", "docs/index.md", "--json").stdout
    assert json.loads(printed) == {"n": 2, "cell 2, output 1": "hello"}
    table = book.ashcore("run", "docs/index.md").stdout
    assert "cell 2, output 1" in table and "_cells" not in table and "_versions" not in table


MISTAKES = {
    "raises": (cell("#| echo: false\ndef f():\n    1 / 0\nf()"), "8: ZeroDivisionError"),
    "syntax": (cell("x = 1\nx = = 2"), "6: SyntaxError: invalid syntax"),
    "asks": (cell("input('Name?')"), "5: EOFError: the cell asks for input"),
    "hangs": (cell("1") + cell("while True: pass"), "8: it timed out after 3 s"),
    "magic": (cell("%nothing"), "5: UsageError"),
    "value": (cell("#| echo: nope\n1"), "4: the cell option 'echo' should be true or false"),
    "option": (
        cell("#| fig-cpa: x\n1"),
        "4: the cell option 'fig-cpa' is ignored; did you mean 'fig-cap'?",
    ),
    "open": ("```{python}\n1", "4: this cell has no closing fence"),
    "both": (cell("a = 1") + "{{ a }}", "7: 'a' is both a variable of this page and an analysis"),
    "handle": (cell("import threading\nf = threading.Lock()") + "{{ f }}", "8: 'f' is a lock"),
    "typo": (
        cell("balance = 1") + "{{ balanse }}",
        "7: balanse: there is no analysis or variable 'balanse'; did you mean 'balance'?",
    ),
}


def test_each_mistake_has_its_page_and_line(book):
    book.analysis("a", "return {}")
    for name, (text, _) in MISTAKES.items():
        timeout = 3 if name == "hangs" else 600
        book.write(f"docs/{name}.md", f"---\nashcore: {{timeout: {timeout}}}\n---\n{text}".encode())
    log = book.failed_build()
    assert [n for n, (_, cause) in MISTAKES.items() if f"docs/{n}.md:{cause}" not in log] == [], log


def test_a_picture_that_a_cell_saves_and_cells_that_are_included(book):
    book.write(
        "mkdocs.yml", book.read("mkdocs.yml").replace("[ashcore]", "[ashcore, include-markdown]")
    )
    book.write("part.md", cell("n = 2"))
    book.write("docs/index.md", cell("open('made.svg', 'w').write('<svg/>');") + "![x](made.svg)")
    book.write("docs/two.md", '{% include-markdown "../part.md" %}\n\n{{ n }}')
    book.build("--strict")
    assert (book.read("site/made.svg"), book.text("two")) == ("<svg/>", "n = 2 2")


def test_what_would_be_a_wrong_number_is_an_error(book):
    large = cell("#| include: false\nbig = list(range(20_000))") + cell("big[0] = 1")
    pages = {
        "above": "We set it to {{ s }}.\n\n" + cell("s = 0.3") + cell("x = 1\ns = 0.6"),
        "title": "---\ntitle: At {{ s }}\n---\n" + cell("s = 1") + cell("s = 2"),
        "large": "{{ big[0] }}\n\n" + large,
        "stray": "```{index} x\n```\n\n" + cell("n = 2") + "\n{{ n }}\n\n```\nplain\n```",
        "open": "Text\n\n```python\nx\n\n" + cell("n = 2") + "\n{{ n }}\n\n```\nplain\n```",
        "columns": cell("import ashcore\nt = ashcore.Table('xx', [[1, 2]])")
        + "{{ t.column('x') }}",
    }
    for name, text in pages.items():
        book.write(f"docs/{name}.md", text.encode())
    log = book.failed_build()
    for error in (
        "above.md:1: 's' is named above the cell that defines it, and it is 0.3 at docs/above.md:4 "
        "and then 0.6 at docs/above.md:8",
        "title.md: title: 's' is named above",
        "large.md:1: 'big' is named above",
        "stray.md:1: the site's Markdown does not take `{index} x` for a fence's language",
        "open.md:3: this fence is not closed before the cell at line 6",
        "the table has several columns called 'x'",
    ):
        assert error in log


def test_columns_of_one_name_each_keep_their_format(book):
    frame = "import pandas\nframe = pandas.DataFrame([[0.123456, 1.0]], columns=['x', 'x'])\nframe"
    book.write("docs/index.md", cell(frame) + "{{ table(frame, digits=2) }}")
    book.build()
    assert [words(each.tbody) for each in book.page()("table")] == ["0 0.123456 1.0", "0.12 1.00"]


def test_a_series_never_gives_its_labels_for_its_values(book):
    tags = ["{{ s | last }}", "{{ s | sort | first }}", "{% for n in s %}{{ n }}{% endfor %}"]
    tags += ["{{ s | join }}", "{{ s | select | list }}", "{{ s | map('int') | max }}"]
    cell = "```{python}\nimport pandas\ns = pandas.Series([7, 8, 9]).drop_duplicates()\n```\n"
    for at, tag in enumerate(tags):
        book.write(f"docs/{at}.md", cell.replace("8", "7") + tag)
    log = book.failed_build()
    for at in range(len(tags)):
        assert any(f"{at}.md:5" in line and "labels" in line for line in log.split("\n")), at
        book.write(f"docs/{at}.md", "")
    book.write("docs/0.md", cell.replace("8", "7") + "{{ s[2] }} {{ s.keys() | last }}")
    book.build("--strict")
    assert "9 2" in book.text("0")
    assert book.ashcore("verify", "site").returncode == 0


def test_arithmetic_on_an_array_is_numpys_and_a_series_does_not_give_its_labels(book):
    tags = ["{{ a * 2 }};", "{{ (a + a) | max }};", "{{ 2 * a[:1] * a }};", "{{ by_year | last }}"]
    code = "import pandas as pd\ns = pd.Series([7, 8], pd.Index([2013, 2014], name='year'))"
    cell = f"```{{python}}\n{code}\na, by_year = s.to_numpy(), s\n```\n"
    book.write("docs/index.md", cell + "\n".join([*tags, "{{ a + [1] }} {{ a[0] * 2 }}"]))
    assert sorted(set(re.findall(r"index.md:(\d+)", book.failed_build()))) == ["9"]
    book.replace("docs/index.md", "{{ by_year | last }}", "")
    book.build()
    assert "14, 16; 16; 98, 112; 8, 9 14" in book.text()
