"""The cache stays right and usable whatever happens to it."""

import json
import random
import re
import sys
import time

import pytest

from ashcore.engine.cache.store import VERSIONS_KEPT, Cache
from ashcore.engine.schedule.runner import Runner
from ashcore.engine.settings import Settings
from tests.books import eventually

WAIT_THEN_READ_AGAIN = """
    first = open("n").read()
    open(".ashcore/started", "w").close()  # nothing in that folder is traced
    while not os.path.exists(".ashcore/go"):
        time.sleep(0.01)
    again = open("n").read()
    open(".ashcore/read_again", "w").close()
    while not os.path.exists(".ashcore/finish"):
        time.sleep(0.01)
    return {"v": first + again}
"""


@pytest.fixture
def reading(book):
    book.write("n", "1")
    book.analysis("a", "return {'v': 'v' + open('n').read()}")
    book.write("docs/index.md", "{{ a.v }}")
    return book


def start_build(book, *options):
    return book.start("mkdocs", "build", *options)


@pytest.mark.parametrize("ends_as", ["2", "1"], ids=["edited", "edited and put back"])
def test_an_input_edited_during_the_run_leaves_nothing_stale(reading, ends_as, tracing):
    reading.analysis("a", WAIT_THEN_READ_AGAIN, top="import os, time")
    reading.write(".ashcore/.gitignore", "*")
    build = start_build(reading)
    eventually((reading.root / ".ashcore/started").exists)
    reading.write("n", "2")
    reading.write(".ashcore/go", "")
    eventually((reading.root / ".ashcore/read_again").exists)
    reading.write("n", ends_as)
    reading.write(".ashcore/finish", "")
    assert build.wait() == 0
    assert reading.text() == ends_as * 2
    assert reading.build().ran == []
    assert reading.text() == ends_as * 2


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) // 2], lambda data: data.replace(b"v1", b"v7"), lambda _: b"{}"],
    ids=["cut", "altered", "replaced"],
)
def test_a_damaged_entry_is_recomputed(reading, damage):
    reading.build()
    for path in (reading.root / ".ashcore").rglob("*.json"):
        assert json.loads(path.read_bytes())  # data, not pickles
        path.write_bytes(damage(path.read_bytes()))
    assert reading.build().ran == ["a"]
    assert reading.text() == "v1"


def test_a_cache_that_cannot_be_written_is_reported_and_stops_nothing(reading):
    reading.write(".ashcore", "a file in the way")
    assert "notice: .ashcore cannot be written (" in reading.build("--strict").log
    assert reading.text() == "v1"


def test_two_builds_at_once(reading):
    builds = [start_build(reading, "--site-dir", name) for name in ("one", "two")]
    assert [build.wait() for build in builds] == [0, 0]
    assert reading.read("one/results/a.json") == reading.read("two/results/a.json")
    assert reading.build().ran == []


def test_a_kill_at_any_moment_leaves_a_usable_cache(reading):
    started = time.monotonic()
    reading.build()
    duration, moments = time.monotonic() - started, random.Random(1)
    for n in range(2, 7):
        reading.write("n", str(n))
        build = start_build(reading)
        time.sleep(moments.uniform(0.3, 0.9) * duration)
        build.kill()
        build.wait()
        reading.build()
        assert reading.text() == f"v{n}"


def test_undoing_an_edit_runs_nothing_and_the_cache_is_bounded(reading):
    def run_with(n):
        reading.write("n", str(n))
        said = []
        Runner(reading.root, Settings(), said.append).run()
        return any("running" in line for line in said)

    def entries():
        return list((reading.root / ".ashcore/results").rglob("*.json"))

    assert all(run_with(n) for n in range(VERSIONS_KEPT + 2))
    assert len(entries()) == VERSIONS_KEPT
    assert not run_with(VERSIONS_KEPT)
    Cache(reading.root / ".ashcore").trim(limit=entries()[0].stat().st_size + 100)
    assert len(entries()) == 1
    assert not run_with(VERSIONS_KEPT)


def test_another_python_does_not_reuse_a_result(reading, monkeypatch):
    reading.build()
    monkeypatch.setattr(sys, "version", "3.99.0 (main)")
    runner = Runner(reading.root, Settings(), print)
    assert re.match(
        r"Python changed from .* to \w+ 3\.99", runner.lookup(runner.analyses["a"], runner.look())
    )


def test_a_dirty_build_shows_no_old_number(reading):
    reading.build()
    reading.write("n", "2")
    reading.build("--dirty")
    assert reading.text() == "v2"
