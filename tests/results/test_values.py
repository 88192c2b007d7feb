"""What analyses really return, through a real worker and build."""

import json

import pytest

from tests.books import Book, words

TOP = """
import dataclasses, datetime, decimal, enum, fractions, typing
import numpy as np, pandas as pd, polars as pl
from ashcore import Table

@dataclasses.dataclass
class Point:
    x: int

class Pair(typing.NamedTuple):
    left: int

class Colour(enum.Enum):
    RED = "red"

frame = pd.DataFrame({"k": ["a", "b"], "n": pd.array([1, None], "Int64")})
frame["f"] = np.float32([0.1, 2])
"""
# What is returned, what the page writes after its key, and what it shows.
VALUES = {
    "int64": ("np.int64(7)", "", "7"),
    "float32": ("np.float32(0.1)", "", "0.1"),
    "np_bool": ("np.bool_(True)", "", "True"),
    "array": ("np.arange(4).reshape(2, 2)", "[1]", "2, 3"),
    "masked": ("np.ma.array([1, 2], mask=[0, 1])", "", "1, None"),
    "np_date": ("np.datetime64('2020-01-02T03:04:05', 'ns')", "", "2020-01-02 03:04:05"),
    "np_key": ("{np.int64(3): 'x'}", "[3]", "x"),
    "series": ("frame.groupby('k').f.sum()", ".b", "2.0"),
    "counts": ("pd.Series([1, 1, 2, 3, 3, 3]).value_counts()", "[3]", "3"),
    "pl_series": ("pl.Series([1, 2])", " | sum", "3"),
    "dataclass": ("Point(1)", ".x", "1"),
    "named_tuple": ("Pair(2)", ".left", "2"),
    "tuple": ("(1, (2, 3))", "", "1, (2, 3)"),
    "tuple_key": ("{(1, 2): 'x'}", "[1, 2]", "x"),
    "set": ("{10, 9, 1}", "", "1, 9, 10"),
    "enum": ("Colour.RED", "", "red"),
    "fraction": ("fractions.Fraction(1, 3)", " * 2", "2/3"),
    "decimal": ("decimal.Decimal('1.10')", "", "1.10"),
    "date": ("datetime.date(2020, 1, 2)", ".strftime('%Y/%m')", "2020/01"),
    "duration": ("datetime.timedelta(seconds=90)", "", "0:01:30"),
    "nan": ("float('nan')", "", "NaN"),
    "infinite": ("-np.inf", " < 0", "True"),
    "large": ("2**64 + 1", "", "18446744073709551617"),
    "huge": ("10**5000", "", "1" + "0" * 5000),
    "like_a_tag": ("{'$type': 'table'}", "['$type']", "table"),
}
TABLES = {
    "pandas": ("frame", ["k n f", "a 1 0.1", "b – 2.0"]),
    "sorted": ("frame.sort_values('k', ascending=False)[['k']]", ["k", "b", "a"]),
    "years": ("pd.DataFrame({'v': [5]}, index=[2020])", ["index v", "2020 5"]),
    "indexed": ("frame.groupby('k').agg({'f': ['min']})", ["k f / min", "a 0.1", "b 2.0"]),
    "polars": ("pl.DataFrame({'d': [datetime.date(2020, 1, 2)]})", ["d", "2020-01-02"]),
    "from_frame": ("Table(['x'], frame[['k']])", ["x", "a", "b"]),
    "formatted": ("Table(['x'], [[49.25], ['n/a']], formats={'x': '.1f'})", ["x", "49.3", "n/a"]),
}
OTHERS = {
    "long": "Table(['n'], [[n] for n in range(250)], 'Long')",
    "formulas": "Table(['=h'], [['=1+1'], ['+x'], ['-x'], ['@x'], [' =x'], [-5], ['灯'], "
    "['+2'], ['-3%'], ['-'], ['-2+A1']])",
}
REFUSED = {
    "object": ("{'a': [{'b': object()}]}", "'a.0.b' is a object; a result can hold"),
    "generator": ("{'g': (n for n in [1])}", "'g' is a generator"),
    "cell": ("{'t': Table(['c'], [[{}]])}", "'t.0.c' is a dict, which cannot be a cell"),
    "ragged": ("{'t': Table(['c'], [[1, 2]])}", "row 1 of the table has 2 cells for 1 columns"),
    "svg": ("{'f': Figure('<svg><g></svg>')}", "the figure is not well-formed SVG"),
    "cycle": ("(d := {}).update(me=d) or d", "'me' holds itself, or is nested deeper than 100"),
    "too_many": ("{'r': range(10**12)}", "'r' takes the result past the limit of 10,000,000"),
    "keys": ("{'d': {1: 0, '1': 0}}", "two keys of 'd' are the same when written as text"),
    "list": ("[1]", "it returned a list; return a mapping or a dataclass"),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    book = Book(tmp_path_factory.mktemp("values"))
    returned = {name: case[0] for name, case in (VALUES | TABLES).items()} | OTHERS
    pairs = ", ".join(f"{name!r}: {code}" for name, code in returned.items())
    book.analysis("a", f"return {{{pairs}}}", top=TOP)
    tags = [f"{{{{ a.{name}{VALUES[name][1] if name in VALUES else ''} }}}}" for name in returned]
    book.write("docs/index.md", "\n\n".join(tags))
    book.build("--strict")
    book.marks = dict(zip(returned, book.page().select("[data-ash]"), strict=True))
    return book


@pytest.mark.parametrize("name", VALUES)
def test_values(built, name):
    assert words(built.marks[name]) == VALUES[name][2]


@pytest.mark.parametrize("name", TABLES)
def test_tables(built, name):
    assert [row.get_text(" ", strip=True) for row in built.marks[name]("tr")] == TABLES[name][1]


def test_a_long_table_is_cut_in_the_page_and_whole_in_its_download(built):
    assert len(built.marks["long"].select("tbody tr")) == 100
    assert "Long. The first 100 of 250 rows" in words(built.marks["long"])
    assert built.read("site/results/a/long.csv").split() == ["n", *map(str, range(250))]


def test_text_that_a_spreadsheet_would_run_stays_text(built):
    lines = built.read("site/results/a/formulas.csv").splitlines()
    assert lines == [
        "\ufeff'=h",
        "'=1+1",
        "'+x",
        "'-x",
        "'@x",
        "' =x",
        "-5",
        "灯",
        "+2",
        "-3%",
        "-",
        "'-2+A1",
    ]


def test_run_prints_strict_json_and_the_site_verifies(built):
    done = built.ashcore("run", "a", "--json")
    values = json.loads(done.stdout, parse_constant=pytest.fail)
    assert (values["large"], values["nan"], values["fraction"]) == (2**64 + 1, "NaN", "1/3")
    assert values["sorted"] == {"caption": "", "columns": ["k"], "rows": [["b"], ["a"]]}
    assert built.ashcore("verify", "site").returncode == 0


def test_anything_else_is_refused_by_its_key_where_a_page_shows_it(book):
    for name, (code, _) in REFUSED.items():
        book.analysis(name, f"return {code}", top="from ashcore import Figure, Table")
    keys = ["a[0].b", "g", "t", "t", "f", "me", "r", "d", "v"]
    tags = [f"{{{{ {name}.{key} }}}}" for name, key in zip(REFUSED, keys, strict=True)]
    book.write("docs/index.md", "\n".join(tags))
    log = book.failed_build()
    for number, (_, cause) in enumerate(REFUSED.values(), 1):
        (line,) = [line for line in log.splitlines() if f"index.md:{number}:" in line]
        assert cause in line
