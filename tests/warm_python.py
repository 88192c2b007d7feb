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

_CONTEXT = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
_CONTEXT.set_forkserver_preload(["tests.warm_python", "tests.warm_imports"])
_READ_AT_START = ("PYTHON", "LC_", "LANG", "TZ", "HOME")


def can_run(env):
    names = [name for name in {*env, *os.environ} if name.startswith(_READ_AT_START)]
    return os.name == "posix" and all(env.get(name) == os.environ.get(name) for name in names)


def run(module, arguments, cwd, env, timeout):
    with tempfile.TemporaryDirectory() as folder:
        streams = Path(folder, "out"), Path(folder, "err")
        process = _CONTEXT.Process(target=_main, args=(module, arguments, cwd, env, streams))
        process.start()
        process.join(timeout)
        if process.exitcode is None:
            process.kill()
            raise subprocess.TimeoutExpired(module, timeout)
        printed = (path.read_text(encoding="utf-8") for path in streams)
        return subprocess.CompletedProcess([module, *arguments], process.exitcode, *printed)


def _main(module, arguments, cwd, env, streams):
    for descriptor, path in enumerate(streams, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
    os.chdir(cwd)
    if os.path.isdir("ashcore"):  # a book with a copy of its own
        for name in [name for name in sys.modules if name.partition(".")[0] == "ashcore"]:
            del sys.modules[name]
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    sys.path.insert(0, os.getcwd())
    sys.argv = [module, *arguments]
    runpy.run_module(module, run_name="__main__", alter_sys=True)
