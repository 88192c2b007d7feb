"""Runs a page's cells, or a notebook's, in IPython's shell."""

import builtins
import getpass
import os
import sys
import traceback
import warnings
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.events import EventManager, available_events
from IPython.core.formatters import DisplayFormatter
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from ..hooks.tracer import Tracer
from .outputs import Outputs
from .variables import Variables

_INLINE_PLOTS = "module://matplotlib_inline.backend_inline"
_OWN_FORM = "application/x-ashcore"


class CellFailed(Exception):
    """Its arguments: the cell's number, the line in it, the cause, and the traceback."""


def run_cells(job: dict[str, Any], tracer: Tracer, outputs: Outputs) -> dict[str, Any]:
    """Run the job's cells, and return the fields of a `CellResults` in encoded form."""
    from ashcore.results.encode import encode_values

    journal = tracer.journal
    shell = _start_shell(outputs, journal.folder)
    if job["script"]:
        journal.add("code", job["script"], 1, "\n\n".join(code for code, _ in job["cells"]))
    variables = Variables(job["wanted"], len(job["cells"]), job["is_named"])
    shown = []
    for number, (code, may_fail) in enumerate(job["cells"], 1):
        journal.add("cell", number)
        shell.compile.number, shell.failure = number, None
        result = shell.run_cell(code, store_history=True)
        if error := result.error_before_exec or result.error_in_exec or shell.failure:
            failure = _describe(error, number)
            if not may_fail:
                raise failure from error
            outputs.add({"error": failure.args[2]})
        shown.append(outputs.take())
        hidden = shell.user_ns_hidden
        own = {
            k: v for k, v in shell.user_ns.items() if k[0] != "_" and hidden.get(k, hidden) is not v
        }
        variables.note(own, number)
        outputs.clear()  # of whatever a variable printed while it was drawn
    final, history = variables.final_and_history()
    return {"variables": final, **encode_values({"outputs": shown}), "history": history}


def _describe(error: BaseException, number: int) -> CellFailed:
    from ashcore.results.rich import without_addresses

    report = traceback.TracebackException.from_exception(error)
    in_cells = [
        at for at, frame in enumerate(report.stack) if frame.filename.startswith("<code cell ")
    ]
    report.stack[:] = report.stack[in_cells[0] :] if in_cells else []
    report.stack[:] = [frame for frame in report.stack if frame.filename != __file__]
    here = [frame.lineno for frame in report.stack if frame.filename == f"<code cell {number}>"]
    line = (here[0] if here else getattr(error, "lineno", None)) or 1
    message = error.msg if isinstance(error, SyntaxError) else error
    cause = without_addresses(f"{type(error).__name__}: {message}".removesuffix(": "))
    return CellFailed(number, line, cause, "".join(report.format()))


class _Compiler(CachingCompiler):
    number = 0

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return f"<code cell {self.number}>"


class _Events(EventManager):
    def register(self, event: str, function: Any) -> None:
        """pyplot would redraw each open figure after each cell, for a window that is not there."""
        if getattr(function, "__name__", "") != "_draw_all_if_interactive":
            super().register(event, function)

    def unregister(self, event: str, function: Any) -> None:
        if function in self.callbacks[event]:
            super().unregister(event, function)


class _Formatter(DisplayFormatter):
    def format(self, obj: Any, *arguments: Any, **options: Any) -> tuple[dict[str, Any], Any]:
        own = _own_form(obj)
        usual: Any = super().format
        return ({_OWN_FORM: own}, {}) if own else usual(obj, *arguments, **options)


def _own_form(value: Any) -> Any:
    """What ashcore draws better than the value's library would: offline, and as data."""
    from ashcore.results import Figure, File, Table
    from ashcore.results.frames import is_a
    from ashcore.results.plots import matplotlib_svg
    from ashcore.results.rich import drawn
    from ashcore.results.shown_frames import shown_frame

    if isinstance(value, Table | Figure | File):
        return value
    if is_a(value, "matplotlib.figure", "Figure"):
        has_content = value.axes or value.lines or value.texts or value.images or value.subfigs
        return has_content and Figure(matplotlib_svg(value, "svg", bbox_inches="tight"))
    if is_a(value, "xml.etree.ElementTree", "Element") and value.tag.endswith("svg"):
        return Figure(value)
    if is_a(value, "plotly.basedatatypes", "BaseFigure") or is_a(value, "altair", "TopLevelMixin"):
        return drawn(value)
    return shown_frame(value)


def _output(bundle: dict[str, Any]) -> Any:
    from ashcore.results.rich import from_bundle, without_addresses

    text = {"result": without_addresses(bundle.get("text/plain", ""))}
    return bundle.get(_OWN_FORM) or from_bundle(bundle) or text


def _start_shell(outputs: Outputs, folder: str) -> Any:
    class Publisher(DisplayPublisher):
        def publish(self, data: Any, *_: Any, **options: Any) -> None:
            display_id = (options.get("transient") or {}).get("display_id")
            outputs.add(_output(data), display_id, options.get("update", False))

        def clear_output(self, wait: bool = False) -> None:
            outputs.clear()

    class Hook(DisplayHook):
        def write_output_prompt(self) -> None:
            pass

        def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
            outputs.add(_output(format_dict))

    class Shell(InteractiveShell):
        failure: BaseException | None = None

        def init_display_formatter(self) -> None:
            self.display_formatter = _Formatter(parent=self)

        def init_virtualenv(self) -> None:
            pass  # the worker is in the right environment already

        def init_events(self) -> None:
            self.events = _Events(self, available_events)

        def enable_gui(self, gui: str | None = None) -> None:
            pass

        def enable_matplotlib(self, gui: str | None = None) -> Any:
            return super().enable_matplotlib("inline")  # type: ignore[no-untyped-call]

        def showtraceback(self, *_: Any, **__: Any) -> None:
            """Magics such as `%time`, and drawing a value, report their errors only here."""
            self.failure = self.failure or sys.exception()

        showsyntaxerror = showindentationerror = showtraceback

    os.environ |= {"MPLBACKEND": _INLINE_PLOTS, "PLOTLY_RENDERER": "plotly_mimetype"}
    builtins.input = getpass.getpass = _refuse_input
    warnings.filterwarnings("ignore", "To exit: use")
    os.mkdir(profiles := os.path.join(folder, "ipython"))  # its own folder is no input of a task
    config = Config({"HistoryManager": {"enabled": False}})
    shell = Shell.instance(
        config=config,
        ipython_dir=profiles,
        compiler_class=_Compiler,
        display_pub_class=Publisher,
        displayhook_class=Hook,
    )
    shell.system = shell.system_raw  # type: ignore[method-assign]
    if "matplotlib" in sys.modules:  # loaded ahead of time, and so with another backend
        shell.enable_matplotlib()
    return shell


def _refuse_input(*_: Any, **__: Any) -> str:
    raise EOFError("the cell asks for input, and nobody is there to type during a build")
