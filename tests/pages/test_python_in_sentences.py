"""Tags and claims that hold Python, which the worker evaluates among a page's cells."""

import datetime
import json
import random
import re

import pytest

from ashcore import Table
from ashcore.engine.worker.cells.page_view import page_can_evaluate
from ashcore.pages.evaluate.jinja.language import environment
from ashcore.pages.evaluate.python.splitting import needs_python
from ashcore.pages.model.placeholders import LIVE
from tests.books import PLAIN_CONFIG, Book, words

SETUP = """\
import datetime, math, numpy as np, pandas as pd
df = pd.DataFrame({"pay": [10.0, 20.0, 61.0], "team": list("aab"), "secret": ["s3cr3t"] * 3})
means, array = df.groupby("team").pay.mean(), np.arange(4)
db, day, a, b = {"host": "h", "items": 3}, datetime.date(2020, 3, 1), 1, 3
pair, part, mask = (1, 2), df[df.pay > 10], df.pay > 99
wide, by_day = pd.DataFrame({2020: [1]}), pd.Series([1], pd.to_datetime([day]))
def bracket(x): return f"<{x}>\""""
# A page must show each of these as Python's `str` does.
LIKE_PYTHON = [
    *(
        "len(df)",
        "df.pay.mean()",
        'df["pay"].max()',
        "df.shape[0]",
        "df.pay.dtype",
        "means.idxmax()",
    ),
    *('day.strftime("%B %Y")', 'f"{df.pay.sum():,.1f}"', "sum(x * x for x in array)", "np.pi"),
    *("2020 in wide.columns", "wide.columns[-1] == 2020", '"2020-03-01" in by_day', '"a" in means'),
    *("-b**2", "2**b**2", "2**-a", "pair == (1, 2)", "pair in [(1, 2)]", "0 < a <= b != 3"),
    *("a >= 1", "a <= 0", "a not in pair"),
    *("math.sqrt(2)", "bracket(a)", "a is not None", "-df.pay.min() ** 2", "means.size"),
    *('((df.pay > 50) | (df.team == "a")).sum()', "(~(df.pay > 50)).sum()", "array @ array"),
    *('", ".join(df.team.unique())', 'df.loc[df.team == "b", "pay"].iloc[0]', "round(a / b, 2)"),
    *('"many" if len(df) > 2 else "few"', "(lambda n: n + 1)(a)", "len({1, 2, a})", 'r"\\d"'),
]
WITH_JINJA = {
    "df.pay.mean() | fixed(1)": "30.3",
    "df.pay.sum() / len(df) | fixed(1)": "30.3",
    "100 * df.pay.mean() | round(1)": "3033.3",
    "len(df) + len(array) | grouped": "7",
    "a / b | percent": "33.3%",
    '"$" + df.pay.max() | fixed(2)': "$61.00",
    '"£" ~ df.pay.max()': "£61.0",
    '[2 * x for x in array if x] | join("/")': "2/4/6",
    "df.pay.mean() / national.mean | significant(2)": "0.61",
    "len(national.years)": "3",
    "len(db.host)": "1",
    "df[1:].columns[0]": "pay",
    "part.columns | length": "3",
    "(array == 1) | sum": "1",
    "(array > array[::-1]) | sum": "2",
    "-national.mean**2": "-2500.0",
    "national.years == (1, 2, 3)": "True",
    # These meant something before tags could hold Python, and still do.
    "db.items": "3",
    'db.port | default("none")': "none",
    "b - array | length": "-1",
    "means.a": "15.0",
    "df.columns[0]": "pay",
}


def cell(code):
    return f"```{{python}}\n#| echo: false\n{code}\n```\n\n"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    book = Book(tmp_path_factory.mktemp("sentences"), PLAIN_CONFIG)
    book.write("docs/other.md", "# Other")
    book.analysis("national", "return {'mean': 50.0, 'years': [1, 2, 3]}")
    tags = [f"{{{{ {each} }}}}" for each in (*LIKE_PYTHON, *WITH_JINJA)]
    rest = """
Summary: {{ len(fixed) }}. `{python} len(df)`, `` `{python} x` ``.
{% claim (df.pay > 0).all() %}Paid.{% endclaim %}
{% claim df.shape == (3, 3) %}Square.{% endclaim %}
{% for team, pay in df.groupby("team").pay.max().items() if pay > 0 %}
{{ team }}={{ round(pay) }}
{% endfor %}
{% if len(df) > 2 and not df.empty %}Many.{% endif %} {% set top = df.pay.max() %}{{ top }}

{{ table(df[["team"]].head(1), caption="Teams") }}

"""
    ending = (
        cell("later, fixed = [1, 2, 3], 'four'")
        + "{{ later.pop() }} {{ later.pop() }} {{ len(later) }}"
    )
    text = cell(SETUP) + "".join(f"- {tag}\n" for tag in tags) + rest
    book.write("docs/index.md", f"---\ntitle: 'Of {{{{ len(df) }}}}'\n---\n{text}{ending}")
    book.build("--strict")
    return book


