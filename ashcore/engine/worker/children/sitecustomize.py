"""Starts tracing in each Python process that an analysis starts, such as joblib's workers.

A worker puts this folder first on PYTHONPATH, so any version of Python may load this file.
"""

import os
import sys


def _start() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [folder for folder in sys.path if folder != here]
    ours = sys.modules.pop("sitecustomize")
    try:
        # Also load the system's own sitecustomize, which this file hides.
        __import__("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = ours
    job_folder = os.environ.get("ASHCORE_JOB", "")
    if os.environ.get("ASHCORE_PYTHON") == sys.prefix + sys.version and os.path.isdir(job_folder):
        start = os.path.join(os.path.dirname(here), "start.py")
        scope = {"__file__": start, "__name__": "start"}
        with open(start, "rb") as file:
            exec(file.read(), scope)
        scope["load"]("setup").trace_child(job_folder)  # type: ignore[operator]


_start()
