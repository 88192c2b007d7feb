"""The date, the time of day, the network and unseeded randomness."""

import contextlib
import datetime
import shutil
import socket
import sqlite3
import threading
import time

import pytest

from tests.books import static_server
from tests.engine.runs import Run
from tests.support import ON_WINDOWS, needs_unix

TOP = "import datetime, os, sqlite3, time, logging\nfrom datetime import date, datetime as moment"
TIME_OF_DAY = [
    "moment.now() < moment(2100, 1, 1)",
    "moment.today().hour",
    "moment.now(datetime.UTC).strftime('%H')",
    "moment.fromtimestamp(time.time()).minute",
    "time.strftime('%H:%M')",
    "time.ctime()",
    "time.time() - os.path.getmtime('mkdocs.yml')",
    "str(pandas.to_datetime(time.time(), unit='s'))",
    "os.stat('mkdocs.yml').st_mtime_ns < time.time_ns()",
    "time.time() < moment(2100, 1, 1).timestamp()",
    "time.localtime().tm_hour",
    "str(pandas.Timestamp.now())",
    "str(pandas.Timestamp('now'))",
    "str(pandas.to_datetime('today'))",
    "str(numpy.datetime64('today'))",
    "sqlite3.connect(':memory:').execute(\"select date('now')\").fetchone()",
    "sqlite3.connect(':memory:').execute('select julianday(?)', ['now']).fetchone()",
    "sqlite3.connect(':memory:').execute('select julianday(\"now\")').fetchone()",
    *["os.popen('date +%H').read()"] * (not ON_WINDOWS),
]
DATE = [
    "date.today().isoformat()",
    "moment.now().date().isoformat()",
    "moment.now().strftime('%Y-%m-%d')",
    "str(pandas.Timestamp.now().normalize())[:10]",
    "time.strftime('%F')",
]
NEITHER = [
    "time.time() > 0 < time.perf_counter() + time.time_ns()",
    "time.strftime('%Y', time.gmtime(0)) + str(moment.fromtimestamp(1e9).year)",
    "str(pandas.to_datetime(['5 Jan 2020'])[0]) + str(pandas.Timestamp('Jan 2020'))",
    "logging.basicConfig(format='%(asctime)s') or logging.warning('noted')",
    "[current_time := numpy.where([1], 1, 0).tolist(), current_time]",
]


def fill(book, prefix, expressions, extra=""):
    names = [f"{prefix}{at:02}" for at in range(len(expressions))]
    for name, expression in zip(names, expressions, strict=True):
        body = f"import numpy, pandas\nreturn {{'v': {expression}}}"
        book.analysis(name, body, extra, TOP)
    return names


def test_the_time_of_day_reruns_a_task_in_every_build(book, kept_pool, tracing):
    rerun = fill(book, "clock", TIME_OF_DAY, "inputs: []")
    fill(book, "neither", NEITHER)
    first = Run(book)
    assert all(each.result for each in first.outcomes.values()), first.values
    assert {name: each[0].partition(",")[0] for name, each in first.notices.items()} == (
        dict.fromkeys(rerun, "it reads the time of day")
    )
    assert Run(book).ran == rerun


def test_the_date_is_an_input(book, monkeypatch):
    names = fill(book, "day", DATE)
    for seconds_left in (3, 10, 40):  # a time zone in which it is nearly midnight
        midnight = int(time.time()) + seconds_left
        offset = -midnight % 86400
        monkeypatch.setenv("TZ", f"AAA-{datetime.timedelta(seconds=offset)}")
        first, second = Run(book), Run(book)
        if time.time() < midnight:
            break
    today = datetime.datetime.fromtimestamp(midnight + offset, datetime.UTC).date()
    assert first.values == dict.fromkeys(names, str(today - datetime.timedelta(days=1)))
    assert (first.notices, second.ran) == ({}, [])
    time.sleep(max(0, midnight - time.time()))
    after = Run(book)
    assert after.values == dict.fromkeys(names, str(today))
    assert "the date changed" in after.log


