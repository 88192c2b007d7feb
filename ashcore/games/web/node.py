"""Plays fights with the JavaScript kernel under Node."""

import json
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

from ashcore.games.web.fights import Ending, FightBatch, Replay
from ashcore.games.web.inline import KERNEL, web_file
from ashcore.programs import program

_DRIVER = Path(__file__).with_name("replay.mjs")
# Node's errors name the kernel by a data: URL of its whole source, which this pattern matches.
_KERNEL_ADDRESS = re.compile(r"data:text/javascript,[^\s:]*")


def play_in_node(batches: Iterable[FightBatch], kernel: str | None = None) -> Replay:
    """Play all the fights in one Node process. `kernel` replaces the source of kernel.js."""
    listed = [{"spec": spec.model_dump(), "fights": fights} for spec, fights in batches]
    job = {"kernel": web_file(KERNEL) if kernel is None else kernel, "batches": listed}
    command = [program("node"), str(_DRIVER)]
    done = subprocess.run(command, input=json.dumps(job), capture_output=True, encoding="utf-8")
    if done.returncode:
        said = _KERNEL_ADDRESS.sub(KERNEL, done.stderr.strip())
        raise RuntimeError(f"Node could not play the fights:\n{said}")
    answer = json.loads(done.stdout)
    return Replay([*map(Ending.from_report, answer["reports"])], answer["kernelHash"])
