import pytest

from ashcore import InputError
from ashcore.files.documents import load_document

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
        ("a.yml", b"a: 1\nb: caf\xe9", "a.yml:2: not valid UTF-8 text; save the file as UTF-8"),
        ("a.yml", "a:\n\tb: 1", "indent with spaces, not tabs"),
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
