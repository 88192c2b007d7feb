"""A clone without the data shows exactly what the author's build shows, whatever the tags do."""

import json

import pytest

from tests.books import PLAIN_CONFIG, Book
from tests.frozen.checkouts import SECRET, author_of, clone_of, freeze, frozen_files, shown_by

TAGS = """\
---
title: From {{ fit.low + 1 }}
---
{{ fit.low | fixed(1) }} {{ fit.rows | length }} {{ (fit.low / fit.teams.red.top) | percent }}
{{ fit.rows[0].pay }} {{ fit.rows[-2].pay }} {{ fit.teams.keys() | join(" & ") }}
{{ fit.missing | default("none") }} {{ fit.high is defined }} {{ fit.low * grid_size.n }}
{% claim fit.high > 2 * fit.low %}Pay is unequal{% endclaim %}.
{% if fit.high < 5 %}Low {{ fit.high }}{% elif "red" in fit.teams %}Red{% else %}No{% endif %}

{% set ns = namespace(total=fit.high - fit.high) %}
{% for name, team in fit.teams.items() if team.size > 0 %}
{% set ns.total = ns.total + team.size %}
- {{ loop.index }} of {{ loop.length }}: {{ name }} has {{ team.size }}
{% for row in fit.rows if row.team == name and row.pay < 99 %}{{ row.pay }} {% else %}-{% endfor %}
{% endfor %}

{% for team in ["red", "blue"] if fit.teams[team].size > 1 %}{{ team }}{% endfor %}
{% set first, second = fit.teams.keys() | list %}{{ second }} {{ ns.total }}
{% with few = fit.teams.blue.size %}{{ few }}{% endwith %}
{% macro about(team, word="of") %}{{ word }} {{ team.size }}{% endmacro %}
{{ about(fit.teams.red) }} {{ about(fit.teams.blue, word=first) | upper }}
{% set unshown %}{{ fit.high }}{% endset %}{{ unshown | length }}

{{ table(fit.table, caption="Sizes", label="tbl-sizes") }}

{% for each in fit.tables.values() %}
{{ table(each, caption="Team " ~ loop.index) }}

{% endfor %}
See {{ ref(fit.table) }} and $x = {{ live(fit.low - 1) }}$.

{{ output(fit) }}

{{ pick(grid, rate=2).twice }} {{ runs(grid) | map(attribute="1.twice") | sum }}

{% explore params, run in grid %}
At {{ params.rate }} it is {{ run.twice }}, of {{ run.hidden | length }}.
{% endexplore %}
"""
CELLS = """\
---
ashcore: {name: pay}
---
{{ len(df) }} people.

```{python}
import sys, matplotlib.pyplot as plt, pandas as pd, plotly.express as px
df = pd.read_csv("../private/pay.csv")
years = pd.Series([10, 20, df.pay.max()], index=[1950.0, 1951.0, 1952.0])
n, top, by = 1, df.pay.max(), {"low": 1, "names": list(df.name)}
print("\\n".join([*map(str, range(1000)), *df.name]))
```

{{ n }} {{ by.low }} {{ years[1950] }} {{ years[1951.0] }}
{{ n / top < 1 }} {% claim (df.pay > 0).all() %}All are paid.{% endclaim %}
{% for team, group in df.groupby("team") %}{{ team }}: {{ group.pay.size }} {% endfor %}

```{python}
#| output: false
n = 2
df
```

```{python}
#| warning: false
print(df.name[0], file=sys.stderr)
plt.plot([1, 2, 3]); plt.xlim(0, 1); plt.savefig("plot.png"); plt.savefig("unused.png"); plt.show()
px.histogram(df, x="team").show()
long = pd.DataFrame({"a": [*range(150), df.name[0]]})
short = pd.DataFrame({"a": [1, 2, 3]}, index=df.name)
```

{{ n }} ![A plot](plot.png)

{{ long }}

{{ table(short, index=False) }}
"""


def frozen_book(root, publishes="shown"):
    book = author_of(Book(root, PLAIN_CONFIG), TAGS)
    book.settings(f"math: true, publish: {publishes}")
    book.write(".gitignore", book.read(".gitignore") + "*.png\n")
    body = "return {'twice': 2 * rate, 'hidden': open('private/pay.csv').read()}"
    book.analysis("grid", body, "matrix: {rate: [1, 2, 3]}")
    book.replace("grid_code.py", "analyse()", "analyse(rate)")
    book.analysis("grid_size", "return {'n': 3}")
    book.write("docs/pay.md", CELLS)
    book.write("docs/other.md", "{{ pay.n }} {{ pay.by.names | length }}")
    book.commit()
    book.build("--strict")
    book.unfrozen, book.publishes = shown_by(book), publishes
    freeze(book)
    book.commit()
    return book


@pytest.fixture(scope="module", params=["shown", "all"])
def pair(request, tmp_path_factory):
    book = frozen_book(tmp_path_factory.mktemp("frozen") / "book", request.param)
    return book, clone_of(book)


def test_the_clone_runs_nothing_and_makes_the_same_site(pair):
    author, clone = pair
    assert clone.build("--strict").ran == []
    assert shown_by(clone) == author.unfrozen
    manifest = json.loads(clone.read("site/results/manifest.json"))["analyses"]
    assert manifest["fit"]["private_inputs"] == 1
    assert manifest["fit"]["frozen"] in clone.read("site/index.html")


def test_frozen_files_hold_no_unshown_value_and_no_path(pair):
    author, _ = pair
    content = b"".join(frozen_files(author).values()).decode()
    assert author.root.parent.name not in content
    assert (SECRET in content, "7654321" in content) == (author.publishes == "all",) * 2


def test_freezing_again_writes_the_same_bytes_with_or_without_the_data(pair):
    author, clone = pair
    before = frozen_files(author)
    for book in pair:
        assert freeze(book).ran == []
        assert frozen_files(book) == before
    assert "4 of 4 frozen results up to date" in freeze(clone, "--check").stdout


def test_the_clones_site_verifies_in_full_with_the_data_and_in_part_without(pair):
    author, clone = pair
    clone.build()
    done = author.ashcore("verify", clone.site)
    assert done.stdout.startswith("Verified:") and len(done.ran) == 4, done.log
    done = clone.ashcore("verify", "site", "--skip-frozen")
    assert (done.returncode, done.ran) == (0, []) and done.stdout.startswith("Verified in part")
    done = clone.ashcore("verify", "site", "--only", "fit")
    assert done.returncode == 1 and "cannot run without private/pay.csv" in done.stdout
