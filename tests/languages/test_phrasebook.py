import ast

import pytest

from ashcore.files.documents import load_document
from ashcore.languages.language import Languages
from ashcore.languages.phrasebook import PLACEHOLDER, Phrasebook
from ashcore.pages.html.provenance import PANEL_WORDS
from ashcore.pages.model.numbering import NOUNS
from tests.support import ROOT

BOOK = Phrasebook(
    {
        "Win rate": "胜率",
        "oil store": "油库",
        "jab": "刺拳",
        "{n} left": "剩{n}",
        "{n} cards left": "还有{n}张牌",
        "{scene} {n}%": "{n}%到达{scene}",
        "{a}, {b}": "{a}、{b}",
        "{x} is {x}": "{x}就是{x}",
    }
)


@pytest.mark.parametrize(
    ("text", "expected", "missing"),
    [
        ("Win rate", "胜率", []),
        ("win  RATE ", "胜率", []),
        ("3 cards left", "还有3张牌", []),
        ("oil store 81%", "81%到达油库", []),
        ("jab, jab, oil store", "刺拳、刺拳、油库", []),
        ("Alice left", "剩Alice", ["Alice"]),
        ("1 is 1", "1就是1", []),
        ("1 is 2", "1 is 2", ["1 is 2"]),
        (
            "12.5% p0 deck.json maxHp $x_{ab}$ deadbeef",
            "12.5% p0 deck.json maxHp $x_{ab}$ deadbeef",
            [],
        ),
        ("未翻译", "未翻译", ["未翻译"]),
    ],
)
def test_a_text_is_translated_whole_or_by_its_pattern(text, expected, missing):
    assert BOOK.translate(text) == (expected, missing)


def test_a_long_list_of_unknown_names_is_reported():
    text = ", ".join(a + b + "x" for a in "abcdefghijklmn" for b in "abcdefghijklmn")
    assert BOOK.translate(text).missing


def read(tmp_path, content, name="zh.yml"):
    path = tmp_path / "config/translations" / name
    path.parent.mkdir(parents=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    languages = Languages(tmp_path, {})
    return languages.of("zh-CN"), languages.errors


@pytest.mark.parametrize(
    ("second_line", "cause"),
    [
        ('"{n} wins": "{m} 胜"', "placeholder {m}, which the original lacks"),
        ('"{n} wins": 胜', "leaves out the placeholder {n}"),
        ("200 wins: 100 胜", "the original says 200, the translation 100"),
        ("wins: [a]", "should be text"),
        ("{n} wins: 胜", "not valid YAML"),
        ("a: 乙", "is repeated"),
    ],
)
def test_a_mistake_has_its_line(tmp_path, second_line, cause):
    _, (error,) = read(tmp_path, f"a: 甲\n{second_line}\n")
    assert error.startswith("config/translations/zh.yml:2")
    assert cause in error


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    text = "---\r\n# 译文\r\nno: 否\r\n\r\nWin rate: 胜率\r\nLater:\r\nTop 3: 前三\r\n"
    language, errors = read(tmp_path, text.encode(encoding), "ZH.yaml")
    assert errors == []
    assert language.texts.entries == {"no": "否", "Win rate": "胜率", "Top 3": "前三"}


def test_chinese_has_every_word_that_the_source_says():
    said = {*PANEL_WORDS.values(), *NOUNS.values()}
    for path in (ROOT / "ashcore").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            name = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
            if name.rpartition(".")[2].lstrip("_") == "words" and isinstance(
                node.args[0], ast.Constant
            ):
                said.add(node.args[0].value)
    chinese = load_document(ROOT / "ashcore/languages/zh.yml", keep_text=True).data
    assert said - chinese.keys() == set()
    assert chinese.keys() - said == {"{first}, {second}", "{rows} rows × {columns} columns"}
    for english, text in chinese.items():
        assert set(PLACEHOLDER.findall(text)) == set(PLACEHOLDER.findall(english))
