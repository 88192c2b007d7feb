"""A worker's entry point: `python start.py JOB_FOLDER`."""

import importlib
import importlib.util
import os
import sys

_ALIAS = "_ashcore_worker"


def _start(job_folder: str) -> None:
    init = os.path.join(os.path.dirname(__file__), "__init__.py")
    spec = importlib.util.spec_from_file_location(_ALIAS, init)
    assert spec is not None
    sys.modules[_ALIAS] = importlib.util.module_from_spec(spec)
    importlib.import_module(f"{_ALIAS}.supervisor").supervise(job_folder)
    importlib.import_module(f"{_ALIAS}.job").run(job_folder)


if __name__ == "__main__":
    _start(sys.argv[1])
