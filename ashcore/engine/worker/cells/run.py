"""Runs the cells of a page or a notebook in IPython's shell."""

import builtins
import getpass
import inspect
import os
import traceback
import warnings
from importlib import import_module
from importlib.util import find_spec
from itertools import dropwhile
from socket import socket
from typing import Any

from ..hooks.tracer import Tracer
from ..journal import OUTPUTS_FILE, write_whole
from ..objects.writing import write_objects
from .expressions import Expression
from .outputs import Outputs
from .sentences import Sentences
from .shell import CellShell

_INLINE_PLOTS = "module://matplotlib_inline.backend_inline"


class CellFailed(Exception):
    """A cell raised an error. The arguments are its number, the line, the cause and a traceback."""


def run_cells(
    job: dict[str, Any], tracer: Tracer, outputs: Outputs, engine: socket | None
) -> dict[str, Any]:
    """Run the job's cells, and return the fields of a `CellResults` in encoded form."""
    os.environ |= {"MPLBACKEND": _INLINE_PLOTS, "PLOTLY_RENDERER": "plotly_mimetype"}
    builtins.input = getpass.getpass = _refuse_input
    warnings.filterwarnings("ignore", "To exit: use")
    run = _Run(job, tracer, outputs)
    if engine:
        from ..checkpoints import CopyMaker

        checkpoints = CopyMaker(engine, tracer)
    run.serve_sentences("")
    while len(run.shown) < len(run.job["cells"]):
        code = run.next_cell()
        if engine and (edited := checkpoints.offer(len(run.shown))):
            run.take_over(edited)
        run.serve_sentences(code)
    return run.results()


class _Run:
    def __init__(self, job: dict[str, Any], tracer: Tracer, outputs: Outputs) -> None:
        self.job = job
        self.shown: list[list[Any]] = []  # This holds the outputs of each cell that has run.
        self._tracer, self._journal, self._outputs = tracer, tracer.journal, outputs
        self._shell = CellShell.start(outputs, tracer.journal.folder)
        self._sentences = Sentences(job)
        self._figure_size: list[float | None] | None = None
        self._unsized: Any = None  # This was Matplotlib's size before a cell's option changed it.

    def next_cell(self) -> str:
        """Run the next cell, and return its code."""
        code, may_fail = self.job["cells"][len(self.shown)]
        self._journal.add("cell", number := len(self.shown) + 1)
        self._size_figures(self.job["figure_sizes"].get(str(number)))
        if error := self._shell.execute(code, f"<code cell {number}>"):
            failure = _describe(error, number)
            if not may_fail:
                raise failure from error
            self._outputs.add({"error": failure.args[2]})
        self.shown.append(self._outputs.take())
        self._show_early(number)
        return str(code)

    def _size_figures(self, size: list[float | None] | None) -> None:
        """Set Matplotlib's default size when a cell's options differ from the last cell's."""
        if size != self._figure_size and find_spec("matplotlib"):
            settings = import_module("matplotlib").rcParams
            if self._figure_size is None:
                self._unsized = settings["figure.figsize"]
            sides = zip(size or (None, None), self._unsized, strict=True)
            settings["figure.figsize"] = [given or usual for given, usual in sides]
        self._figure_size = size

    def take_over(self, edited: dict[str, Any]) -> None:
        """In a worker resumed from a checkpoint, go on with the `edited` job, or else exit."""
        if lack := self._sentences.take_over(edited, len(self.shown)):
            self._journal.add("not_resumed", lack)
            os._exit(1)
        self.job = edited
        for number in range(1, len(self.shown) + 1):
            self._show_early(number)
        self._journal.add("resumed", os.getpid())

    def _show_early(self, cell: int) -> None:
        from ashcore.results.encode import encode_values

        if self.job["is_watched"] and cell < len(self.job["cells"]):
            encoded = encode_values({"outputs": self.shown[cell - 1]})
            with self._tracer.paused():
                name = OUTPUTS_FILE.format(cell=cell)
                write_whole(os.path.join(self._journal.folder, name), encoded)

    def serve_sentences(self, code: str) -> None:
        def announce(expression: Expression) -> None:
            self._journal.add("sentence", expression.code)

        shell = self._shell
        self._sentences.after_cell(
            len(self.shown), code, shell.user_ns, shell.variables(), announce
        )
        shell.events.trigger("post_execute")  # This closes the figures that sentences have drawn.
        self._outputs.clear()

    def results(self) -> dict[str, Any]:
        from ashcore.results.encode import encode_values

        if script := self.job["script"]:
            self._journal.add("code", script, 1, "\n\n".join(code for code, _ in self.job["cells"]))
        if self.job["is_named"]:
            import cloudpickle  # Unlike `pickle`, it can keep what the cells themselves define.

            variables = self._shell.variables().items()
            objects = {name: value for name, value in variables if not inspect.ismodule(value)}
            write_objects(objects, cloudpickle.dump, self._tracer)
        self._journal.add("expressions", [*self._sentences.met.items()])
        final, history = self._sentences.variables.final_and_history()
        return {"variables": final, **encode_values({"outputs": self.shown}), "history": history}


def _describe(error: BaseException, number: int) -> CellFailed:
    from ashcore.results.rich import without_addresses

    report = traceback.TracebackException.from_exception(error)
    from_cell = dropwhile(lambda frame: not frame.filename.startswith("<code cell "), report.stack)
    folder = os.path.dirname(__file__)
    report.stack[:] = [frame for frame in from_cell if not frame.filename.startswith(folder)]
    here = [frame.lineno for frame in report.stack if frame.filename == f"<code cell {number}>"]
    line = (here[0] if here else getattr(error, "lineno", None)) or 1
    message = error.msg if isinstance(error, SyntaxError) else error
    # Newer Pythons raise a private subclass of SyntaxError for a bracket that is never closed.
    is_unclosed = isinstance(error, SyntaxError) and "Incomplete" in type(error).__name__
    kind = "SyntaxError" if is_unclosed else type(error).__name__
    cause = without_addresses(f"{kind}: {message}".removesuffix(": "))
    return CellFailed(number, line, cause, "".join(report.format()))


def _refuse_input(*_: Any, **__: Any) -> str:
    raise EOFError("the cell asks for input, and nobody is there to type during a build")
