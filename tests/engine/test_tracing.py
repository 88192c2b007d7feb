"""Tracing never changes what a task computes."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.engine.changes import shell
from tests.engine.runs import Run, untraced
from tests.support import needs_unix

MISSES = "for i in $(seq 400); do true & [ -f d.txt ] || echo MISS; done | wc -l; wait"
BUSY_TIMER = """
    signal.signal(signal.SIGALRM, lambda *_: None)
    signal.setitimer(signal.ITIMER_REAL, 0.0002, 0.0002)
    found = sum(os.path.exists("d.txt") and os.access("d.txt", os.R_OK) for _ in range(1500))
    signal.setitimer(signal.ITIMER_REAL, 0)
    return {"v": found}
"""
STOP_AND_GO = """
    child = subprocess.Popen(["sh", "-c", "kill -STOP $$; kill -TERM $$"])
    stopped = os.WIFSTOPPED(os.waitpid(child.pid, os.WUNTRACED)[1])
    child.send_signal(signal.SIGCONT)
    return {"v": [stopped, child.wait()]}
"""
OWN_CLASSES = """
    made = datetime.datetime.fromtimestamp(0, datetime.UTC)
    copies = [pickle.loads(pickle.dumps(each)) for each in (made, time.strftime, random.Random(1))]
    facts = [repr(type(made)), copies[0] == made, copies[1]("%Y", time.gmtime(0))]
    return {"v": [*facts, copies[2].random(), repr(datetime.date.fromtimestamp(86400 * 400))]}
"""


@needs_unix
def test_signals_and_the_clock_behave_as_without_tracing(book, tracing):
    book.write("d.txt", "")
    bodies = {"timer": BUSY_TIMER, "stops": STOP_AND_GO, "classes": OWN_CLASSES}
    bodies["misses"] = f"return {{'v': {shell(MISSES).splitlines()[1]}}}"
    for name, body in bodies.items():
        book.analysis(
            name, body, top="import datetime, os, pickle, random, signal, subprocess, time"
        )
    values = Run(book).values
    assert values == untraced(book, bodies)
    assert (values["misses"], values["timer"], values["stops"]) == (0, 1500, [True, -15])


def test_a_task_that_debugs_a_process_is_traced_in_python(book, kernel):
    trace_me = "import ctypes; print(ctypes.CDLL(None).ptrace(0, 0, 0, 0))"
    body = f"return {{'v': int(subprocess.check_output([sys.executable, '-c', {trace_me!r}]))}}"
    book.analysis("a", body, top="import subprocess, sys")
    run = Run(book)
    assert run.values == {"a": 0}
    assert run.notices["a"][0] == "it debugs a process, so it was traced in Python only"


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs to call chown")
def test_a_program_that_gains_privileges_does_so(book, kernel):
    program = shutil.copy(shutil.which("id"), book.root)
    os.chown(program, 12345, -1)
    os.chmod(program, 0o4755)
    book.analysis("a", "return {'v': int(os.popen('./id -u').read())}", top="import os")
    assert Run(book).values == {"a": int(subprocess.check_output([program, "-u"]))}


@needs_unix
def test_a_journal_that_cannot_be_written_fails_the_task(book, tracing):
    body = """
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1, before[1]))
        with contextlib.suppress(OSError):
            os.getenv("RATE")
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        return {"v": 1}
    """
    book.analysis("a", body, top="import contextlib, os, resource, signal")
    failure = Run(book).outcomes["a"].failure
    assert "what it reads cannot be recorded" in failure.details
