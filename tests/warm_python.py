"""`python -m MODULE`, forked from a process that has imported MkDocs and ashcore already.

The tests run about a thousand commands, and those imports are half of each.
"""

import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

_CONTEXT = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
_CONTEXT.set_forkserver_preload(["tests.warm_python", "tests.warm_imports"])


def _read_at_start(env):
    return {k: v for k, v in env.items() if k.startswith(("PYTHON", "LC_", "LANG", "TZ"))}


_AT_START = _read_at_start(os.environ)


def can_run(env):
    """A fork cannot obey a new value of a variable that Python reads as it starts."""
    return (
        sys.platform == "linux" and _read_at_start(env) == _read_at_start(os.environ) == _AT_START
    )


class Forked:
    """Stands in for `subprocess.Popen`. Output and errors are added to the two `streams` files."""

    def __init__(self, module, arguments, cwd, env, streams):
        self._process = _CONTEXT.Process(target=_main, args=(module, arguments, cwd, env, streams))
        self._process.start()
        self.pid = self._process.pid
        self.kill, self.terminate = self._process.kill, self._process.terminate

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self._process.exitcode is None:
            self.kill()
            raise subprocess.TimeoutExpired(self._process.name, timeout)
        return self._process.exitcode


def run(module, arguments, cwd, env, timeout):
    with tempfile.TemporaryDirectory() as folder:
        streams = Path(folder, "out"), Path(folder, "err")
        status = Forked(module, arguments, cwd, env, streams).wait(timeout)
        printed = (path.read_text(encoding="utf-8") for path in streams)
        return subprocess.CompletedProcess([module, *arguments], status, *printed)


def _main(module, arguments, cwd, env, streams):
    for descriptor, path in enumerate(streams, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
    os.chdir(cwd)
    if os.path.isdir("ashcore") and not os.path.samefile(".", Path(__file__).parents[1]):
        # This book has a copy of its own.
        for name in [name for name in sys.modules if name.partition(".")[0] == "ashcore"]:
            del sys.modules[name]
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    sys.path.insert(0, os.getcwd())
    sys.argv = [module, *arguments]
    runpy.run_module(module, run_name="__main__", alter_sys=True)
