"""Stands in for the package `myst_nb`, from which a Jupyter Book's cells import `glue`."""

import copy
import re
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .outputs import own_form


def variable_for(key: str) -> str:
    return "glued_" + re.sub(r"\W", lambda found: f"_{ord(found[0]):x}_", key)


def _as_it_is_now(value: Any) -> Any:
    if hasattr(value, "savefig"):
        return own_form(getattr(value, "figure", value))
    try:
        return copy.deepcopy(value)
    except Exception:
        return value


def install_glue(variables: dict[str, Any], show: Callable[[Any], object]) -> None:
    """Let `from myst_nb import glue` give a function that keeps a value among `variables`."""

    def glue(name: str, variable: Any, display: bool = True) -> None:
        # Jupyter Book draws the value at once, so a later change to it must not show.
        variables[variable_for(name)] = _as_it_is_now(variable)
        if display:
            show(variable)

    module = sys.modules["myst_nb"] = ModuleType("myst_nb")
    vars(module)["glue"] = glue
