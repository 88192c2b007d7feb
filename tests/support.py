"""Helpers that tests share."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"


def run_module(module, *arguments, cwd=ROOT, env=None, python=sys.executable):
    command = [python, "-m", module, *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=env, capture_output=True, encoding="utf-8", timeout=600
    )


def ashcore(*arguments, **options):
    """Run the real command in a process of its own."""
    return run_module("ashcore", *arguments, **options)


def manual(name):
    return (ROOT / "docs" / "manual" / name).read_text(encoding="utf-8")
