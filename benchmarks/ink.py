"""Times solving real ink stories exactly, against inkjs playing them at random.

    python -m benchmarks.ink FOLDER

FOLDER holds `intercept` and `ld41`, each as `.ink`, `.json` and `.answer.json`, and the ink-proof
suite as `ink-proof/*/story.json`. Run `npm install` first.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from ashcore.errors import InputError
from ashcore.story import Limits, load_story, report
from benchmarks.measure import ASHCORE, Run, Target, at_least, judge, measure, print_runs, under

PLAYER = ("node", Path(__file__).with_name("ink_player.cjs"))

# Each entry is a story, a command, the number of random plays to beat and a limit in megabytes.
RACES = (("intercept", "report", 1_000, 200), ("ld41", "endings", 10_000, 600))

# The answer file has line 1080 as never offered, yet not as dead. Its only text is that choice.
ALSO_DEAD = {"intercept": [1080]}


def line(place: str) -> int:
    return int(place.rpartition(":")[2])


def agreement(folder: Path, name: str, found: dict[str, Any]) -> list[Target]:
    right = json.loads((folder / f"{name}.answer.json").read_text(encoding="utf-8"))
    ours = {line(p): v["probability"] for k in ("endings", "errors") for p, v in found[k].items()}
    theirs = {int(n): v["probability"] for k in ("endings", "errors") for n, v in right[k].items()}
    worst = max(abs(ours.get(n, 0) - theirs.get(n, 0)) for n in ours | theirs)
    targets = [Target(f"{name}: probabilities", f"{worst:.1e} off", "under 1e-9", worst < 1e-9)]
    if "dead_lines" in found:
        dead = sorted(right["dead_lines"] + ALSO_DEAD.get(name, []))
        same = list(map(line, found["dead_lines"])) == dead
        counted = str(len(found["dead_lines"]))
        targets.append(Target(f"{name}: dead lines", counted, f"these {len(dead)}", same))

    pairs = [
        (outcome["witness"], right[kind][str(line(place))]["witness"], kind == "errors")
        for kind in ("endings", "errors")
        for place, outcome in found[kind].items()
        if "witness" in outcome
    ]
    arrived = 0
    for witness, reference, crashes in pairs:
        replayed = subprocess.check_output(
            [*PLAYER, folder / f"{name}.json"], input=json.dumps([witness, reference]), text=True
        )
        play, expected = json.loads(replayed)
        stops = play["finished"] and play["turns"] == len(witness) <= len(reference)
        arrived += stops and bool(play["error"]) == crashes and play["text"] == expected["text"]
    title = f"{name}: witnesses that replay"
    return [*targets, Target(title, str(arrived), str(len(pairs)), arrived == len(pairs))]


def conformance(folder: Path) -> Target:
    """Count the ink-proof stories that are solved, with an error wherever the transcript has
    one."""
    solved = 0
    for path in sorted(folder.glob("ink-proof/*/story.json")):
        try:
            found: Any = report(load_story(path), Limits(max_states=1_000_000))
        except InputError as refusal:
            print(f"refused: {refusal}")
            continue
        crashes = "RUNTIME ERROR" in path.with_name("transcript.txt").read_text(encoding="utf-8")
        solved += found.complete and (bool(found.errors) or not crashes)
    return at_least("ink-proof stories solved", solved, 125, "")


def main(folder: Path) -> int:
    runs: dict[str, Run] = {}
    targets = []
    for name, command, plays, megabytes in RACES:
        ours = measure([*ASHCORE, "story", command, folder / f"{name}.ink", "--json"])
        theirs = measure([*PLAYER, folder / f"{name}.json", str(plays)])
        runs |= {f"{name}: ashcore {command}": ours, f"{name}: inkjs, {plays:,} plays": theirs}
        targets.append(under(f"{name}: time against inkjs", ours.seconds / theirs.seconds, 1))
        targets.append(under(f"{name}: memory", ours.megabytes, megabytes, " MB"))
        targets += agreement(folder, name, json.loads(ours.output))
    targets.append(conformance(folder))
    print_runs(runs)
    return judge(targets)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    sys.exit(main(Path(sys.argv[1]).resolve()))