def test_an_expression_shows_what_python_gives_and_filters_apply(built):
    exec(SETUP, namespace := {})
    right = [str(eval(each, namespace)) for each in LIKE_PYTHON] + [*WITH_JINJA.values()]
    assert [words(item) for item in built.page()("li")] == right


def test_statements_claims_titles_and_inline_code_take_python_too(built):
    text = built.text()
    assert "Summary: 4. 3, `{python} x`. Paid. Square. a=20 b=61 Many. 61.0 Table 1. Teams" in text
    assert text.endswith("3 2 1")
    assert "Of 3" in built.read("site/404.html")


def test_python_can_use_the_variables_of_loops(book):
    loops = """\
{% for team, group in df.groupby("team") if len(group) %}
{{ loop.index }} {{ team }} {{ group.pay.mean() | fixed(1) }} {{ len(df[df.team == team]) }}
{% for pay in group.pay %}
{{ f"{team}{pay:.0f}" }} {% claim pay <= group.pay.max() %}ok{% endclaim %}
{% endfor %}
{% for team in "x" %}{{ team.upper() }}{% endfor %}
{% endfor %}
{% for n in range(2) %}{% if n %}{{ math.log(n) }}{% endif %}{% endfor %}
{% for c in ["pay"] %}{{ df[c].max() }}{% endfor %}
{% for c in ["pay"] %}{{ df.loc[0, c] }}{% endfor %}
{% for i, r in df[2:].iterrows() %}{{ r.name }}{% endfor %}
{% for v in means.head(1) %}{{ v }}{% endfor %}
{% for row in df.rows[:1] %}{{ round(row[0]) }}{% endfor %}
"""
    book.write("docs/index.md", cell(SETUP) + loops)
    book.build()
    assert book.text() == "1 a 15.0 2 a10 ok a20 ok X 2 b 61.0 1 b61 ok X 0.0 61.0 10.0 2 15.0 10"
    assert not [name for name, data in book.files().items() if b"s3cr3t" in data]


def test_only_the_values_are_published_and_the_site_verifies(built):
    assert not [name for name, data in built.files().items() if b"s3cr3t" in data]
    assert built.ashcore("verify", "site").returncode == 0


def test_an_error_gives_the_line_and_pythons_message(book):
    tags = {
        "{{ df.pya.mean() }}": "AttributeError: 'DataFrame' object has no attribute 'pya'",
        "{{ len(dff) }}": "NameError: name 'dff' is not defined; did you mean 'df'?",
        "{{ db.hots }}": "did you mean 'host'?",
        "{{ df.pay.mean }}": "is a function; call it",
        "{% claim df.pay.mean() > 2 * b ** 4 %}x{% endclaim %}": "df.pay.mean() is 30.3",
        "{% claim means > 0 %}x{% endclaim %}": "ValueError: The truth value of a Series",
        "{% if df.pay > 0 %}x{% endif %}": "ValueError: The truth value of a Series",
        "{% set t = 'a' %}{{ df[df.team == t].pay.sum() }}": "Python cannot use 't'",
        "{% for n in [1, 0] %}{{ math.log(n) }}{% endfor %}": "math.log(n): ValueError",
        "{% for n in [1] %}{% claim math.isnan(n) %}x{% endclaim %}{% endfor %}": "is false",
        "{% if mask %}x{% endif %}": "it needs one test",
        "{{ 1 if mask else 2 }}": "ValueError: The truth value of a Series",
        "{{ db.pop('items') }} {{ db.host }}": "a tag near this one changes 'db'",
        "{{ lenn(df) }}": "did you mean 'len'?",
        "{% claim mask.any %}x{% endclaim %}": "is a function; call it",
        "{% if mask.any %}x{% endif %}": "is a function; call it",
        "{{ by_day | last }}": "would go through a series' labels",
        "{{ by_test | join }}": "would go through a series' labels",
        "{{ by_band | first }}": "would go through a series' labels",
        "{{ means.abs() | join }}": "would go through a series' labels",
        "{% claim array != 0 %}x{% endclaim %}": "ValueError: The truth value of an array",
        "{% for xs in [array] %}{{ xs != 0 }}{% endfor %}": "compares many values with one number",
        "{{ a + b | fixed(1) }}": "write (a + b) | fixed",
        "{{ len(grows) }}": "'len(grows)' is named above the cell that defines it, and it is 1",
        "{% for n in by_month %}{{ n }}{% endfor %}": "would go through a series' labels",
    }
    head = cell(SETUP) + cell(
        "by_month, by_test = by_day.to_period('M'), df.groupby(mask).size()\n"
        "by_band = df.groupby(pd.cut(df.pay, 2), observed=True).size()"
    )
    tail = cell("grows = [1]") + cell("grows.append(2)")
    book.write("docs/index.md", head + "\n".join(tags) + "\n\n" + tail)
    book.write("docs/syntax.md", cell("x = 1") + "{{ [n for n in range(x) if] }}")
    book.write("docs/loop.md", cell("x = 1") + "{% set x = 2 %}{{ f'{x}' }}")
    log = book.failed_build()
    assert "loop.md:6: Python cannot use 'x'" in log
    for line, cause in enumerate(tags.values(), head.count("\n") + 1):
        assert cause in re.search(rf"index.md:{line}: .*", log)[0]
    assert re.search("syntax.md:6: .*SyntaxError", log)


