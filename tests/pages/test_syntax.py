"""Each way in which Jinja over Markdown goes wrong without an error, through one real build."""

import json
import re

import pytest

from tests.books import MATERIAL_CONFIG, Book, words

ANALYSIS = """
print("line one <b>")
return {
    "n": 35, "year": 2024, "ratio": 0.256, "big": 1234567, "values": 7, "items": [1, 2],
    "nasty": "*a* _b_ | $c$ <i>d</i> `e` [f](g) &amp; {{ a.n }}", "lines": "x\\n\\n# y",
    "rows": [{"name": "p|q", "v": 1}, {"name": "r", "v": 2}], "by_seed": {10: "x", 9: "y"},
    "path": "other.md", "empty": "",
    "table": Table(["k", "v"], [["a|b", 1], ["<c>", None]], "A <caption>"),
    "chart": Figure('<svg viewBox="0 0 9 9"><text>SVGLABEL *x*</text></svg>', "A chart"),
}
"""

TEXT_CASES = {
    "value": ("It is {{ a.n }}.", "It is 35."),
    "comments_off": ("{#a} kept #} end", "{#a} kept #} end"),
    "key_before_method": ("{{ a.values }} and {{ a.items }}", "7 and 1, 2"),
    "method_call": (
        "{% for k, v in a.by_seed | dictsort %}{{ k + 1 }}{{ v }} {% endfor %}",
        "10y 11x",
    ),
    "number_key": ("{{ a.by_seed[10] }}", "x"),
    "markup_in_value": ("{{ a.nasty }}", "*a* _b_ | $c$ <i>d</i> `e` [f](g) &amp; {{ a.n }}"),
    "lines_in_value": ("{{ a.lines }}", "x # y"),
    "inline_endif": ("{% if a.n %}one{% endif %}\ntwo", "one two"),
    "elif": ("{% if a.n < 3 %}a{% elif a.n < 99 %}b{% else %}c{% endif %}", "b"),
    "for_else": ("{% for x in [] %}a{% else %}none{% endfor %}", "none"),
    "loop": ("{% for x in a.items %}{{ loop.index }}:{{ x }};{% endfor %}", "1:1;2:2;"),
    "set": ("{% set twice = a.n * 2 %}{{ twice }}", "70"),
    "nested_braces": ('{{ {"k": {"j": a.n}}["k"]["j"] }} {{ "}}" }}', "35 }}"),
    "defined": ("{{ a.nope | default('none') }} {{ a.nope is defined }}", "none False"),
    "filters": (
        "{{ a.big | grouped }} {{ a.ratio | percent }} {{ a.n | permille }}",
        "1,234,567 25.6% 35‰",
    ),
    "fence": (
        "```yaml\nos: ${{ matrix.os }}\n${#arr[@]} {% x %}\n```",
        "os: ${{ matrix.os }} ${#arr[@]} {% x %}",
    ),
    "long_fence": ("````\n```\n{{ x }}\n```\n````\n\n{{ a.n }}", "``` {{ x }} ``` 35"),
    "fence_in_list": ("- a\n\n    ~~~\n    {{ x }}\n\n    ~~~\n\n    {{ a.n }}", "a {{ x }} 35"),
    "fence_in_quote": ("> ```\n> {{ x }}\n> ```", "{{ x }}"),
    "indented_code": ("Text\n\n    {{ x }}\n\n{{ a.n }}", "Text {{ x }} 35"),
    "code_in_note": ("!!! note\n    {{ a.n }}\n\n        {{ x }}", "Note 35 {{ x }}"),
    "indented_html": ("<div>\n\n    {{ a.n }}\n\n</div>", "35"),
    "inline_code": ("`{{ x }}` ``a`{% y %}`` {{ a.n }}", "{{ x }} a`{% y %} 35"),
    "lone_backtick": ("a ` b\n\n{{ a.n }}\n\nc ` d", "a ` b 35 c ` d"),
    "html_code": ("<code>{{ x }}</code><!-- {{ y }} -->", "{{ x }}"),
    "maths": (r"$\sqrt{{a}+b}$ $\frac{{n}}{2}$", r"\(\sqrt{{a}+b}\) \(\frac{{n}}{2}\)"),
    "display_maths": ("$$\n\\frac{{n}}{2}\n$$", r"\[ \frac{{n}}{2} \]"),
    "money": (
        "${{ a.n }} to ${{ a.big }}, or $5 and {{ a.n }} for $6",
        "$35 to $1234567, or $5 and 35 for $6",
    ),
    "live_in_code": ("`n={{ live(a.n) }}`\n\n```python\nn = {{ live(a.n) }}\n```", "n=35 n = 35"),
    "live_in_maths": ("$x = {{ live(a.ratio | percent) }}$", r"\(x = 25.6\%\)"),
    "raw": ("{% raw %}{{ x }}{% endraw %} {{ a.n }}", "{{ x }} 35"),
    "raw_lines": ("{% raw %}\n{{ x }}\n{% endraw %}\n{{ a.n }}", "{{ x }} 35"),
    "claim": ("{% claim a.n == 35 %}So **it** is.{% endclaim %}", "So it is."),
    "output": ("{{ output(a) }}", "line one <b>"),
    "macro_result": ("{% macro m(v) %}{{ v * 2 }}{% endmacro %}{{ m(a.n) | int + 1 }}", "71"),
    "call_block": (
        "{% macro m() %}*{{ caller() }}*{% endmacro %}{% call m() %}{{ a.lines }}{% endcall %}",
        "x # y",
    ),
    "indented_tags": (
        "{% for x in a.items %}\n    {% if x > 1 %}\n- item {{ x }}\n    {% endif %}\n{% endfor %}",
        "item 2",
    ),
    "ticks_in_items": ("- a ` {{ a.n }}\n- b ` {{ a.n }}", "a ` 35 b ` 35"),
    "money_range": ("${{ a.n }}-${{ a.n }}", "$35-$35"),
    "given": ("{{ given(1000) }}", "1000"),
    "empty_value": ("a{{ a.empty }}b", "ab"),
    "table_columns": ("{{ a.table.column('k') }}; {{ a.table.rows | length }}", "a|b, <c>; 2"),
}
PAGES = {
    "year": "{{ 2024 }}. Text\n\n{{ a.year }}. More",
    "meta": "Mean: {{ a.n }}\n\nText",
    "off": "---\nlive: false\n---\n{{ not.a.name }}",
    "headings": '# Sales {{ a.n }} { id="s" }\n\n## Costs {#costs}\n\n## Rate {{ a.n }}',
    "rows": "| n | v |\n|---|---|\n{% for r in a.rows %}\n"
    "| {{ r.name }} | {{ r.v }} |\n{% endfor %}\n| end | 3 |",
    "nested": '=== "Q1"\n\n    {{ a.table }}\n\n'
    "!!! note\n    Before\n    {{ a.chart }}\n\n- {{ a.table }}\n- b",
    "other": "See {{ ref(a.chart) }} and {{ ref(a.table) }}.",
    "links": '[go]({{ a.path }}) <abbr title="{{ a.nasty }}">x</abbr> [{{ a.n }}](other.md)',
    "macro": "{% macro m(v) %}**{{ v }}**{% endmacro %}{{ m(a.nasty) }} "
    "{% set s %}*{{ a.n }}*{% endset %}{{ s }}",
    "long_claim": "{% claim a.n %}\n- one\n- two\n\n"
    "| h |\n|---|\n| {{ a.n }} |\n{% endclaim %}\n\nAfter",
    "sources": '{{ source(a) }}\n\n{{ source("lib:Thing.method") }}\n\n'
    '{{ source("lib/k.js:two") }}',
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    book = Book(tmp_path_factory.mktemp("syntax"), MATERIAL_CONFIG)
    book.analysis("a", ANALYSIS, top="from ashcore import Figure, Table")
    book.write("lib/__init__.py", "from .inner import Thing\n")
    book.write("lib/inner.py", "class Thing:\n    def method(self):\n        return 'inner'\n")
    book.write(
        "lib/k.js", "const one = 1;\n\n/** Two. */\nfunction two() {\n\n  return 2;\n}\nlet x;\n"
    )
    for name, (markdown, _) in TEXT_CASES.items():
        book.write(f"docs/{name}.md", f"# T\n\n{markdown}\n".encode())
    for name, markdown in PAGES.items():
        book.write(f"docs/{name}.md", f"{markdown}\n".encode())
    book.build("--strict")
    return book


@pytest.mark.parametrize("name", TEXT_CASES)
def test_text(built, name):
    assert built.text(name) == f"T {TEXT_CASES[name][1]}"


def test_a_value_never_starts_a_list(built):
    assert [words(p) for p in built.page("year").select("p")] == ["2024. Text", "2024. More"]


def test_a_first_line_with_a_colon_is_not_metadata(built):
    assert "Mean: 35 Text" in built.text("meta")


def test_live_false_leaves_a_page_alone(built):
    assert "{{ not.a.name }}" in built.text("off")


def test_values_stay_out_of_anchors_and_reach_titles(built):
    assert [h["id"] for h in built.page("headings").select("h1, h2")] == ["s", "costs", "rate"]
    assert "<title>Sales 35 - Test</title>" in built.read("site/headings/index.html")


def test_no_token_is_left_anywhere(built):
    token = re.compile(rb"\xf4[\x80-\x8f][\x80-\xbf]{2}|\\udbc0")
    texts = {name: data for name, data in built.files().items() if name.endswith(("html", "json"))}
    assert [name for name, data in texts.items() if token.search(data)] == []


def test_a_loop_writes_table_rows_and_a_bar_shifts_no_cell(built):
    rows = [[words(cell) for cell in row("td")] for row in built.page("rows").select("tbody tr")]
    assert rows == [["p|q", "1"], ["r", "2"], ["end", "3"]]


def test_exhibits_stay_in_their_containers(built):
    page = built.page("nested")
    assert page.select_one(".tabbed-block figure table")
    assert page.select_one(".admonition figure svg")
    assert page.select_one("li figure table")
    assert not page.select("p figure")
    assert [words(cell) for cell in page.table("td")] == ["a|b", "1", "<c>", "–"]


def test_numbers_and_references_cross_pages(built):
    page = built.page("nested")
    assert [words(n) for n in page.select(".ash-number")] == ["Table 1.", "Figure 1.", "Table 1."]
    links = built.page("other").select("a.ash-ref")
    assert [words(link) for link in links] == ["Figure 1", "Table 1"]
    for link in links:
        url, anchor = link["href"].split("#")
        assert url == "../nested/"
        assert len(page.find_all(id=anchor)) == 1


def test_a_table_has_its_download(built):
    href = built.page("nested").select_one("figcaption a")["href"]
    assert (built.site / "nested" / href).read_bytes() == b"k,v\r\na|b,1\r\n<c>,\r\n"


def test_values_in_links_and_attributes(built):
    page = built.page("links")
    assert [(words(a), a["href"]) for a in page.select("p a")] == [
        ("go", "../other/"),
        ("35", "../other/"),
    ]
    assert page.abbr["title"].startswith("*a* _b_ | $c$ <i>d</i>")


def test_a_macro_writes_markdown_but_its_values_stay_text(built):
    page = built.page("macro")
    assert words(page.strong).startswith("*a* _b_")
    assert words(page.em) == "35"


def test_a_claim_can_span_blocks(built):
    claimed = built.page("long_claim").select("li .ash-claim, table .ash-claim")
    assert [words(run) for run in claimed] == ["one", "two", "h", "35"]
    assert not built.page("long_claim").select("p .ash-claim")


def test_source_shows_real_code(built):
    own, method, script = (c.get_text() for c in built.page("sources").select("pre code"))
    assert own.startswith('def analyse():\n    print("line one <b>")')
    assert method == "def method(self):\n    return 'inner'\n"
    assert script == "/** Two. */\nfunction two() {\n\n  return 2;\n}\n"


def test_search_has_values_but_no_figure_labels(built):
    entries = json.loads(built.read("site/search/search_index.json"))["docs"]
    index = " ".join(e["text"] for e in entries if not e["location"].startswith("sources"))
    assert "It is 35." in index
    assert "SVGLABEL" not in index
