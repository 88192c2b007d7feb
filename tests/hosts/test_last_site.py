"""The last site stays whole, whatever becomes of a build."""

import os
import resource
import signal
import subprocess
import sys

import pytest

from ashcore.publish.new_site import NewSite
from tests.books import eventually

WAITS = """
    ```{python}
    import os, time
    open(f"../.ashcore/began{os.getpid()}", "w").close()
    while not os.path.exists("../.ashcore/go"):
        time.sleep(0.01)
    n = 2
    ```
    {% claim n == 1 %}One.{% endclaim %}
"""
# A hook that waits once some pages have been written, if the build was told to.
WAITING_HOOK = """
    import os, time
    def on_post_build(config):
        if os.getenv("WAIT"):
            open(f".ashcore/began{os.getpid()}", "w").close()
            while not os.path.exists(".ashcore/go"):
                time.sleep(0.01)
"""


def start(book, limit=None, **variables):
    def prepare():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        if limit:
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    return subprocess.Popen(
        [sys.executable, "-m", "mkdocs", "build"],
        cwd=book.root,
        env=book.environment() | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=prepare,
    )


def wait_until_begun(book):
    eventually(lambda: any(book.root.glob(".ashcore/began*")))


@pytest.fixture
def built(book):
    book.write("hook.py", WAITING_HOOK)
    book.write("mkdocs.yml", f"{book.read('mkdocs.yml')}hooks: [hook.py]\n")
    book.write("site/.git/HEAD", "kept")
    assert f"to directory: {book.site}\n" in book.build().log
    book.before = book.files()
    return book


def test_a_kill_while_cells_run_or_pages_are_written_loses_nothing(built):
    for stop, page in ((signal.SIGTERM, WAITS), (signal.SIGKILL, "# New")):
        built.write("docs/index.md", page)
        with start(built, WAIT="1") as build:
            wait_until_begun(built)
            build.send_signal(stop)
        assert built.files() == built.before
        next(built.root.glob(".ashcore/began*")).unlink()
    built.write("docs/index.md", "{{ wrong }}")
    built.failed_build()
    assert built.files() == built.before
    assert list(built.root.glob(".ashcore/new-site*/*-*")) == []


def test_two_builds_that_overlap_and_fail_lose_nothing(built):
    built.write("docs/index.md", WAITS)
    with start(built) as first:
        wait_until_begun(built)
        with start(built) as second:
            eventually(lambda: len(list(built.root.glob(".ashcore/new-site*/*-*"))) == 2)
            built.write(".ashcore/go", "")
    assert (first.returncode, second.returncode, built.files()) == (1, 1, built.before)


def test_a_build_that_began_earlier_does_not_replace_a_later_ones_site(built):
    built.write("docs/index.md", "# Earlier")
    built.write("docs/gone.md", "# Gone")
    with start(built, WAIT="1") as earlier:
        wait_until_begun(built)
        built.write("docs/index.md", "# Later")
        (built.root / "docs/gone.md").unlink()
        built.build()
        later = built.files()
        built.write(".ashcore/go", "")
        assert "a build that began later has finished" in earlier.stdout.read()
    assert (built.text(), built.files(), built.read("site/.git/HEAD")) == ("Later", later, "kept")


@pytest.mark.parametrize("link", ["missing.md", "#missing"])
def test_a_strict_build_that_mkdocs_stops_loses_nothing(built, link):
    built.write("mkdocs.yml", f"{built.read('mkdocs.yml')}validation: {{anchors: warn}}\n")
    built.write("docs/index.md", f"Unfinished [link]({link})")
    assert "in strict mode" in built.failed_build("--strict")
    assert built.files() == built.before
    built.build()
    assert "Unfinished" in built.read("site/index.html")


def test_a_site_that_cannot_be_written_gets_a_clear_error(built):
    with start(built, limit=20_000) as build:
        log = build.stdout.read()
    assert f"{built.site} cannot be written: File too large. The last site is as it was." in log
    assert ("Traceback" in log, built.files()) == (False, built.before)
    log = built.failed_build("--site-dir", "hook.py/site")
    assert ("hook.py/site cannot be written" in log, "Traceback" in log) == (True, False)


def test_what_a_hook_writes_straight_into_the_site_folder_is_kept(built):
    built.write("hook.py", "def on_post_build(config): open('site/robots.txt', 'w').write('hi')")
    for _ in range(2):
        built.build("--strict")
        assert built.read("site/robots.txt") == "hi"
    built.write("hook.py", "def on_post_build(config): open('site/index.html', 'a').write('!')")
    assert "changed index.html in the last site, and not in the new one" in built.build().log


def test_where_folders_cannot_be_swapped_the_next_build_finishes_a_move(tmp_path, monkeypatch):
    site = tmp_path / "site"
    site.mkdir()
    for name in ("a", "b", "old", ".hidden"):
        (site / name).write_text("old")
    monkeypatch.setattr(NewSite, "_exchange", lambda _: False)
    if (child := os.fork()) == 0:
        new = NewSite(tmp_path, site, starts_as_copy=False)
        for name in "abc":
            (new.folder / name).write_text("new")
        renames = iter(range(3))
        sys.addaudithook(
            lambda e, _: e == "os.rename" and next(renames, None) is None and os._exit(7)
        )
        new.publish()
        os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
    NewSite(tmp_path, site, starts_as_copy=False).discard()
    found = {path.name: path.read_text() for path in site.iterdir()}
    assert found == {"a": "new", "b": "new", "c": "new", ".hidden": "old"}
