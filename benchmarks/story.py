"""Times the story commands on three big cases against plain Python and SPIN, checking answers.

python -m benchmarks.story
"""

import json
import random
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks import story_spin
from benchmarks.measure import (
    ASHCORE,
    ROOT,
    Run,
    Target,
    at_least,
    judge,
    measure,
    median,
    print_runs,
    under,
)

STORIES = ROOT / "tests" / "cases" / "stories"
TEN_MILLION, LARGE, HUBS = "ten-million.json", "large.json", "hubs.json"
COMMANDS = [
    ("explore", TEN_MILLION),
    ("report", TEN_MILLION),
    ("endings", LARGE),
    ("endings", HUBS),
    ("report", HUBS),
]
REPEATS = 5
MEMORY_LIMIT = 150  # This limit, in megabytes, is far too small for large.json.


def read(name: str) -> Any:
    return json.loads((STORIES / name).read_text(encoding="utf-8"))


def is_right(output: str, name: str) -> bool:
    result, answer = json.loads(output), read("answers.json")[name]
    right = result["complete"] and result.get("states", answer["states"]) == answer["states"]
    for ending, expected in answer["endings"].items():
        found = result["endings"][ending]
        right &= found["reachable"] is expected["reachable"]
        if "probability" in found:
            right &= abs(found["probability"] - expected["probability"]) <= 1e-9
        if "witness" in found and expected["reachable"]:
            right &= _replayed(name, found["witness"]) == ending
    return bool(right)


def _replayed(name: str, witness: list[str]) -> str | None:
    # Import late, as NumPy would raise every later memory peak.
    from ashcore.story import load_story, replay

    return replay(load_story(STORIES / name), witness).ending


def shuffled(name: str, folder: Path) -> Path:
    story = read(name)
    random.Random(1).shuffle(story["dialogue"])
    (folder / name).write_text(json.dumps(story), encoding="utf-8")
    return folder / name


def time_commands(folder: Path) -> dict[str, Run]:
    """Time each command on the story and on a shuffled copy, in turns, so both see the same
    load."""
    runs = {}
    for command, name in COMMANDS:
        files = (STORIES / name, shuffled(name, folder))
        pairs = [
            [measure([*ASHCORE, "story", command, file, "--json"]) for file in files]
            for _ in range(REPEATS)
        ]
        runs[f"{command} {name}"] = median(pair[0] for pair in pairs)
        runs[f"{command} {name}, shuffled"] = median(pair[1] for pair in pairs)
    return runs


def speed_targets(runs: dict[str, Run], plain: Run) -> list[Target]:
    targets = []
    for name, speed_up, megabytes in (
        (f"explore {TEN_MILLION}", 15, 400),
        (f"endings {LARGE}", 2, 600),
        (f"report {TEN_MILLION}", 1, 2000),
        (f"endings {HUBS}", 1, 2000),
    ):
        run, other = runs[name], runs[f"{name}, shuffled"]
        targets += [
            at_least(f"{name}: speed against plain", plain.seconds / run.seconds, speed_up),
            under(f"{name}: memory", run.megabytes, megabytes, " MB"),
            under(f"{name}: time when shuffled", other.seconds / run.seconds, 1.5),
        ]
    return targets


def stop_target(command: str) -> Target:
    limit = ["--max-memory", f"{MEMORY_LIMIT}MB"]
    run = measure([*ASHCORE, "story", command, STORIES / LARGE, *limit, "--json"], status=1)
    peak = under(f"{command} {LARGE}: memory when limited", run.megabytes, MEMORY_LIMIT, " MB")
    return peak._replace(met=peak.met and json.loads(run.output)["stopped_by"] == "max_memory")


def main() -> int:
    states = read("answers.json")[TEN_MILLION]["states"]
    plain = measure([sys.executable, "-m", "benchmarks.story_plain", STORIES / TEN_MILLION])
    baselines, right = {f"plain Python, {TEN_MILLION}": plain}, [int(plain.output) == states]
    with tempfile.TemporaryDirectory() as folder:
        runs = time_commands(Path(folder))
        if story_spin.is_installed():
            spin, stored = story_spin.run_spin(read(TEN_MILLION), Path(folder))
            baselines[f"SPIN (search only), {TEN_MILLION}"] = spin
            right.append(stored == states)
        else:
            print("SPIN or a C compiler is not installed, so SPIN is left out.")
    targets = speed_targets(runs, plain) + [
        stop_target(c) for c in ("explore", "endings", "report")
    ]
    right += [is_right(run.output, name.split()[1].rstrip(",")) for name, run in runs.items()]
    targets.append(Target("right answers", f"{sum(right)} of {len(right)}", "all", all(right)))
    print_runs(baselines | runs)
    print()
    return judge(targets)


if __name__ == "__main__":
    sys.exit(main())
