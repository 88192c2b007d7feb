"""Compiles `.ink` source by running the inkjs package under Node."""

import json
import shutil
import subprocess
from pathlib import Path

from ashcore.errors import InputError
from ashcore.files.text import read_text
from ashcore.story.ink.language.script import InkStory

_SECONDS = 120
_HOW = (
    "Install Node.js from nodejs.org and run `npm install inkjs` in this folder, "
    "or export the story from Inky as JSON and give that file instead"
)


def compile_ink(path: Path) -> InkStory:
    """Compile an `.ink` file. INCLUDE paths are relative to that file's folder, as in Inky."""
    files = {path.name: read_text(path, str(path))}
    node = shutil.which("node")
    if node is None:
        raise InputError(f"{path}: compiling ink needs Node.js, which was not found. {_HOW}")
    command: list[str | Path] = [node, Path(__file__).with_name("compile.cjs")]
    while True:
        request = json.dumps({"name": path.name, "files": files}).encode()
        try:
            done = subprocess.run(command, input=request, capture_output=True, timeout=_SECONDS)
        except subprocess.TimeoutExpired:
            raise InputError(f"{path}: inkjs did not compile it in {_SECONDS} seconds") from None
        if done.returncode:
            raise InputError(f"{path}: inkjs failed: {done.stderr.decode(errors='replace')[-500:]}")
        answer = json.loads(done.stdout)
        if "missing" not in answer:
            break
        for name in answer["missing"]:
            files[name] = read_text(path.parent / name, f"{path}: INCLUDE {name}")
    if "noCompiler" in answer:
        raise InputError(f"{path}: compiling ink needs inkjs, which was not found. {_HOW}")
    if "errors" in answer:
        raise InputError("\n".join([f"{path} does not compile:", *answer["errors"]]))
    return InkStory(json.loads(answer["compiled"]), str(path), answer["lines"], files)
