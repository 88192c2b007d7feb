"""Times whole processes, and compares the measurements with their targets."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ashcore.cli.common import print_table

ROOT = Path(__file__).parent.parent
ASHCORE = (sys.executable, "-m", "ashcore")

_MAXRSS_PER_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10


class Run(NamedTuple):
    """One timed command. `cpu_seconds` includes its children, and `megabytes` is the peak
    memory."""

    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def measure(
    command: Sequence[str | Path],
    *,
    cwd: Path = ROOT,
    env: Mapping[str, str] | None = None,
    status: int = 0,
) -> Run:
    """Run and time a command with `env` added, and stop unless it exits with `status`.

    This needs `os.wait4`, which Windows lacks. The peak memory is never below this process's own.
    """
    environment = {**os.environ, **(env or {})}
    # Allow .pyc files, as an installed package has them.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        began = time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, env=environment, stdout=stdout, stderr=stderr)
        _, wait_status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(wait_status)
        stdout.seek(0)
        stderr.seek(0)
        output, errors = stdout.read().decode(), stderr.read().decode()
    if process.returncode != status:
        words = " ".join(map(str, command))
        raise SystemExit(f"{words}: exit {process.returncode}, not {status}\n{output}{errors}")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Run(seconds, cpu_seconds, usage.ru_maxrss / _MAXRSS_PER_MEGABYTE, output)


def median(runs: Iterable[Run]) -> Run:
    """Return the run that has the median wall time."""
    ordered = sorted(runs)
    return ordered[(len(ordered) - 1) // 2]


class Target(NamedTuple):
    name: str
    measured: str
    wanted: str
    met: bool


def at_least(name: str, value: float, floor: float, unit: str = "×") -> Target:
    return Target(name, f"{value:,.2f}{unit}", f"at least {floor:,g}{unit}", value >= floor)


def under(name: str, value: float, ceiling: float, unit: str = "×") -> Target:
    return Target(name, f"{value:,.2f}{unit}", f"under {ceiling:,g}{unit}", value < ceiling)


def print_runs(runs: Mapping[str, Run]) -> None:
    print_table(
        ["run", "wall s", "CPU s", "peak MB"],
        [
            (name, f"{run.seconds:.2f}", f"{run.cpu_seconds:.2f}", f"{run.megabytes:,.0f}")
            for name, run in runs.items()
        ],
    )


def judge(targets: Sequence[Target]) -> int:
    """Print the targets, and return the benchmark's exit status: 1 if any target was missed."""
    print_table(
        ["target", "measured", "wanted", "verdict"],
        [(*target[:3], "met" if target.met else "MISSED") for target in targets],
    )
    return 0 if all(target.met for target in targets) else 1
