"""What a built site publishes under `results/`. Every later release must read this form."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from ashcore import __version__
from ashcore.engine.cache.fingerprints import python_version
from ashcore.engine.digests import digest_data
from ashcore.engine.outcome import Result, TaskOutcome
from ashcore.engine.tasks.task import Task
from ashcore.pages.html.provenance import public_inputs
from ashcore.pages.model.downloads import MANIFEST_PATH, exhibit_bytes, exhibit_path, result_path
from ashcore.results.decode import Exhibit, Key, as_plain_json, exhibits, map_leaves
from ashcore.results.encode import without_recipes

FORMAT = 1


def published_files(
    outcomes: Mapping[str, TaskOutcome], git: dict[str, Any] | None, pages: Iterable[str]
) -> dict[str, bytes]:
    manifest = {
        "format": FORMAT,
        "versions": versions(),
        "git": git,
        "pages": sorted(pages),
        "analyses": {name: _entry(outcome) for name, outcome in outcomes.items()},
    }
    files = {MANIFEST_PATH: _json(manifest, indent=1)}
    for name, outcome in outcomes.items():
        if outcome.result:
            files[result_path(name)] = _json(without_recipes(outcome.result.to_json()))
            for key, exhibit in exhibits(outcome.result.values, (name,)):
                files[exhibit_path(key, exhibit)] = exhibit_bytes(exhibit)
    return files


def versions() -> dict[str, str]:
    return {"ashcore": __version__, "python": python_version()}


def summary(name: str, result: Result) -> Any:
    """Values as the manifest lists them: each table, figure and file by its download."""
    return map_leaves(result.values, _listed, (name,))


def _listed(value: Any, key: Key) -> Any:
    if isinstance(value, Exhibit):
        return {"download": exhibit_path(key, value)}
    return as_plain_json(value)


def _entry(outcome: TaskOutcome) -> dict[str, Any]:
    analysis, result = outcome.task, outcome.result
    return {
        "file": analysis.file,
        "tier": analysis.tier,
        "command": analysis.command,
        "status": outcome.status,
        "volatile": analysis.volatile,
        "volatile_output": analysis.volatile_output,
        "result": result and result_path(analysis.id),
        "values": result and summary(analysis.id, result),
        "inputs": public_inputs(outcome),
        "uses": outcome.uses,
        **({"analysis": analysis.name, "params": analysis.params} if analysis.params else {}),
        **({"cells": cells_digest(analysis)} if analysis.cells else {}),
        **({"memos": memos} if (memos := memo_files(outcome)) else {}),
    }


def cells_digest(task: Task) -> str:
    """A page's code is in no file of its own, so its inputs do not show a change to it."""
    return digest_data(task.cells)


def memo_files(outcome: TaskOutcome) -> list[str]:
    """Files that it looked for and then wrote. Another run would read them and compute nothing."""
    return sorted(each.name for each in outcome.inputs if each.kind == "kept")


def _json(data: Any, indent: int | None = None) -> bytes:
    text = json.dumps(data, indent=indent, ensure_ascii=False, allow_nan=False)
    return f"{text}\n".encode(errors="backslashreplace")
