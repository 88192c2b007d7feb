"""Runs the cells of a page or a notebook in IPython's shell."""

import builtins
import getpass
import os
import traceback
import warnings
from itertools import dropwhile
from typing import Any

from ..hooks.tracer import Tracer
from .expressions import Expression
from .outputs import Outputs
from .sentences import Sentences
from .shell import CellShell

_INLINE_PLOTS = "module://matplotlib_inline.backend_inline"


class CellFailed(Exception):
    """A cell raised an error. The arguments are its number, the line, the cause and a traceback."""


def run_cells(job: dict[str, Any], tracer: Tracer, outputs: Outputs) -> dict[str, Any]:
    """Run the job's cells, and return the fields of a `CellResults` in encoded form."""
    from ashcore.results.encode import encode_values

    journal = tracer.journal
    os.environ |= {"MPLBACKEND": _INLINE_PLOTS, "PLOTLY_RENDERER": "plotly_mimetype"}
    builtins.input = getpass.getpass = _refuse_input
    warnings.filterwarnings("ignore", "To exit: use")
    shell = CellShell.start(outputs, journal.folder)
    if job["script"]:
        journal.add("code", job["script"], 1, "\n\n".join(code for code, _ in job["cells"]))
    sentences = Sentences(job)
    shown: list[list[Any]] = []

    def serve_sentences(code: str) -> None:
        def announce(expression: Expression) -> None:
            journal.add("sentence", expression.code)

        sentences.after_cell(len(shown), code, shell.user_ns, shell.variables(), announce)
        shell.events.trigger("post_execute")  # This closes the figures that sentences have drawn.
        outputs.clear()

    serve_sentences("")
    for number, (code, may_fail) in enumerate(job["cells"], 1):
        journal.add("cell", number)
        if error := shell.execute(code, f"<code cell {number}>"):
            failure = _describe(error, number)
            if not may_fail:
                raise failure from error
            outputs.add({"error": failure.args[2]})
        shown.append(outputs.take())
        serve_sentences(code)
    journal.add("expressions", [*sentences.met.items()])
    final, history = sentences.variables.final_and_history()
    return {"variables": final, **encode_values({"outputs": shown}), "history": history}


def _describe(error: BaseException, number: int) -> CellFailed:
    from ashcore.results.rich import without_addresses

    report = traceback.TracebackException.from_exception(error)
    from_cell = dropwhile(lambda frame: not frame.filename.startswith("<code cell "), report.stack)
    folder = os.path.dirname(__file__)
    report.stack[:] = [frame for frame in from_cell if not frame.filename.startswith(folder)]
    here = [frame.lineno for frame in report.stack if frame.filename == f"<code cell {number}>"]
    line = (here[0] if here else getattr(error, "lineno", None)) or 1
    message = error.msg if isinstance(error, SyntaxError) else error
    cause = without_addresses(f"{type(error).__name__}: {message}".removesuffix(": "))
    return CellFailed(number, line, cause, "".join(report.format()))


def _refuse_input(*_: Any, **__: Any) -> str:
    raise EOFError("the cell asks for input, and nobody is there to type during a build")
