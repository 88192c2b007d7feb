"""Helpers that tests share."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests import warm_python

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
ON_WINDOWS = os.name == "nt"
needs_unix = pytest.mark.skipif(ON_WINDOWS, reason="it uses fork, symbolic links or Unix programs")


def run_module(module, *arguments, cwd=ROOT, env=None, python=sys.executable):
    arguments, env = [*map(str, arguments)], dict(env or os.environ)
    if python == sys.executable and warm_python.can_run(env):
        return warm_python.run(module, arguments, cwd, env, timeout=600)
    command = [python, "-m", module, *arguments]
    return subprocess.run(
        command, cwd=cwd, env=env, capture_output=True, encoding="utf-8", timeout=600
    )


def start_module(module, *arguments, cwd, env, log):
    """Return the process without waiting for it. All that it prints goes to the file `log`."""
    if warm_python.can_run(env):
        return warm_python.Forked(module, arguments, cwd, env, [log, log])
    with open(log, "ab") as file:
        command = [sys.executable, "-m", module, *arguments]
        return subprocess.Popen(command, cwd=cwd, env=env, stdout=file, stderr=file)


def ashcore(*arguments, **options):
    """Run the real command in a process of its own."""
    return run_module("ashcore", *arguments, **options)


def manual(name):
    return (ROOT / "docs" / "manual" / name).read_text(encoding="utf-8")


def link_or_skip(link, target):
    if ON_WINDOWS:
        pytest.skip("symbolic links need privileges on Windows")
    link.symlink_to(target)
