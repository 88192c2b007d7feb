"""Existing scripts, unchanged."""

import pytest

from tests.books import words

SCRIPT = """\
import csv, json, os, sys
from sibling import FACTOR

if __name__ == "__main__":
    os.makedirs("out", exist_ok=True)
    n = int(open("n").read()) * FACTOR
    print("computed", n, *sys.argv[1:])
    json.dump({"n": n, "by": {1: "one"}}, open("out/r.json", "w"))
    rows = open("out/r.csv", "w", newline="")  # never closed
    csv.writer(rows).writerows([["name", "n"], ["灯", n]])
    open("out/r.svg", "w").write(f'<svg xmlns="http://www.w3.org/2000/svg"><text>{n}</text></svg>')
    sys.exit(0)
"""
FILE = """\
script: my sim/retire.py
args: [--seed, 7]
outputs: {report: out/r.json, rows: out/r.csv, chart: out/r.svg}
"""
PAGE = "{{ s.report.n }} {{ s.report.by[1] }} {{ s.rows.column('n') | sum }}\n\n{{ s.chart }}"


@pytest.fixture
def scripted(book):
    book.write("my sim/retire.py", SCRIPT)
    book.write("my sim/sibling.py", "FACTOR = 2")
    book.write("n", "21")
    book.write("config/analyses/s.yml", FILE)
    book.write("docs/index.md", PAGE + "\n\n{{ s.rows }}\n\n{{ output(s) }}\n\n{{ source(s) }}")
    return book


def test_its_files_become_values_a_table_and_a_figure(scripted):
    scripted.env |= {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    scripted.build("--strict")
    page = scripted.page()
    assert (words(page.p), words(page.svg), words(page.tbody)) == (
        "42 one 42",
        "42",
        "灯 42",
    )
    assert "computed 42 --seed 7" in words(page)
    assert "from sibling import FACTOR" in words(page)


def test_it_is_cached_by_its_inputs_and_puts_an_edited_output_right(scripted):
    scripted.build()
    (scripted.root / "out/r.csv").unlink()
    assert scripted.build().ran == []
    scripted.write("out/r.json", '{"n": 0}')
    assert "running s: its output out/r.json changed" in scripted.build().log
    scripted.write("my sim/sibling.py", "FACTOR = 3")
    assert "running s: my sim/sibling.py changed" in scripted.build().log
    assert scripted.text().startswith("63 one 63")


def test_a_leftover_is_never_taken_for_this_runs_output_and_is_kept(scripted):
    scripted.build()
    scripted.replace("my sim/retire.py", 'open("out/r.svg", "w").write', "str")
    assert "s.yml: outputs.chart: this run did not write out/r.svg" in scripted.failed_build()
    assert sorted(path.name for path in (scripted.root / "out").iterdir()) == [
        "r.csv",
        "r.json",
        "r.svg",
    ]


def test_it_may_list_the_folder_that_holds_its_output(book):
    book.write("s.py", "import os\nnames = os.listdir('d')\nopen('d/o.txt', 'w').write(str(names))")
    book.write("config/analyses/s.yml", "script: s.py\noutputs: {o: d/o.txt}")
    book.write("docs/index.md", "{{ s.o }}")
    book.write("d/in", "")
    book.build()
    book.replace("s.py", "import os", "import os, sys")
    assert (book.build().ran, book.text()) == (["s"], "['in']")


BUILDS_ON_ITS_OUTPUT = [
    "open('log.csv', 'a').write('n\\n' + open('n').read())",
    "import os\nold = open('log.csv').read() if os.path.exists('log.csv') else 'n\\n'\n"
    "open('log.csv', 'w').write(old + open('n').read())",
]


@pytest.mark.parametrize("script", BUILDS_ON_ITS_OUTPUT)
def test_it_starts_from_nothing_and_never_loses_lines_that_no_build_wrote(book, script, tracing):
    book.write("s.py", script)
    book.write("n", "1")
    book.write("log.csv", "n\n9\n")
    book.write("config/analyses/s.yml", "script: s.py\noutputs: {log: log.csv}")
    book.write("docs/index.md", "{{ s.log.column('n') }}")
    assert "lines of that file would be lost" in book.failed_build()
    assert book.read("log.csv") == "n\n9\n"
    (book.root / "log.csv").unlink()
    for number in "12":
        book.write("n", number)
        book.build()
        assert book.text() == number
    book.write("s.py", f"import datetime\ndatetime.date.today()\n{script}")
    book.write("n", "3")
    assert "lines of that file would be lost" in book.failed_build()


def test_another_exit_status_is_a_failure(scripted):
    scripted.write("out/r.json", "the last good one")
    scripted.replace("my sim/retire.py", "exit(0)", "exit(3)")
    log = scripted.failed_build()
    assert scripted.read("out/r.json") == "the last good one"
    assert "the analysis 's' failed: it called sys.exit(3)" in log
    assert 'File "my sim/retire.py", line 12' in log


def test_a_script_can_run_in_its_own_folder(book):
    book.write("sim/s.py", "open('out.txt', 'w').write(open('in.txt').read())")
    book.write("config/analyses/s.yml", "script: sim/s.py\ncwd: sim\noutputs: {t: sim/out.txt}")
    book.write("docs/index.md", "{{ s.t }}")
    for text in ("one", "two"):
        book.write("sim/in.txt", text)
        book.build()
        assert book.text() == text