def test_inputs_does_not_freeze_the_network_and_max_age_does_for_a_while(book, tracing, tmp_path):
    (tmp_path / "n").write_text("1")
    with static_server(tmp_path) as url:
        body = f"return {{'v': int(build_opener(ProxyHandler({{}})).open('{url}n').read())}}"
        ages = {"declared": "inputs: []", "brief": "max_age: 1 second", "kept": "max_age: forever"}
        for name, extra in ages.items():
            book.analysis(name, body, extra, "from urllib.request import *")
        first = Run(book)
        assert [*first.notices] == ["declared"]
        assert "it uses the network, so it runs on every build" in first.notices["declared"][0]
        (tmp_path / "n").write_text("2")
        time.sleep(1)
        second = Run(book)
    assert second.values == {"declared": 2, "brief": 2, "kept": 1}
    assert "running brief: its result is older than 'max_age'" in second.log
    assert second.outcomes["kept"].computed_at == first.outcomes["kept"].computed_at > 0


@pytest.mark.parametrize("age", ["12", "soon", "-1h", "3 months"])
def test_a_max_age_that_is_no_time_is_refused(book, age):
    book.analysis("a", "return {}", f"max_age: {age}")
    assert "a.yml:2: max_age: should be a time such as 30m, 12h or 7d" in Run(book).values["a"]


@needs_unix
def test_a_local_server_counts_whatever_its_socket_is_called(book, tracing, monkeypatch):
    (book.root / "pulse-survey").mkdir()
    monkeypatch.chdir(book.root)
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("pulse-survey/dbus")
        server.listen()
        threading.Thread(target=server.accept, daemon=True).start()
        body = "socket.socket(socket.AF_UNIX).connect('pulse-survey/dbus')\nreturn {}"
        book.analysis("a", body, "inputs: []", "import socket")
        assert "so it runs on every build" in Run(book).notices["a"][0]


DRAWS = """
import multiprocessing, os, random, secrets, tempfile
{early}
def draw(_):
    import numpy
    return random.random(), numpy.random.default_rng().random()
def analyse(n=0):
    import importlib
    chance = importlib.import_module("numpy").random
    random.seed()
    seeded = [random.random(), random.Random().random(), random.Random().random()]
    seeded += [chance.rand(), chance.RandomState().rand()]
    seeded += [chance.default_rng().random() for _ in "ab"]
    forking = multiprocessing.get_context("fork")
    with forking.Pool(1) as one, forking.Pool(1) as two:
        seeded += [*one.apply(draw, [0]), *two.apply(draw, [0])]
    secret = [secrets.token_hex(), os.urandom(8).hex(), os.path.basename(tempfile.mktemp())]
    return {{"seeded": seeded, "secret": secret, "own": random.Random(7).random()}}
"""


@needs_unix
def test_unseeded_streams_repeat_and_differ_from_each_other(book):
    book.write("config/analyses/a.yml", "run: draws:analyse\nmatrix: {n: [1, 2]}")
    book.write("config/analyses/b.yml", "run: draws:analyse")
    runs = []
    for early in ("", "import numpy.random"):  # a fork server loads the second before the task
        book.write("draws.py", DRAWS.format(early=early))
        shutil.rmtree(book.root / ".ashcore", ignore_errors=True)
        runs.append([each.result.values for each in Run(book).outcomes.values()])
    seeded = [[number for values in run for number in values["seeded"]] for run in runs]
    assert seeded[0] == seeded[1]
    assert len(set(seeded[0])) == 33
    assert len({text for run in runs for values in run for text in values["secret"]}) == 18
    assert {values["own"] for run in runs for values in run} == {0.32383276483316237}


def test_a_view_that_reads_the_clock_reruns_its_readers(book, tracing):
    with contextlib.closing(sqlite3.connect(book.root / "d.db")) as database:
        database.execute("create view aged as select julianday('now')")
        database.execute("create view fixed as select julianday('2020-01-01')")
    for view in ("aged", "fixed"):
        query = f"sqlite3.connect('d.db').execute('select * from {view}').fetchone()"
        book.analysis(view, f"return {{'v': {query}}}", top="import sqlite3")
    assert [Run(book).ran, Run(book).ran] == [["aged", "fixed"], ["aged"]]
