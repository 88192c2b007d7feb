import pytest

from ashcore import InputError
from ashcore.files.csv_table import read_table

CLEAN = 'name,code,n,x\n"a, 灯",007,1,0.5\nb,12,,-2.25\n'


def read(tmp_path, data):
    (tmp_path / "t.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
    table = read_table(tmp_path / "t.csv", "t.csv")
    return [table.columns, *table.rows]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r\r\n"),
        "\n" + CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.replace("\n", ",\n"),
        ' name , code, n ,x \n "a, 灯", 007 , 1, 0.5\nb , 12, , -2.25',
        "name;code;n;x\na, 灯;007;1;0.5\nb;12;;-2.25\n",
        "name;code;n;x\na, 灯;007;1;0,5\nb;12;;-2,25\n",
        "sep=;\nname;code;n;x\na, 灯;007;1;0.5\nb;12;;-2.25\n",
        "name\tcode\tn\tx\na, 灯\t007\t1\t0.5\nb\t12\t\t-2.25\n",
    ],
)
def test_every_form_reads_as_the_clean_one(tmp_path, data):
    expected = [["name", "code", "n", "x"], ["a, 灯", "007", 1, 0.5], ["b", "12", None, -2.25]]
    assert read(tmp_path, data) == expected


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("\n", "t.csv: the file is empty"),
        ("a,b\n1,2\n3\n", "t.csv:3: 1 cells, but the header on line 1 has 2"),
        ("Title\na,b\n1,2\n", "t.csv:2: 2 cells, but the header on line 1 has 1"),
        ("Title\na;b\n1;2\n", "t.csv:2: 2 cells, but the header on line 1 has 1"),
        ("a,a\n1,2\n", "t.csv:1: the column 'a' is repeated"),
        ("Report,,\na,b,c\n1,2,3\n", "t.csv:1: the first row must name every column"),
        ("a;b\n0,5;1.200\n", "t.csv:2: '1.200' could be 1200 or 1.200"),
        ("1.5,2\n3,4\n", "t.csv:1: the first row holds numbers"),
        ("a;b\nx;1,234\n", "t.csv:2: '1,234' could be 1234 or 1.234"),
        ('a,b\n1,"2\n3,4\n', "not valid CSV"),
    ],
)
def test_what_is_ambiguous_is_refused(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, data)


def test_numbers_and_booleans_as_programs_write_them(tmp_path):
    text = 'n,N,ok,note\n1e-120,+5,True,5" disk\n1.,NA,FALSE,"two\nlines"\n'
    assert read(tmp_path, text)[1:] == [
        [1e-120, 5, True, '5" disk'],
        [1.0, None, False, "two\nlines"],
    ]
