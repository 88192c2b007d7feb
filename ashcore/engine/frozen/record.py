"""Reads and writes the files in `config/frozen/`. Later releases must read this format."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from ashcore.engine.digests import digest_data
from ashcore.engine.settings import Settings
from ashcore.engine.tasks.task import ANALYSES_FOLDER, FROZEN_FOLDER, Task
from ashcore.errors import InputError

FORMAT = 1

_MERGE_MARK = re.compile(rb"(?m)^(?:<{7}|={7}|>{7})")
_WIDTH = 100


class FrozenInput(TypedDict):
    """Something that a task read. `checking.py` says what each kind means."""

    kind: str
    name: str
    digest: str
    private: NotRequired[bool]  # If this is True, the input need not be there.
    ways: NotRequired[list[list[str]]]  # These lead to a file outside the repository.
    below: NotRequired[str]  # This is the rest of an absolute pattern, after where `ways` lead.
    # The rest describe a list of files: a pattern for the names that count, the names that do not,
    # those that git tracks, and the digest that the others have if git's ignored ones are absent.
    only: NotRequired[str]
    ignore: NotRequired[list[str]]
    public: NotRequired[list[str]]
    if_cloned: NotRequired[str]


@dataclass
class Record:
    """The frozen result of an analysis, with all the combinations of its matrix, or of a page."""

    task: str
    file: str
    frozen: str  # This is the time, as the panel shows it.
    salt: str
    stamp: str  # This slow digest tells one run from another.
    definition: dict[str, str]
    inputs: list[FrozenInput]
    packages: dict[str, str]
    programs: dict[str, str]
    computed_at: float
    valid_until: float | None
    wrote: list[FrozenInput]  # The task wrote these files, which the site does not publish.
    also_wrote: list[str]  # These stand for such files under docs/ whose names may be private.
    uses: dict[str, str] = field(default_factory=dict)  # This maps a task's file to its stamp.
    runs: dict[str, dict[str, Any]] = field(default_factory=dict)  # The keys are task ids.
    answers: list[dict[str, Any]] = field(default_factory=list)  # Pages worked these out.
    texts: list[str] = field(default_factory=list)  # These answers are the task's own words.
    files: dict[str, dict[str, Any]] = field(default_factory=dict)  # The site publishes these.

    def as_bytes(self) -> bytes:
        data = asdict(self)
        whole = {"format": FORMAT, "checksum": digest_data(data), **data}
        return f"{_laid_out(whole, '')}\n".encode(errors="backslashreplace")


class NewerFormat(InputError):
    pass


def definition_of(tasks: Sequence[Task], settings: Settings) -> dict[str, str]:
    """Return a digest of each part of a task's definition. Unlike `Task.key`, it never changes."""
    task = tasks[0]
    options = task.name, task.run, task.script, task.cwd, task.tier, task.max_age
    parts = {
        "cells": [*task.cells, *task.figure_sizes.items()],
        "parameters": [task.arguments, task.args, [each.params for each in tasks]],
        "options": [*options, task.outputs, task.output_options, task.inputs, task.needs],
    }
    digests = {name: digest_data(part)[:32] for name, part in parts.items()}
    return digests | {"publish": task.publish or settings.publish}


def record_name(file: str) -> str:
    """Return where the task of an analysis file or a page is frozen, from the book's root."""
    folder, name = os.path.split(file)
    own = os.path.splitext(name)[0] if folder == ANALYSES_FOLDER else file.replace("../", "_/")
    return f"{FROZEN_FOLDER}/{own}.json"


def record_names(root: Path) -> Iterator[str]:
    paths = sorted((root / FROZEN_FOLDER).rglob("*.json"))
    return (path.relative_to(root).as_posix() for path in paths if path.name[0] != ".")


def orphans(root: Path) -> Iterator[str]:
    """Yield each analysis file or page that has a frozen result, and no longer exists."""
    for name in record_names(root):
        with suppress(InputError):
            file = parse_record((root / name).read_bytes(), name).file
            if record_name(file) == name and not (root / file).exists():
                yield file


def parse_record(content: bytes, name: str) -> Record:
    again = "Run 'ashcore freeze' to write it again, or restore it from git"
    if mark := _MERGE_MARK.search(content):
        line = content.count(b"\n", 0, mark.start()) + 1
        raise InputError(f"{name}:{line}: this frozen result has git's merge marks. {again}")
    try:
        data = json.loads(content)
        version, checksum = data.pop("format"), data.pop("checksum", "")
        if version > FORMAT:
            raise NewerFormat(
                f"{name}: this frozen result has format {version}, newer than this ashcore reads "
                f"({FORMAT}); upgrade ashcore"
            )
        if checksum == digest_data(data):
            return Record(**data)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    raise InputError(f"{name}: this frozen result is damaged, or was edited. {again}")


def _laid_out(data: Any, margin: str) -> str:
    """Return JSON with a line for each row or field, so that git shows what changed."""
    line = json.dumps(data, ensure_ascii=False, allow_nan=False)
    if not isinstance(data, dict | list) or len(margin + line) <= _WIDTH:
        return line
    inner = f"{margin} "
    if isinstance(data, list):
        if not any(isinstance(each, dict | list) or len(str(each)) > 40 for each in data):
            return line
        items = [_laid_out(each, inner) for each in data]
    else:
        items = [f"{_laid_out(key, '')}: {_laid_out(each, inner)}" for key, each in data.items()]
    body = ",\n".join(inner + each for each in items)
    return f"{line[0]}\n{body}\n{margin}{line[-1]}"
