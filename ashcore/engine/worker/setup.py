"""Turns on tracing in a process, and connects `check`, `warn` and `result` to the engine."""

import importlib
import inspect
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from .hooks import clock, native
from .hooks.imports import ImportWatcher
from .hooks.seeds import Seeds
from .hooks.tracer import Tracer
from .hooks.wrappers import trace_environment, trace_path_tests
from .journal import JOB_FILE, JOB_VARIABLE, Journal, read_json
from .stack import WORKER_FOLDER

_KERNEL_VARIABLE = "ASHCORE_KERNEL"

_at_start_of_task: list[Callable[[str], None]] = []  # Each is called with a starting task's id.


def prepare(folder: str, kernel: bool) -> Tracer:
    """Give this process the environment, folder and import path of a job, and start tracing."""
    job = read_json(os.path.join(folder, JOB_FILE))
    kernel &= job["may_use_kernel"]
    children = [os.path.join(WORKER_FOLDER, "children"), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, children))
    os.environ["ASHCORE_PYTHON"] = sys.prefix + sys.version
    os.environ[_KERNEL_VARIABLE] = "1" * kernel
    os.chdir(job["cwd"])
    sys.path[:0] = job["path"]
    tracer = _start_tracing(folder, job, kernel, has_seeds=True)
    # Do once, before the forks, what nearly every worker would otherwise do for itself.
    for name in ("ashcore.results.encode", "ashcore.results.svg", "pickle"):
        importlib.import_module(name)
    inspect.getblock(["def f(): pass\n"])  # This compiles the tokenizer's patterns.
    return tracer


def trace_child(folder: str) -> None:
    """Start tracing in a Python that the task started. Its random generators get no seed."""
    job = read_json(os.path.join(folder, JOB_FILE))
    _start_tracing(folder, job, bool(os.environ.get(_KERNEL_VARIABLE)), has_seeds=False)


def begin_job(folder: str, tracer: Tracer, job: dict[str, Any]) -> None:
    move_to_job(folder, tracer, job)
    for begin in _at_start_of_task:
        begin(job["id"])


def move_to_job(folder: str, tracer: Tracer, job: dict[str, Any]) -> None:
    """Point a newly forked worker at its own job, and clear the import caches that it inherited."""
    tracer.journal.move_to(folder)
    os.environ.update({**job["variables"], JOB_VARIABLE: folder})
    tracer.listings.clear()
    for entry in [entry for entry in sys.path_importer_cache if not tracer.is_installed(entry)]:
        del sys.path_importer_cache[entry]
    tracer.worker = os.getpid()


def _start_tracing(folder: str, job: dict[str, Any], kernel: bool, has_seeds: bool) -> Tracer:
    tracer = Tracer(Journal(folder), job, kernel)
    of_libraries: dict[str, Callable[[Any], None]]
    of_libraries = dict.fromkeys(native.to_patch(kernel), partial(native.patch, tracer))
    of_libraries["datetime"] = partial(clock.trace_datetime, tracer)
    of_libraries["tqdm"] = _without_watcher
    of_libraries["plotly.io._renderers"] = _with_one_renderer
    if has_seeds:
        seeds = Seeds(tracer)
        of_libraries |= {"random": seeds.patch_python, "numpy.random": seeds.patch_numpy}
        _at_start_of_task.append(seeds.begin_task)

    def patch_library(module: Any) -> None:
        """Patch an installed library, but not a module of the book that has the same name."""
        if tracer.is_installed(getattr(module, "__file__", None) or ""):
            of_libraries[module.__name__](module)

    for name in of_libraries.keys() & sys.modules.keys():
        patch_library(sys.modules[name])
    patches: dict[str, Callable[[Any], None]] = dict.fromkeys(of_libraries, patch_library)
    patches["ashcore.results.findings"] = partial(_connect_findings, tracer)
    patches["ashcore.dependencies"] = partial(_connect_results, tracer)
    sys.meta_path.insert(0, ImportWatcher(tracer, patches))
    clock.trace_time(tracer)
    trace_path_tests(tracer)
    trace_environment(tracer)
    tracer.start()
    return tracer


def _without_watcher(tqdm: Any) -> None:
    """Spare tqdm the thread and the shared lock that serve a terminal, and rule out checkpoints."""
    tqdm.tqdm.monitor_interval = 0
    tqdm.std.TqdmDefaultWriteLock.mp_lock = None


def _with_one_renderer(plotly: Any) -> None:
    """Have `show()` give the figure itself, whichever viewer it names. The page draws it."""
    for name in [*plotly.renderers]:
        if not isinstance(plotly.renderers[name], plotly.PngRenderer.__base__):
            plotly.renderers[name] = plotly.PlotlyRenderer()


def _connect_findings(tracer: Tracer, findings: Any) -> None:
    def record(found: Any) -> None:
        tracer.journal.add("check" if isinstance(found, findings.Check) else "warning", *found)

    findings.listeners.append(record)


def _connect_results(tracer: Tracer, dependencies: Any) -> None:
    def ask(question: object) -> Any:
        with tracer.paused():
            answer = tracer.journal.ask(question)
            # Open the file here, as the cache is no input. The caller closes it.
            return {"file": open(answer["file"], "rb")} if "file" in answer else answer

    dependencies.ask_engine = ask
