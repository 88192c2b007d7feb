import pytest

from tests.books import Book

# Each page has front matter and blank lines first, so its mistake is on line 8.
HEAD = "---\ntitle: T\n---\n\n\n# T\n\n"
MISTAKES = {
    "key": ("{{ a.closur }}", "a.closur: there is no key 'closur'; did you mean 'closure'?"),
    "name": ("{{ brokn.x }}", "no analysis or variable 'brokn'; did you mean 'broken'?"),
    "in_list": ("{{ [typo] }}", "no analysis or variable 'typo'"),
    "in_length": ("{{ [a.typo] | length }}", "no key 'typo'"),
    "method": ("{{ a.values }}", "there is no key 'values'"),
    "joined_method": ("{{ 'x' ~ a.nested.items }}", "there is no key 'items'"),
    "text_method": ("{{ a.word.upper }}", "'upper' is a method"),
    "mapping": ("{{ a.nested }}", "holds a mapping; show one of its keys: k"),
    "index": ("{{ a.list[5] }}", "there is no item 5 among 2"),
    "mutation": ("{{ a.list.pop() }}", "a page cannot call 'pop'"),
    "syntax": ("{{ 3 + }}", "unexpected"),
    "statement_syntax": ("{% if 3 + %}\nx\n{% endif %}", "unexpected"),
    "unclosed": ("{{ a.closure\n\ntext }}", "a tag is not closed"),
    "unknown_tag": ("{% clam a.closure %}x{% endclam %}", "unknown tag 'clam'"),
    "include": ("{% include 'x.md' %}", "cannot use 'include'"),
    "filter": ("{{ a.closure | precent }}", "no filter 'precent'; did you mean 'percent'?"),
    "filter_input": ("{{ a.word | percent }}", "takes a number, not 'w'"),
    "zero": ("{{ a.closure / 0 }}", "division by zero"),
    "claim": (
        "{% claim a.closure == a.list | length %}No.{% endclaim %}",
        "is false: a.closure is 35, a.list | length is 2",
    ),
    "claim_parts": ("{% claim a.closure and not a.list %}No.{% endclaim %}", "a.list is [1, 2]"),
    "claim_typo": ("{% claim a.nope %}No.{% endclaim %}", "no key 'nope'"),
    "claim_on_generator": ("{% claim a.list | select('>', 9) %}No.{% endclaim %}", "is false"),
    "claim_on_method": ("{% claim a.word.isupper %}No.{% endclaim %}", "is a method"),
    "claim_on_table": ("{% claim a.table %}No.{% endclaim %}", "test that can be false"),
    "claim_on_macro": (
        "{% macro m(v) %}{{ v > 99 }}{% endmacro %}{% claim m(a.closure) %}No.{% endclaim %}",
        "test that can be false, not 'False'",
    ),
    "formatted_order": ("{{ 10 | fixed < 7 | fixed }}", "is text, made by a filter"),
    "formatted_equal": ("{{ a.closure | fixed != 35 }}", "is text, made by a filter"),
    "int": ("{{ a.word | int }}", "cannot make a number of 'w'"),
    "max_of_keys": ("{{ a.nested | max }}", "would use its keys"),
    "filter_block": ("{% filter upper %}{{ a.word }}{% endfilter %}", "cannot use 'filter'"),
    "condition": ("{% if a.nope %}x{% endif %}", "no key 'nope'"),
    "loop": ("{% for x in a.closure %}x{% endfor %}", "not iterable"),
    "source": ('{{ source("a_code:analyze") }}', "did you mean 'analyse'?"),
    "output": ("{{ output(a.list) }}", "output() takes an analysis"),
    "failed": ("{{ broken.x }}", "the analysis 'broken' failed: ZeroDivisionError"),
}
GOOD = 'return {"closure": 35, "list": [1, 2], "nested": {"k": 1}, "word": "w", "table": T}'
TABLE = "from ashcore import Table\nT = Table(['c'], [[1]])"


@pytest.fixture(scope="module")
def failed(tmp_path_factory):
    book = Book(tmp_path_factory.mktemp("errors"))
    book.analysis("a", GOOD, top=TABLE)
    book.build()
    book.previous = book.files()
    book.analysis("broken", "return {'x': 1 / 0}")
    for name, (markdown, _) in MISTAKES.items():
        book.write(f"docs/{name}.md", f"{HEAD}{markdown}\n".encode())
    many = (
        "{{ a.x }}\r\n{% for r in a.y %}\r\n{% endfor %}\r\n{% set v = a.z %}\r\n{{ v }} {{ a.w }}"
    )
    book.write("docs/many.md", b"\xef\xbb\xbf" + many.encode())
    book.log = book.failed_build()
    return book


@pytest.mark.parametrize("name", MISTAKES)
def test_each_mistake_has_its_line_and_cause(failed, name):
    (line,) = [line for line in failed.log.splitlines() if f"docs/{name}.md:" in line]
    assert f"docs/{name}.md:8: " in line
    assert MISTAKES[name][1] in line


def test_every_error_of_a_page_is_reported_once(failed):
    places = [line.split()[2] for line in failed.log.splitlines() if "many.md" in line]
    assert places == [f"docs/many.md:{line}:" for line in (1, 2, 4, 5)]


def test_only_the_analysis_has_a_traceback(failed):
    assert failed.log.count("Traceback") == 1
    assert 'File "broken_code.py", line 3, in analyse' in failed.log


def test_the_previous_site_is_left_whole(failed):
    assert failed.files() == failed.previous


def test_a_reference_to_what_no_page_shows(book):
    book.analysis("a", GOOD, top=TABLE)
    book.write("docs/index.md", "\n{{ ref(a.table) }}")
    assert "index.md:2: ref(a.table): no page shows a.table" in book.failed_build()


def test_typed_numbers_warn_and_fail_only_a_strict_build(book):
    book.analysis("a", GOOD, top=TABLE)
    book.write("docs/static.md", "There are 99 here.")
    book.write(
        "docs/index.md",
        """\
        # 1.2 Heading {#h2}

        1. {{ a.closure }} and {{ given(1000) }}, `7`, $x^2$, [part 9 of 10](static.md)
        2. See Section 3, p0, SHA-256, <span style="width: 3px">&#160;</span>[^1]

        [^1]: Note.

        There are 41 of them, {{ 42 }}, 共43个 and _44_.

        | a |
        |---|
        | 4.5x |
        """,
    )
    assert "WARNING" not in book.build("--strict").log
    book.settings("typed_numbers: true")
    warnings = [line.split("-  ")[1] for line in book.build().log.splitlines() if "WARN" in line]
    assert [warning.split(" is typed")[0] for warning in warnings] == [
        *(f"docs/index.md:8: the number {number}" for number in (42, 41, 43, 44)),
        "docs/index.md:12: the number 4.5",
    ]
    previous = book.files()
    assert "strict mode" in book.failed_build("--strict")
    assert book.files() == previous


def test_a_bad_setting_is_named(book):
    book.settings("typed_number: true, workers: 0")
    log = book.failed_build()
    assert "mkdocs.yml:12: extra.ashcore.typed_number: unknown setting; did you mean" in log
    assert "workers: should be a whole number, 1 or more, not 0" in log
    assert "Traceback" not in log
