"""Starts the root fork server as `python start.py FOLDER`, or a worker if a deadline follows."""

import importlib
import importlib.util
import os
import sys
from typing import Any

_ALIAS = "_ashcore_worker"


def load(module: str) -> Any:
    if _ALIAS not in sys.modules:
        init = os.path.join(os.path.dirname(__file__), "__init__.py")
        spec = importlib.util.spec_from_file_location(_ALIAS, init)
        assert spec is not None
        sys.modules[_ALIAS] = importlib.util.module_from_spec(spec)
    return importlib.import_module(f"{_ALIAS}.{module}")


if __name__ == "__main__":
    folder, *deadline = sys.argv[1:]
    if deadline:
        load("spawned").begin(folder, float(deadline[0]))
        load("job").run(folder, load("setup").prepare(folder, kernel=False))
    else:
        load("job").run(*load("forkserver").serve(folder))
