"""Workers start warm yet behave as fresh ones, and a pool can outlast a build."""

import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

from ashcore.engine.schedule.control import Listener
from ashcore.engine.schedule.pool import Pool
from ashcore.engine.schedule.runner import Runner
from ashcore.engine.settings import Settings
from ashcore.engine.tasks.task import Task
from tests.books import eventually
from tests.engine.runs import Run

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has fork servers")
WAS_LOADED = "from sys import modules\nWARM = '{0}' in modules\n"


@linux_only
def test_forked_workers_share_no_state_and_have_a_fresh_ones_inputs(book):
    body = """
        numpy.count = getattr(numpy, "count", 0) + 1
        return {"v": [numpy.count, numpy.random.random(), random.random()]}
    """
    book.write("shared.py", "import numpy.random")
    for name in "ab":
        book.analysis(name, body, top="import random, shared, numpy")
    book.analysis("cold", body, top="import random, numpy\nif True: import shared")
    run = Run(book, 1)
    counts, *draws = zip(*run.values.values(), strict=True)
    assert (counts, [len(set(each)) for each in draws]) == ((1, 1, 1), [3, 3])
    installed = [
        {i[:3] for i in run.outcomes[name].inputs if i.name.startswith("<") and i.kind != "import"}
        for name in ("a", "cold")
    ]
    assert installed[0] == installed[1]
    assert ("package", "numpy") in {each[:2] for each in run.outcomes["a"].inputs}


@linux_only
def test_only_what_is_installed_safe_and_sure_to_be_imported_is_preloaded(book):
    book.write("own.py", "")
    cases = {
        "installed": ("yaml", "import yaml", True),
        "own": ("own", "import own", False),
        "unsafe": ("polars", "import polars", False),
        "conditional": ("yaml", "if False: import yaml", False),
        "configured": ("yaml", "import os; os.environ['A'] = '1'\nimport yaml", False),
    }
    for name, (module, code, _) in cases.items():
        book.analysis(name, "return {'v': WARM}", top=WAS_LOADED.format(module) + code)
    assert Run(book).values == {name: warm for name, (*_, warm) in cases.items()}


@linux_only
def test_a_kept_pool_sees_a_module_that_now_hides_an_installed_one(book):
    book.analysis("a", "return {'v': hasattr(yaml, 'load')}", top="import yaml")
    with Pool() as pool:
        assert Run(book, pool=pool).values == {"a": True}
        book.write("yaml.py", "")
        assert Run(book, pool=pool).values == {"a": False}
        for server in psutil.Process(pool._process.pid).children():
            server.kill()
        book.write("yaml.py", "load = 1")
        assert Run(book, pool=pool).values == {"a": True}


def test_one_run_can_be_cancelled_while_added_tasks_go_on(book):
    book.analysis("slow", "open('began', 'w')\nsum(range(10**12))")
    book.write("cells.py", "def f(): return {'v': 1}")
    finished, outcomes = [], {}
    listener = Listener()
    listener.finished = lambda outcome: finished.append(outcome.task.id)
    added = Task("page", "docs/index.md", "", run="cells:f")
    with Pool() as pool:
        runner = Runner(book.root, Settings(), print, tasks=[added], pool=pool, listener=listener)
        thread = threading.Thread(target=lambda: outcomes.update(runner.run()))
        thread.start()
        eventually((book.root / "began").exists)
        runner.cancel("slow")
        thread.join()
    assert (outcomes["slow"].cancelled, outcomes["page"].result.values) == (True, {"v": 1})
    assert sorted(finished) == ["page", "slow"]
    book.write("docs/index.md", "Other prose.")
    assert runner.lookup(added, runner.look()).result


@linux_only
def test_a_pool_leaves_nothing_when_its_owner_is_killed(book):
    book.analysis("slow", "open('began', 'w')\nsum(range(10**12))", top="import yaml")
    command = [sys.executable, "-m", "ashcore", "run", "slow"]
    with subprocess.Popen(command, cwd=book.root) as owner:
        eventually((book.root / "began").exists)
        processes = psutil.Process(owner.pid).children(recursive=True)
        folder = Path(processes[0].cmdline()[-1])
        assert folder.is_dir()
        owner.kill()
    eventually(lambda: not folder.exists())
    assert all(each.status() == "zombie" for each in psutil.wait_procs(processes, 1)[1])
