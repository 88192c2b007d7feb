import pytest

from ashcore import InputError
from ashcore.files.csv_table import read_table

CLEAN = 'name,code,n,x\n"a, 灯",007,1,0.5\nb,12,,-2.25\n'


def read(tmp_path, data, **options):
    (tmp_path / "t.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
    table = read_table(tmp_path / "t.csv", "t.csv", **options)
    return [table.columns, *table.rows]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("gbk"),
        "# made by a script\n# seed 3, 4\n" + CLEAN,
        "Sales, by region\n\n" + CLEAN,
        "Sales\n" + CLEAN,
        "Sales,,,\nUnit: coins,,,\n,,,\n" + CLEAN,
        "Sales, by region\nname;code;n;x\na, 灯;007;1;0,5\nb;12;;-2,25\n",
        '"name","code","n","x"\n"a, 灯","007","1","0.5"\n"b","12","","-2.25"\n',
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
        (
            "name\nSmith, J\nDoe, K\n",
            "t.csv:2: 2 cells, but the header on line 1 has 1; .*header_row",
        ),
        ("Staff\nname;town\nAl;Rome\n", "t.csv:2: 2 cells, but the header on line 1 has 1"),
        ("Staff\nIn May\nname;town\nAl;Rome\nBy HR\nDraft\n", "t.csv:3: 2 cells, but the header"),
        ("a;b\n1\n2;3\n4\n", "t.csv:2: 1 cells, but the header on line 1 has 2"),
        ("a,a\n1,2\n", "t.csv:1: the column 'a' is repeated"),
        ("a,,\n1,2,3\n", "t.csv:1: the first row must name every column"),
        ("a;b\n0,5;1.200\n", "t.csv:2: '1.200' could be 1200 or 1.200"),
        ("a;b\nx;1.116\ny;520\n", "t.csv:2: '1.116' could be 1116 or 1.116"),
        ("Wines, 1991\nk,v\nA,13.74\nB,12.28\n", "t.csv:1: this line or line 2 could be"),
        ("From;UCI\nYear;1991\n\nk;v\nA;13,7\nB;12,2\n", "t.csv:1: this line or line 4 could be"),
        ("Wines\nalcohol\n13.74\n9.28\n", "t.csv:1: this line or line 2 could be"),
        ("1.5,2\n3,4\n", "t.csv:1: the first row holds numbers"),
        ("a;b\nx;1,234\n", "t.csv:2: '1,234' could be 1234 or 1.234; give this output's 'decimal'"),
        ('a,b\n1,"2\n3,4\n', "not valid CSV"),
        ("# id,title\n# 12,crash\n13,typo\n", "t.csv:1: this line or line 2 could be the header"),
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


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("Item;Price, net\ntea;1,5\n", [["Item", "Price, net"], ["tea", 1.5]]),
        ("a,b,c;d\n1,2,x;y\n", [["a", "b", "c;d"], [1, 2, "x;y"]]),
        ("Sales, by region\n\nregion,n\nnorth,1\n", [["region", "n"], ["north", 1]]),
        ("Staff\n\nname,town\nAl,Rome\n", [["name", "town"], ["Al", "Rome"]]),
        ("# one\n# two\nn\n1\n", [["n"], [1]]),
        ("# one\n# x,y\n1,2\n3,4\n", [["x", "y"], [1, 2], [3, 4]]),
        ("# x,y\n1.0e+00,2.0e+00\n", [["x", "y"], [1, 2]]),
        ("#seed=3,n=4\nx,y\n1,2\n", [["x", "y"], [1, 2]]),
        ("Wines\n\nv\n13.74\n9.28\n", [["v"], [13.74], [9.28]]),
        ("k;v;w\na;1.116;0.5\n", [["k", "v", "w"], ["a", 1.116, 0.5]]),
        ("#note\nn\n1\n", [["n"], [1]]),
        ("k,v\nx\0" + "y" * 99 + ",1\n", [["k", "v"], ["x\0" + "y" * 99, 1]]),
        ("#,name\n1,x\n", [["#", "name"], [1, "x"]]),
        ("k,v\nx,none given\ny,2\n", [["k", "v"], ["x", "none given"], ["y", "2"]]),
        ("k,v\n\nx,1\ny,2\n", [["k", "v"], ["x", 1], ["y", 2]]),
        ('k,v\nx,"3.1"\ny,"3.10"\n', [["k", "v"], ["x", "3.1"], ["y", "3.10"]]),
        ("k\tv\nx\t1,234\ny\t12.5\n", [["k", "v"], ["x", 1234], ["y", 12.5]]),
        ("k;p;q\na;0,5;1,125\n", [["k", "p", "q"], ["a", 0.5, 1.125]]),
        ("k;v\na;1.234,5\nb;2.000\n", [["k", "v"], ["a", 1234.5], ["b", 2000]]),
        ('k,v\na,"1,234.5"\nb,"1,2"\n', [["k", "v"], ["a", "1,234.5"], ["b", "1,2"]]),
        ("Größe;Preis\nMüller;1,5\n".encode("cp1252"), [["Größe", "Preis"], ["Müller", 1.5]]),
    ],
)
def test_titles_separators_and_decimal_marks(tmp_path, data, expected):
    assert read(tmp_path, data) == expected


@pytest.mark.parametrize(
    "rows",
    [
        [["#issue", "title"], ["#12", "crash"], ["#13", "typo"], ["#14", "slow"]],
        [["# issue", "title"], ["# 12", "crash"], ["# 13", "typo"]],
        [["#issue", "votes"], ["#12", 5], ["#13", 6], ["none", 7]],
        [["#colour"], ["#ff0000"], ["#00ff00"]],
        [["# of rooms", "price"], [3, 100], [2.5, 80]],
        [["# rooms", "price"], [3, 100.5], [2, 80.5]],
        [["# of rooms"], [3], [2]],
    ],
)
@pytest.mark.parametrize("above", ["", "# exported by a script\n"])
def test_a_hash_that_is_data_is_kept(tmp_path, rows, above):
    if above and (rows[0][0] == "# rooms" or rows[0] == ["#colour"]):
        above = ""  # Below a comment, these cannot be told from a comment or from NumPy's header.
    text = above + "".join(",".join(map(str, row)) + "\n" for row in rows)
    assert read(tmp_path, text) == rows


@pytest.mark.parametrize("cells", [["a;b", "c", "d"], ["a|b", "c", "d"], ["a;b", "c", "d;e;f"]])
def test_a_single_column_may_hold_other_separators(tmp_path, cells):
    assert read(tmp_path, "\n".join(["note", *cells])) == [["note"], *([cell] for cell in cells)]


def test_a_guessed_encoding_is_named_in_the_log(tmp_path, caplog):
    read(tmp_path, "城市,人口\n北京,2189\n".encode("gbk"))
    assert "t.csv is not UTF-8, and was read as gb18030" in caplog.text


def test_options_settle_what_is_ambiguous(tmp_path):
    data = "Отчёт\nимя:число\nя:1,234\n".encode("cp1251")
    options = {"encoding": "cp1251", "separator": ":", "header_row": 2}
    assert read(tmp_path, data, decimal=",", **options) == [["имя", "число"], ["я", 1.234]]
    assert read(tmp_path, data, decimal=".", **options)[1] == ["я", 1234]
