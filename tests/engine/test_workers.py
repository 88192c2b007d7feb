"""However an analysis goes wrong, the build names it and no process is left."""

import json
import signal
import subprocess
import sys

import psutil
import pytest

from tests.books import Book, eventually
from tests.support import ON_WINDOWS, needs_unix

LEAVE_CHILD = """
import os, subprocess, sys
FORKS = sys.platform == "linux" and os.environ["ASHCORE_WORKERS"] == "fork"
def leave_child(name):
    sleep = [sys.executable, "-c", "import time; time.sleep(300)"]
    child = subprocess.Popen(sleep, start_new_session=FORKS)
    with open(f"{name}.partial", "w") as file:
        file.write(f"{os.getpid()} {child.pid} " + (str(os.getppid()) if FORKS else ""))
    os.rename(f"{name}.partial", f"{name}.pids")
"""
LIMIT = 10 if ON_WINDOWS else 2
FAULTS = {
    "raises": ("raise KeyError('k')", "KeyError: 'k'", 'raises_code.py", line'),
    "exits": ("sys.exit(0)", "it called sys.exit(0)", 'exits_code.py", line'),
    "vanishes": ("os._exit(0)", "its process exited with status 0 before it had finished", ""),
    "crashes": (
        "import faulthandler; faulthandler._read_null()",
        "it crashed with " + ("the exception 0xC0000005" if ON_WINDOWS else "SIGSEGV"),
        'crashes_code.py"',
    ),
    "killed": ("os.kill(os.getpid(), 9)", "its" if ON_WINDOWS else "it crashed with SIGKILL", ""),
    "hangs": (
        "while True: sum(range(10**12))",
        f"it timed out after {LIMIT} s",
        'hangs_code.py", line',
    ),
    "reads_input": ("input()", "EOFError", ""),
    "forgets": ("pass", "it returned nothing; return a mapping or a dataclass", ""),
    "false_check": (
        "import ashcore; ashcore.check(0, 'sums agree'); return {}",
        "",
        "false: sums agree",
    ),
}


def survivors(book):
    pids = [int(pid) for file in book.root.glob("*.pids") for pid in file.read_text().split()]
    assert pids
    alive = [process for process in psutil.process_iter(["status"]) if process.pid in pids]
    return [process for process in alive if process.info["status"] != psutil.STATUS_ZOMBIE]


@pytest.fixture(scope="module", params=["fork", "spawn"][sys.platform != "linux" :])
def workers(request):
    """Linux can start its workers in the way that the other systems do."""
    return {"ASHCORE_WORKERS": request.param}


@pytest.fixture(scope="module")
def failed(tmp_path_factory, workers):
    book = Book(tmp_path_factory.mktemp("faults"))
    book.env |= workers
    for name, (code, *_) in FAULTS.items():
        extra = f"timeout: {LIMIT}" if name == "hangs" else ""
        book.analysis(name, f"leave_child('{name}')\n{code}", extra, LEAVE_CHILD)
    book.analysis("succeeds", "leave_child('succeeds')\nreturn {}", top=LEAVE_CHILD)
    book.log = book.failed_build()
    return book


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_an_error_that_names_the_analysis(failed, name):
    _, cause, detail = FAULTS[name]
    assert f"the analysis '{name}' failed: {cause}" in failed.log
    assert detail in failed.log


def test_no_process_is_left(failed):
    assert "succeeds finished" in failed.log
    assert survivors(failed) == []


@pytest.mark.parametrize("stop", ["SIGTERM"] if ON_WINDOWS else ["SIGINT", "SIGTERM", "SIGKILL"])
@pytest.mark.parametrize("command", ["build", "serve --dev-addr 127.0.0.1:0"])
def test_stopping_mkdocs_stops_its_workers(book, command, stop, workers):
    book.analysis("slow", "leave_child('slow')\nsum(range(10**12))", top=LEAVE_CHILD)
    mkdocs = subprocess.Popen(
        [sys.executable, "-m", "mkdocs", *command.split()],
        cwd=book.root,
        stderr=subprocess.DEVNULL,
        env=book.environment() | workers,
        preexec_fn=None if ON_WINDOWS else lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    eventually((book.root / "slow.pids").exists)
    mkdocs.send_signal(getattr(signal, stop))
    mkdocs.wait(30)
    eventually(lambda: not survivors(book))


def test_analyses_run_at_once_each_in_a_fresh_process(book):
    meet = """
        open(".ashcore/{0}.here", "w").close()
        while not os.path.exists(".ashcore/{1}.here"):
            time.sleep(0.01)
        return {{"pid": os.getpid(), "mkdocs": "mkdocs" in sys.modules}}
    """
    for name, other in ("ab", "ba"):
        book.analysis(
            name, meet.format(name, other), "timeout: 30\ninputs: []", "import os, sys, time"
        )
    book.write(".ashcore/.gitignore", "*")  # nothing in that folder is traced
    book.settings("workers: 2")
    book.write("docs/index.md", "{{ a.pid != b.pid }} {{ a.mkdocs }}")
    assert "[2/2]" in book.build().log
    assert book.text() == "True False"


def test_a_failure_fails_again_and_is_never_reused(book):
    book.analysis("a", "check(False, 'no')\nreturn {'x': 1}", top="from ashcore import check")
    for _ in range(2):
        done = book.try_build()
        assert (done.returncode, done.ran) == (1, ["a"])
        assert "a_code.py:3: a check is false: no" in done.log


def test_warnings_and_tier_b_checks_show_in_the_page_and_fail_nothing(book):
    body = "warn('W1', 'too <steep>')\ncheck(False, 'is flat')\nreturn {'x': 1}"
    book.analysis("a", body, "tier: B", "from ashcore import check, warn")
    book.write("docs/index.md", "{{ a.x }}")
    book.build("--strict")
    assert "too <steep> W1" in book.text()
    assert "is flat" in book.text()
    assert "0 of 1 hold" in book.text("results/analyses")
    book.analysis("a", "raise ValueError", "tier: B")
    assert "ValueError" in book.failed_build()


def test_a_missing_program_is_explained_and_fails_only_a_strict_build(book):
    book.analysis("a", "return {'x': 41}", "needs: [no-such-program]")
    page = "{{ a.x }} {% claim a.x %}Sure.{% endclaim %} {% if a.x %}Yes{% else %}No{% endif %}."
    book.write("docs/index.md", page + " {{ ref(a.t) }} {{ output(a) }}")
    assert "it needs no-such-program, which was not found (install it" in book.build().log
    assert book.text().endswith("is shown.[not run] [not run] [not run]. [not run] [not run]")
    assert "The analysis 'a' was not run: it needs no-such-program" in book.text()
    book.failed_build("--strict")
    assert book.ashcore("run", "a").returncode == 1


@needs_unix
def test_a_setting_gives_chromium(book):
    book.write("bin/browser", "#!/bin/sh\necho Browser 1\n").chmod(0o755)
    book.analysis(
        "a", "return {'p': program('chromium')}", "needs: chromium", "from ashcore import program"
    )
    book.settings("chromium: bin/browser")
    values = json.loads(book.ashcore("run", "a", "--json").stdout)
    assert values == {"p": "bin/browser"}
