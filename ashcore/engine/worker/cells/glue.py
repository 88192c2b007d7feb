"""Stands in for the package `myst_nb`, from which a Jupyter Book's cells import `glue`."""

import copy
import re
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any


def variable_for(key: str) -> str:
    return "glued_" + re.sub(r"\W", lambda found: f"_{ord(found[0]):x}_", key)


def install_glue(variables: dict[str, Any], show: Callable[[Any], object]) -> None:
    """Let `from myst_nb import glue` give a function that keeps a value among `variables`."""

    def glue(name: str, variable: Any, display: bool = True) -> None:
        # Jupyter Book draws the value at once, so a later change to it must not show.
        variables[variable_for(name)] = (
            copy.copy(variable)
            if isinstance(variable, list | dict) or hasattr(variable, "shape")
            else variable
        )
        if display:
            show(variable)

    module = sys.modules["myst_nb"] = ModuleType("myst_nb")
    vars(module)["glue"] = glue
