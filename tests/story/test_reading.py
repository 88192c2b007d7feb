import itertools
import json

import pytest
import yaml

from ashcore import InputError
from ashcore.story import explore, lint, load_story, replay, report
from ashcore.story.native.conditions import holds
from ashcore.story.native.expressions import parse_expression
from tests.story.stories import STORIES, choice, story

GOOD = """\
start: quay
state:
  vars: {trust: {min: 0, max: 100, init: 20}}
  flags: [found_journal]
  items: [key]
dialogue:
  - id: quay
    choices:
      - {id: ask, goto: quay, when: null, effects: [[flag, found_journal, 1], [aff, trust, 25]]}
      - {id: stay, goto: lamp, when: "found_journal and trust >= 40"}
  - {id: lamp, ending: keeper}
"""


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(text, name="s.yml", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return name

    return save


WHEN = "s.yml:10: dialogue[0].choices[1].when"
EFFECTS = "s.yml:9: dialogue[0].choices[0].effects"
CONDITION = '"found_journal and trust >= 40"'


@pytest.mark.parametrize(
    ("old", "new", "place", "cause"),
    [
        ("and trust", "and turst", WHEN, "'turst' is not declared; did you mean 'trust'?"),
        ("goto: lamp", "goto: lamb", "s.yml:10:", "no node 'lamb'; did you mean 'lamp'?"),
        ("start: quay", "start: Quay", "s.yml:1: start", "did you mean 'quay'?"),
        ("id: stay", "id: ask", "s.yml:10:", "'ask' is repeated in the node 'quay'"),
        ("id: lamp", "id: quay", "s.yml:11: dialogue[1]", "'quay' repeats s.yml:7"),
        ("[key]", "[trust]", "s.yml:5: state.items[0]", "already declared as a variable"),
        ("[flag, found_journal", "[flag, journal", EFFECTS, "did you mean 'found_journal'?"),
        ("[flag, found_journal", "[flag, key", EFFECTS, "'key' is an item, not a flag"),
        ("[aff, trust, 25]", "[add, trust, 25]", EFFECTS, "one of aff, flag, item, set, not 'add'"),
        ("trust, 25]", "trust, 2.5]", EFFECTS, "should be a whole number, not '2.5'"),
        ("trust, 25]", "trust]", EFFECTS, "should be [aff, NAME, N]"),
        ("journal, 1]", "journal, 2]", EFFECTS, "should be 0 or 1"),
        ("effects:", "efects:", "s.yml:9:", "unknown key; did you mean 'effects'?"),
        ("goto: lamp, ", "", "s.yml:10: dialogue[0].choices[1].goto", "is missing"),
        ("init: 20", "init: 200", "s.yml:3: state.vars.trust.init", "outside the range 0 to 100"),
        ("max: 100", "max: -1", "s.yml:3:", "-1 is below min"),
        ("[found_journal]", "found_journal", "s.yml:4: state.flags", "should be a list"),
        (">= 40", "=> 40", WHEN, "at character 25, not '=>'; did you mean '>='?"),
        (" and ", " && ", WHEN, "did you mean 'and'?"),
        (">= 40", ">= 4.5", WHEN, "expected a whole number"),
        (">= 40", ">= kye", WHEN, "'kye' is not declared"),
        ("[aff, trust, 25]", "[set, trust, 101]", "s.yml:9:", "101 is outside the range 0 to 100"),
        (
            "effects:",
            "weight: 0, effects:",
            "s.yml:9:",
            "a whole number from 1 to 1,000,000",
        ),
        ("trust >= 40", "(trust", WHEN, "expected ')' at the end"),
        ("trust >= 40", "", WHEN, "expected a name at the end"),
        ("trust >= 40", "__import__('os')", WHEN, "expected 'and' or 'or'"),
        ("trust >= 40", "(" * 999, WHEN, "nested deeper than the limit"),
        (CONDITION, "[aff, trust, '=', 40]", WHEN, "one of <, <=, ==, !=, >=, >"),
        (CONDITION, "[not, key, key]", WHEN, "should be [not, CONDITION]"),
        (CONDITION, "{flag: key}", WHEN, "should be an expression, or a list"),
        (GOOD, "[1, 2]", "s.yml:1", "should be a mapping"),
    ],
)
def test_a_mistake_gets_its_place_and_cause(saved, old, new, place, cause):
    with pytest.raises(InputError) as raised:
        load_story(saved(GOOD.replace(old, new)))
    assert str(raised.value).startswith(place)
    assert cause in str(raised.value)


def test_a_mistake_in_json_gets_its_line(saved):
    text = (STORIES / "cycles.json").read_text(encoding="utf-8").replace('"s1"', '"z1"', 1)
    with pytest.raises(InputError, match=r"^s\.json:4: dialogue\[0\]\.choices\[1\]\.goto: "):
        load_story(saved(text, "s.json"))


@pytest.mark.parametrize("word", ["no", "on", "1", "010", "1.50", "true", "null", "1e3", "灯守"])
def test_ids_names_and_endings_stay_as_typed(saved, word):
    text = GOOD.replace("found_journal", word).replace("when: null, ", "")
    for name in ("lamp", "keeper", "stay"):
        text = text.replace(name, word)
    ending = report(load_story(saved(text))).endings[word]
    assert ending.witness == ["ask", word]


def test_numbers_as_json_ids_become_text():
    nodes = [{"id": 1, "choices": [{"id": 7, "goto": "2"}]}, {"id": 2, "ending": 3}]
    assert report(load_story({"start": 1, "dialogue": nodes})).endings["3"].witness == ["7"]


def test_a_story_reads_the_same_however_it_was_saved(saved):
    data = json.loads((STORIES / "cycles.json").read_text(encoding="utf-8"))
    data["dialogue"][0]["ending"] = None
    as_yaml = yaml.safe_dump(data, allow_unicode=True)
    expected = load_story(STORIES / "cycles.json")
    assert load_story(saved(as_yaml)) == expected
    assert load_story(saved(as_yaml.replace("\n", " \r\n"), encoding="utf-16")) == expected
    assert load_story(saved(as_yaml.replace("goto:", "GoTo:"), encoding="utf-8-sig")) == expected


def test_an_undeclared_name_may_read_as_zero_but_is_never_written(saved):
    def reachable(when):
        text = GOOD.replace(CONDITION, when)
        return explore(load_story(saved(text), allow_undeclared=True)).endings["keeper"].reachable

    assert [reachable(w) for w in ("ghost", "not ghost", "ghost > -1")] == [False, True, True]
    with pytest.raises(InputError, match="'ghost' is not declared"):
        load_story(saved(GOOD.replace("[aff, trust", "[aff, ghost")), allow_undeclared=True)


@pytest.mark.parametrize(
    "text",
    [
        "a or b and not c",
        "not a >= 1 and (b or c != -1)",
        "not (a<0 or not b==1)",
        "-1 < a <= 1 or 0 > c",
        "not not a",
    ],
)
def test_expressions_mean_what_they_would_in_python(text):
    condition = parse_expression(text, "abc")
    for numbers in itertools.product(range(-1, 3), repeat=3):
        values = dict(zip("abc", numbers, strict=True))
        assert holds(condition, values) is bool(eval(text, {}, values))


def test_replay_refuses_a_choice_that_is_not_on_offer(saved):
    with pytest.raises(InputError, match="step 1: 'stay' is not on offer at 'quay'"):
        replay(load_story(saved(GOOD)), ["stay"])


def found(data):
    return [(finding.code, finding.subject) for finding in lint(data)]


def test_lint_lists_every_wrong_name_and_what_it_cuts_off(saved):
    assert lint(saved(GOOD.replace("items: [key]", ""))) == []
    text = GOOD.replace("and trust", "and turst").replace("goto: quay", "goto: key")
    assert found(saved(text)) == [
        ("undeclared", "turst"),
        ("unknown-node", "key"),
        ("never-set", "key"),
        ("dead-condition", "stay"),
        ("ending-cut-off", "keeper"),
    ]


@pytest.mark.parametrize(
    ("when", "dead"),
    [
        ("x > 10", True),
        ("x < 3", True),
        ("x > 10 or lit", False),
        ("x > 10 or x < 0", True),
        ("not x > 10", False),
        ("not (not x > 10)", True),
        ("x > 6 and x < 5", True),
        ("lit and not lit", True),
        ("(lit or x == 4) and not lit and x > 4", True),
        ("x == 10 and lit", False),
    ],
)
def test_lint_reasons_in_true_false_and_unknown(when, dead):
    hub = [choice("on", "a", ("flag", "lit", 1), ("aff", "x", 1)), choice("go", "end", when=when)]
    findings = found(story({"a": hub}, ["lit"], x=(0, 10, 3)))
    assert findings == ([("dead-condition", "go"), ("ending-cut-off", "end")] if dead else [])


def test_lint_sees_a_key_locked_behind_its_own_door_and_nodes_that_go_nowhere():
    data = story(
        {
            "hall": [choice("open", "vault", when="key"), choice("fall", "pit")],
            "vault": [choice("take", "out", ("flag", "key", 1))],
            "pit": [],
        },
        ["key"],
    )
    data["dialogue"][-1]["choices"] = [choice("encore", "hall")]
    assert found(data) == [
        ("dead-condition", "open"),
        ("node-cut-off", "vault"),
        ("no-way-on", "pit"),
        ("ending-cut-off", "out"),
        ("after-ending", "encore"),
    ]
