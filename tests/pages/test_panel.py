"""The panel describes what is on the screen, and its command prints it under that name."""

from tests.books import MATERIAL_CONFIG, Book, static_server
from tests.panels import follow

PAGE = """\
# Ranks

```{python}
import math
rank = 11
rows = [["a", 21], ["b", 22]]
```

First {{ rank }}.

```{python}
rank = 12
```

Then {{ rank }}, or {{ math.sqrt(rank * 300) }}.

{% for r in rows %}
Row {{ r[-1] }}.
{% endfor %}

{% for n in range(2, 4) %}
Root {{ math.floor(rank ** n) }}.
{% endfor %}

{% explore params, run in grow %}
It gives {{ run.total }} and {{ run.years[params.rate] }}.

{{ run.table }}
{% endexplore %}
"""
GROW = """\
from ashcore import Table
def analyse(rate):
    table = Table(["Kind", "Size"], [["small", 300 + rate]])
    return {"total": 700 + rate, "years": {1: 41, 2: 52}, "table": table}
"""


def test_a_value_leads_to_its_cell_its_turn_and_its_combination(tmp_path, browser):
    book = Book(tmp_path, MATERIAL_CONFIG)
    book.write("docs/index.md", PAGE)
    book.write("grow.py", GROW)
    book.write("config/analyses/grow.yml", "run: grow:analyse\nmatrix: {rate: [1, 2]}\n")
    book.settings("publish: all")
    book.build("--strict")
    with static_server(book.site) as url:
        page = browser.new_page()
        page.goto(url)
        page.locator(".ash-control input").fill("1")
        page.wait_for_selector(".ash-passage:has-text('702')")
        facts = [follow(book, page, each) for each in page.locator(".ash-value, figure").all()]
    assert [each["Printed as"] for each in facts] == [
        "rank after cell 1",
        "rank",
        "math.sqrt(rank * 300)",
        "rows.0[1]",
        "rows.1[1]",
        "for n in range(2, 4)",
        "for n in range(2, 4)",
        "total",
        "years[2]",
        "table",
    ]
    assert (facts[4]["Loop"], facts[5]["Loop"]) == (
        "turn 2 of the loop at docs/index.md:17",
        "turn 1 of the loop at docs/index.md:21",
    )
