"""The names, flags and JSON fields that the released manual showed still work."""

import json

import pytest

from tests.books import PLAIN_CONFIG, Book
from tests.story.ink import ink, inkjs  # noqa: F401 (fixtures)
from tests.support import ROOT, ashcore
from tools.reference import commands_page
from tools.surface import RELEASED, broken_flags, broken_names, flags_in

released = json.loads(RELEASED.read_text(encoding="utf-8"))


def test_no_released_name_or_parameter_is_missing():
    assert list(broken_names(released["python"])) == []


def test_no_released_command_or_flag_is_missing():
    assert list(broken_flags(released["commands"], flags_in(commands_page()))) == []


def test_each_kind_of_broken_name_is_found():
    stub = [
        "def gone(): ...",
        "def warn(message, code): ...",
        "def check(ok): ...",
        "def program(name='node'): ...",
        "class Table:",
        "    def row(self): ...",
    ]
    found = {each.partition(":")[0].split(".")[-1] for each in broken_names({"ashcore": stub})}
    assert found == {"gone", "warn", "check", "program", "row"}


@pytest.mark.parametrize(
    ("now", "found"),
    [
        ({"run": ["NAME", "[MORE]", "--json", "--new"]}, []),
        ({}, ["'run' is gone"]),
        ({"run": ["NAME"]}, ["'run' has lost --json"]),
        ({"run": ["NAME", "MORE", "--json"]}, ["'run' takes other arguments"]),
        ({"run": ["--json"]}, ["'run' takes other arguments"]),
    ],
)
def test_each_kind_of_broken_command_is_found(now, found):
    assert list(broken_flags({"run": ["NAME", "--json"]}, now)) == found


def has_field(data, steps):
    """`*` stands for any item of a list or a mapping, so an empty one has no fields."""
    if not steps:
        return True
    if steps[0] == "*":
        items = data.values() if isinstance(data, dict) else data or ()
        return any(has_field(each, steps[1:]) for each in items)
    return isinstance(data, dict) and steps[0] in data and has_field(data[steps[0]], steps[1:])


def assert_has_released_fields(name, text):
    data, fields = json.loads(text), released["json_fields"][name].split()
    assert [each for each in fields if not has_field(data, each.split("."))] == []


STORY = """
start: a
state: {vars: {n: {min: 0, max: 2, init: 1}}}
dialogue:
  - {id: a, choices: [{id: go, goto: b, when: n >= 1}]}
  - {id: b, ending: home}
  - {id: unreachable, ending: lost}
"""
INK = "VAR n = 0\n* [Leave] -> END\n* [Divide] {1 / n} -> END\n"
DECK = ROOT / "config/ashdeck.json"
COMMANDS = {
    "fight play": ["play", DECK, "--actions", "e"],
    "fight explore": ["explore", DECK, "--max-states", "100"],
    "fight sweep": ["sweep", DECK, "enemyHp", "--step", "40", "--seeds", "2"],
    "fight probe": ["probe", DECK, "--seeds", "1", "--max-values", "2"],
    **{f"story {c}": [c, "s.yml"] for c in ("explore", "endings", "report", "lint", "sample")},
    "story diff": ["diff", "s.yml", "s.yml"],
    "story gate": ["gate", "s.yml", "go", "n"],
    **{f"ink {c}": [c, "s.ink"] for c in ("endings", "report", "sample")},
    "ink route": ["route", "s.ink", "2"],
    "ink diff": ["diff", "s.ink", "s.ink"],
}


@pytest.mark.parametrize("name", COMMANDS)
def test_json_fields_of_fights_and_stories(name, tmp_path, request):
    if name.startswith("ink"):
        request.getfixturevalue("ink")
    (tmp_path / "s.yml").write_text(STORY)
    (tmp_path / "s.ink").write_text(INK)
    group = name.split()[0].replace("ink", "story")
    done = ashcore(group, *COMMANDS[name], "--json", cwd=tmp_path)
    assert done.stdout, done.stderr
    assert_has_released_fields(name, done.stdout)


KEEPS_A_FILE = """
    if not os.path.exists("kept.dat"):
        open("kept.dat", "w").write("1")
    return {"n": 1, "table": Table(["a"], [[1]])}
"""
PAGE = "```{python}\nx = 1\n```\n\nIt is {{ a.n }}. {% claim a.n >= 1 %}One.{% endclaim %}\n"


@pytest.fixture(scope="module")
def changed_book(tmp_path_factory):
    """A book in two languages that was built and committed, and whose result then changed."""
    book = Book(tmp_path_factory.mktemp("book"), PLAIN_CONFIG)
    book.settings("publish: all")
    book.analysis("a", KEEPS_A_FILE, top="import os\nfrom ashcore import Table")
    book.analysis("other", "return {}")
    book.write("docs/index.md", PAGE)
    book.write("docs-zh/index.md", "{{ a.n + 1 }}\n")
    chinese = "INHERIT: mkdocs.yml\ndocs_dir: docs-zh\nsite_dir: site/zh\ntheme: {locale: zh}\n"
    book.write("mkdocs.zh.yml", chinese)
    book.commit()
    book.build()
    book.build("-f", "mkdocs.zh.yml")
    (book.root / "kept.dat").unlink()
    book.replace("a_code.py", '"n": 1', '"n": 2')
    book.replace("docs/index.md", "a.n >= 1", "a.n > 0")
    return book


BOOK_COMMANDS = {
    "verify": ["verify", "site"],
    "verify --only": ["verify", "site", "--only", "other"],
    "diff": ["diff", "main"],
    "translations": ["translations"],
}
PUBLISHED = {"manifest.json": "site/results/manifest.json", "NAME.json": "site/results/a.json"}


@pytest.mark.parametrize("name", BOOK_COMMANDS)
def test_json_fields_of_reports(name, changed_book):
    done = changed_book.ashcore(*BOOK_COMMANDS[name], "--json")
    (changed_book.root / "kept.dat").unlink(missing_ok=True)
    assert done.stdout, done.log
    assert_has_released_fields(name, done.stdout)


@pytest.mark.parametrize("name", PUBLISHED)
def test_json_fields_of_a_published_site(name, changed_book):
    assert_has_released_fields(name, changed_book.read(PUBLISHED[name]))


def test_every_list_of_fields_is_checked():
    assert released["json_fields"].keys() == {*COMMANDS, *BOOK_COMMANDS, *PUBLISHED}
