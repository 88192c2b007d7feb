"""Writes the manifest and results under a site's `results/`. Later releases must read this form."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from ashcore import __version__
from ashcore.engine.cache.fingerprints import python_version
from ashcore.engine.cache.places import is_in_book
from ashcore.engine.digests import digest_data
from ashcore.engine.outcome import Result
from ashcore.engine.tasks.task import Task
from ashcore.pages.html.provenance import as_time
from ashcore.pages.model.downloads import MANIFEST_PATH, exhibit_bytes, exhibit_path, result_path
from ashcore.pages.model.shown import Computed, PublishedTask
from ashcore.results.decode import Exhibit, Key, as_plain_json, exhibits, map_leaves
from ashcore.results.encode import encode_values

FORMAT = 1


def published_files(
    tasks: Mapping[str, PublishedTask], git: dict[str, Any] | None, pages: Iterable[str]
) -> dict[str, bytes]:
    manifest = {
        "format": FORMAT,
        "versions": versions(),
        "git": git,
        "pages": sorted(pages),
        "analyses": {name: _entry(each) for name, each in tasks.items()},
    }
    files = {MANIFEST_PATH: _json(manifest, indent=1)}
    for name, each in tasks.items():
        if each.result and each.extent != "nothing":
            listed = [
                {"page": page, "expression": expression, "values": encoded_values(computed)}
                | ({"params": params} if (params := params_of(computed)) else {})
                for (page, expression), computed in each.expressions.items()
            ]
            extra = {"expressions": listed} if listed else {}
            files[result_path(name)] = _json(each.result.to_json() | extra)
            for key, exhibit in exhibits(each.result.values, (name,)):
                files[exhibit_path(key, exhibit)] = exhibit_bytes(exhibit)
    return files


def encoded_values(computed: Iterable[Computed]) -> Any:
    return encode_values({"values": [each.value for each in computed]})["values"]


def params_of(computed: Iterable[Computed]) -> list[Any]:
    """Return the controls' values for each of an expression's values, or [] outside a passage."""
    params = [as_plain_json(each.params) for each in computed]
    return params if any(params) else []


def versions() -> dict[str, str]:
    return {"ashcore": __version__, "python": python_version()}


def summary(name: str, result: Result) -> Any:
    """Return a result's values for the manifest, with tables and figures as download paths."""
    return map_leaves(result.values, _listed, (name,))


def _listed(value: Any, key: Key) -> Any:
    if isinstance(value, Exhibit):
        return {"download": exhibit_path(key, value)}
    return as_plain_json(value)


def _entry(published: PublishedTask) -> dict[str, Any]:
    analysis, result = published.task, published.result
    entry = {
        "status": published.outcome.status,
        "publish": published.extent,
        "values": result and summary(analysis.id, result),
        "inputs": published.inputs,
        "uses": published.uses,
    }
    if published.extent == "nothing":
        return entry
    kept = {each.name for each in published.outcome.inputs if each.kind == "kept"}
    return {
        "file": analysis.file,
        "tier": analysis.tier,
        "command": analysis.command,
        "volatile": analysis.volatile,
        "volatile_output": analysis.volatile_output,
        "result": result and result_path(analysis.id),
        **entry,
        "private_inputs": published.private_inputs,
        **({"computed": as_time(published.computed_at)} if published.computed_at else {}),
        **({"frozen": published.frozen_at} if published.frozen_at else {}),
        **({"analysis": analysis.name, "params": analysis.params} if analysis.params else {}),
        **({"cells": cells_digest(analysis)} if analysis.cells else {}),
        **({"memos": memos} if (memos := _named(kept, published)) else {}),
    }


def _named(kept_files: set[str], published: PublishedTask) -> list[str]:
    """Return the files in which a task caches its own results, if their names may be published."""
    return sorted(filter(is_in_book, kept_files)) if published.extent == "all" else []


def cells_digest(task: Task) -> str:
    """Return a digest of a page's cells, so that `verify` can tell when their code changed."""
    return digest_data([*task.cells, *task.figure_sizes.items()])


def _json(data: Any, indent: int | None = None) -> bytes:
    text = json.dumps(data, indent=indent, ensure_ascii=False, allow_nan=False)
    return f"{text}\n".encode(errors="backslashreplace")
