import re

import pytest
from hypothesis import given
from hypothesis.strategies import lists, sampled_from

from ashcore import InputError
from ashcore.files.documents import load_document
from ashcore.files.text import read_text

ALIAS_TOWER = "a0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30)
)


def load(tmp_path, name, data):
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return load_document(tmp_path / name, name).data


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("name", ["a.json", "a.yml"])
def test_encodings_and_line_endings(tmp_path, name, encoding):
    assert load(tmp_path, name, '{\r\n"k": "灯"\r\n}'.encode(encoding)) == {"k": "灯"}


def test_yaml_has_no_surprising_scalars(tmp_path):
    text = "[no, on, 010, 1:30, 2020-01-02, 1e3, '1', true, null, &b {x: 1}, {<<: *b, y: 2}]"
    expected = ["no", "on", 10, "1:30", "2020-01-02", 1000.0, "1", True, None, {"x": 1}]
    assert load(tmp_path, "a.yml", text) == [*expected, {"x": 1, "y": 2}]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.yml", b"a: \x81\xff\x8d\x90", "a.yml: not readable text; save the file as UTF-8"),
        ("a.yml", "a: 1\nwhen: !key", "a.yml:2: YAML takes '!key' for a tag; .* write 'not'"),
        ("a.yml", "a: 1\nwhen: ! key", "a.yml:2: YAML takes '!' for a tag"),
        ("a.yml", "when: [!a b]", "YAML takes '!a' for a tag"),
        ("a.yml", "!k a: 1", "YAML takes '!k' for a tag"),
        ("a.yml", "a: !!set {x}", "YAML takes '!!set' for a tag"),
        ("a.yml", "a: !!int x", "'x' is not a value of the type !!int"),
        ("a.yml", "a:\n\tb: 1", "indent with spaces, not tabs"),
        ("a.yml", "a:\xa01\nb: 2", r"a.yml:1: .*U\+00A0 \(no-break space\)"),
        ("a.yml", "a: 1\nb:\xa02\nc: 3", r"a.yml:2: .*U\+00A0"),
        ("a.yml", "a: 1\nb:\xa02", r"a.yml:2: .*U\+00A0"),
        ("a.yml", "a:\n  b:\u30002", r"a.yml:2: .*U\+3000 \(ideographic space\)"),
        ("a.yml", "a:\n\xa0\xa0b: 2", r"a.yml:2: .*U\+00A0"),
        ("a.yml", "a:\n  -\u202fb", r"a.yml:2: .*U\+202F"),
        ("a.yml", "a:\n  - b:\xa01\n    c: 2", r"a.yml:2: .*U\+00A0"),
        ("a.json", '{"a": 1,\n}', "not valid JSON: .*comma before"),
        ("a.json", "// note\n{}", "a.json:1: not valid JSON: .*found '// note'"),
        ("a.yml", ALIAS_TOWER, "more than the limit of 2,000,000 values, aliases counted"),
        ("a.yml", "&a [*a]", "nested deeper than the limit of 100"),
        ("a.yml", "[" * 200 + "]" * 200, "nested deeper than the limit of 100"),
        ("a.yml", "[" * 100_000, "a.yml:1: .*nest"),
        ("a.json", "[" * 100_000, "nested deeper than the limit of 100"),
        ("a.json", "[" * 200 + "]" * 200, "nested deeper than the limit of 100"),
        ("a.json", "1" * 5000, "a number has too many digits"),
        ("a.json", " " * (16 * 2**20 + 1), "larger than the limit of 16 MB"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_refusals(tmp_path, name, data, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, name, data)


def test_yamls_own_tags_and_words_for_numbers_are_kept(tmp_path):
    values = load(tmp_path, "a.yml", "[!!str 010, !!float 1, .inf, -.Inf, .NaN, '.nan']")
    assert repr(values) == "['010', 1.0, inf, -inf, nan, '.nan']"


def test_a_no_break_space_may_stand_in_yaml_text(tmp_path):
    text = "a: Note:\xa0one\nb: |\n  c:\xa0d\nTotal:\xa0all: x\ne:\n  - Note:\xa0two\n"
    expected = {"a": "Note:\xa0one", "b": "c:\xa0d\n", "Total:\xa0all": "x", "e": ["Note:\xa0two"]}
    assert load(tmp_path, "a.yml", text) == expected


@pytest.mark.parametrize("text", ["£5", "café", "½ €", "x" * 300_000 + " déjà vu"], ids=len)
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_very_short_and_very_long_files_are_decoded(tmp_path, text, encoding):
    (tmp_path / "t.txt").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "t.txt", "t.txt") == text


WORDS = re.split(" ", "café Größe € 灯 胜率 ± → 😀 привет ‰ é £5 ½ @@@### \x1b[31m 1 name \n")


@given(lists(sampled_from(WORDS), max_size=5), sampled_from(["utf-8", "utf-8-sig", "utf-16-le"]))
def test_unicode_is_never_taken_for_something_else(tmp_path_factory, words, encoding):
    # A few bytes with no byte-order mark, or mostly control characters, look like binary data.
    is_unclear = encoding == "utf-16-le" or any("\x1b" in word for word in words)
    path = tmp_path_factory.getbasetemp() / "text"
    text = "name: value\n" * 50 * is_unclear + "".join(words)
    path.write_bytes(text.encode(encoding))
    assert read_text(path, "text") == text


def test_a_stray_nul_does_not_make_a_file_utf16(tmp_path):
    text = "name,count\nZoë\0,12\n"
    (tmp_path / "d.csv").write_bytes(text.encode())
    assert read_text(tmp_path / "d.csv", "d.csv") == text
