"""Starts the root fork server, when run as `python start.py FOLDER`."""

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
    if sys.platform == "win32":  # Windows cannot fork, so start one worker for the job in FOLDER.
        load("supervisor").exit_when_told()
        load("job").run(sys.argv[1], load("setup").prepare(sys.argv[1], kernel=False))
    else:
        load("job").run(*load("forkserver").serve(sys.argv[1]))
