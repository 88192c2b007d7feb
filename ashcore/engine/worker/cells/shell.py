"""An IPython shell that collects outputs for a page instead of writing to a terminal.

This is the only module that imports IPython. Several of the methods that it overrides are not in
IPython's documented interface, so tests/engine/test_shell.py has a test for each.
"""

import os
import sys
from collections.abc import Callable
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.events import EventManager, available_events
from IPython.core.formatters import DisplayFormatter
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display
from traitlets.config import Config

from .glue import install_glue
from .outputs import OWN_FORM, Outputs, own_form


class _Compiler(CachingCompiler):
    file_name = ""

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return self.file_name


class _Events(EventManager):
    def register(self, event: str, function: Callable[..., Any]) -> None:
        """Register a callback, except the one with which pyplot redraws its windows."""
        if getattr(function, "__name__", "") != "_draw_all_if_interactive":
            super().register(event, function)

    def unregister(self, event: str, function: Callable[..., Any]) -> None:
        if function in self.callbacks[event]:
            super().unregister(event, function)


class _Formatter(DisplayFormatter):
    def format(self, obj: Any, *arguments: Any, **options: Any) -> tuple[dict[str, Any], Any]:
        own = own_form(obj)
        usual: Any = super().format
        return ({OWN_FORM: own}, {}) if own else usual(obj, *arguments, **options)


class _Publisher(DisplayPublisher):
    shell: Any

    def publish(self, data: Any, metadata: Any = None, *_: Any, **options: Any) -> None:
        display_id = (options.get("transient") or {}).get("display_id")
        self.shell.outputs.display(data, metadata, display_id, options.get("update", False))

    def clear_output(self, wait: bool = False) -> None:
        self.shell.outputs.clear(wait)


class _LastValueHook(DisplayHook):
    shell: Any

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.outputs.display(format_dict, md_dict)


class CellShell(InteractiveShell):
    outputs: Outputs
    _failure: BaseException | None = None

    @classmethod
    def start(cls, outputs: Outputs, folder: str) -> "CellShell":
        """Return a shell that adds to `outputs`, and keeps IPython's own files inside `folder`."""
        os.mkdir(profiles := os.path.join(folder, "ipython"))
        shell = cls.instance(
            config=Config({"HistoryManager": {"enabled": False}}),
            ipython_dir=profiles,
            compiler_class=_Compiler,
            display_pub_class=_Publisher,
            displayhook_class=_LastValueHook,
        )
        shell.outputs = outputs
        install_glue(shell.user_ns, display)
        shell.system = shell.system_raw  # type: ignore[method-assign]
        if "matplotlib" in sys.modules:  # Matplotlib was preloaded, so switch its backend now.
            shell.enable_matplotlib()
        return shell

    def execute(self, code: str, file_name: str) -> BaseException | None:
        """Run one cell, which tracebacks will call `file_name`. Return its error, if any."""
        self.compile.file_name, self._failure = file_name, None  # type: ignore[attr-defined]
        result = self.run_cell(code, store_history=True)  # type: ignore[no-untyped-call]
        return result.error_before_exec or result.error_in_exec or self._failure

    def variables(self) -> dict[str, Any]:
        """Return the author's variables, without IPython's own or those that start with `_`."""
        hidden = self.user_ns_hidden
        public = {name: value for name, value in self.user_ns.items() if name[0] != "_"}
        return {name: each for name, each in public.items() if hidden.get(name, hidden) is not each}

    def init_display_formatter(self) -> None:
        self.display_formatter = _Formatter(parent=self)

    def init_virtualenv(self) -> None:
        """Leave `sys.path` alone, whichever virtual environment `VIRTUAL_ENV` names."""

    def init_events(self) -> None:
        self.events = _Events(self, available_events)

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        return super().enable_matplotlib("inline")  # type: ignore[no-untyped-call]

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """Record the exception. An error in a magic, or in drawing a value, shows only here."""
        self._failure = self._failure or sys.exception()

    showsyntaxerror = showindentationerror = showtraceback
