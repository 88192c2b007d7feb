"""A small book with one of everything that a reviewer compares."""

from tests.books import MATERIAL_CONFIG, Book

ANALYSIS = """
spec = json.load(open("spec.json"))
n = spec["n"]
print("n is", n)
print(f"elapsed={time.time_ns()} ms")
check(n > 0, "n is positive")
return {
    "n": n,
    "ratio": spec["ratio"],
    "timing": {"ms": time.time_ns()},
    "table": Table(["name", "v", "ms"], [["one", 1, time.time_ns()], ["n", n, 0]], "Rows"),
    "chart": Figure(charts.bars({"one": 1, "n": n}, title="Bars"), "Chart"),
    "file": File("note.txt", "note"),
}
"""
TOP = "import json, time\nfrom ashcore import Figure, File, Table, charts, check"
VOLATILE = "volatile: [timing.ms, table.ms]\nvolatile_output: ['elapsed=\\d+ ms']"
PAGE = """\
# Title

First sentence. There are {{ a.n }} of them,
which is many. The ratio is {{ a.ratio }}.

{% claim a.n > 30 %}That is more than thirty.{% endclaim %} It took {{ a.timing.ms }}.

{{ a.table }}

{{ a.chart }}

Get {{ a.file }}, or call `f({{ live(a.n + 100) }})`, $x = {{ live(a.n + 200) }}$.

{{ output(a) }}

<progress value="{{ a.n }}"></progress><script>let n = {{ live(a.n) }};</script>
"""


def example_book(root):
    book = Book(root, MATERIAL_CONFIG)
    book.analysis("a", ANALYSIS, VOLATILE, TOP)
    book.analysis("other", "return {'v': 1}")
    book.write("spec.json", '{"n": 35, "ratio": 0.25}')
    book.write("docs/index.md", PAGE)
    book.commit()
    return book