def test_a_sentence_runs_the_page_only_if_it_needs_python(book):
    start = cell("import datetime\nxs, db, day = [3, 1], {'k': 'v'}, datetime.date(2020, 3, 1)")
    for sentence, shown, has_run in [
        ("Nothing.", "Nothing.", True),
        ("{{ xs[0] + 1 }} {{ db.k.upper() }} {{ day.strftime('%B') }}", "4 V March", False),
        ("{{ xs.pop() }} {{ sum(xs) }}", "1 3", True),
        ("Reworded: {{ xs.pop() }}, {{ sum(xs) | fixed(1) }}", "Reworded: 1, 3.0", False),
        ("{{ sum(xs) }}", "4", True),
    ]:
        book.write("docs/index.md", start + sentence)
        assert (bool(book.build().ran), book.text()) == (has_run, shown)


def test_a_large_frame_stays_in_the_worker(book):
    code = "import pandas as pd\ndf = pd.DataFrame({'pay': range(50_000)})"
    text = "{{ df.pay.mean() }} {{ df.shape[0] }} {{ df['pay'][7] }}"
    cells = [{"cell_type": "code", "source": code}, {"cell_type": "markdown", "source": text}]
    book.write("docs/book.ipynb", json.dumps({"nbformat": 4, "cells": cells}))
    book.settings("notebooks: ['*.ipynb']")
    book.build()
    assert "24999.5 50000 7" in book.text("book")
    assert not [f for f in book.root.glob(".ashcore/results/*/*") if b"49999" in f.read_bytes()]


def test_the_worker_and_jinja_agree_on_what_a_page_can_work_out():
    values = {"d": {"k": [1, 2], "items": 3, "1": "one"}, "xs": [1.5, 2.5], "s": "Ab", "n": 2}
    values |= {"t": Table(["c"], [[1]]), "day": datetime.date(2020, 3, 1)}
    steps = [".k", ".items", ".items()", ".rows", ".year", ".upper()", ".upper", ".pop()", ".nope"]
    steps += [
        "[0]",
        "[1]",
        "[-1]",
        "[:1]",
        "['k']",
        "['year']",
        ".count(1)",
        " * n",
        " + xs",
        " > n",
    ]
    chance, agreed = random.Random(0), set()
    for _ in range(1500):
        code = chance.choice([*values]) + "".join(chance.choices(steps, k=chance.randint(1, 2)))
        if " " in code and not code.endswith(("n", "xs")):
            continue
        try:
            template = environment().from_string(f"{LIVE}{{{{ keep({code}) }}}}")
            works = (
                template.render(values, keep=lambda v: bool(f"{v} ") and not callable(v)) == "True"
            )
        except Exception:
            works = False
        is_for_page = not needs_python(code) and page_can_evaluate(code, values)
        assert is_for_page == works or (works and " " in code), code  # Operators are stricter.
        agreed.add(works)
    assert agreed == {True, False}


@pytest.mark.parametrize(
    ("number", "digits", "right"),
    [
        (3.14159, 3, "3.14"),
        (123456, 2, "120000"),
        (9.996, 3, "10.0"),
        (0.00012345, 4, "0.0001235"),
        (-2.5, 1, "-3"),
        (0, 3, "0"),
        (1.5, 4, "1.500"),
        (float("nan"), 2, "NaN"),
    ],
)
def test_significant_rounds_halves_away_from_zero_and_keeps_zeros(number, digits, right):
    assert str(environment().filters["significant"](number, digits)) == right


def test_a_pages_variable_can_pick_from_what_python_gives(book):
    code = "import pandas as pd\nclass Fit: bse = pd.Series({'a': 0.26, 'b': 2})\n"
    code += "import math; import numpy as np\nfrom os import path\nxs = [4]\n"
    code += "fit, terms = Fit(), ['b']"
    loops = [
        "{% for t in fit.bse.index %}{{ fit.bse[t] | fixed(1) }} {% endfor %}",
        "{% for t in terms %}{{ fit.bse[t] }} {{ 2 * fit.bse[t] }}{% endfor %}",
        "{% set t = 'a' %}{{ fit.bse[t] }} {{ fit.bse.round()[t] }}",
        "{% for x in xs %}{{ np.sqrt(x) | fixed(1) }}{% endfor %}",
        "{% for x in xs %}{% claim math.sqrt(x) > 1 %}ok{% endclaim %}{% endfor %}",
        "{% for t in terms %}{{ path.split(t)[1] }}{% endfor %}",
        "{% for t in fit.bse.index %}{{ np.exp(fit.bse[t]) | fixed(0) }}{% endfor %}",
        "{% for t in ['b'] %}{{ fit.bse.get(t) }}{% endfor %}",
    ]
    book.write("docs/index.md", cell(code) + " ".join(loops))
    book.build()
    assert book.text() == "0.3 2.0 2.0 4.0 0.26 0.0 2.0 ok b 17 2.0"
