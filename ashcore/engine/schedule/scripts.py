"""Moves a script's old `outputs` files aside during a run, and reads the new files as values."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from ashcore.engine.cache.leftovers import kept_files_of
from ashcore.engine.cache.places import Places
from ashcore.engine.cache.store import SET_ASIDE_FOLDER
from ashcore.engine.digests import digest_data
from ashcore.engine.schedule.locks import lock_for
from ashcore.engine.tasks.task import Task
from ashcore.engine.worker.journal import Event
from ashcore.errors import InputError
from ashcore.files.csv_table import read_table
from ashcore.files.documents import load_document
from ashcore.files.text import MAX_TEXT_BYTES, read_bytes, read_text
from ashcore.results import Figure, File
from ashcore.results.encode import encode_values


@contextmanager
def old_outputs_set_aside(analysis: Task, root: Path) -> Iterator[Callable[[list[Event]], None]]:
    """Move a script's old output files away while the script runs, and restore them afterwards.

    After a successful run, call the yielded function with the run's events to keep the new files
    instead. That function raises InputError if keeping the new files would lose data.
    """
    backups = _backups(analysis, root)
    kept = kept_files_of(Places(root)) if backups else None
    from_a_build = {path for path in backups if kept and kept.is_as_written(os.path.abspath(path))}

    def discard_old_outputs(events: list[Event]) -> None:
        can_repeat = not any(event[0] in ("unrepeatable", "day") for event in events)
        for path, aside in backups.items():
            if not (can_repeat and path in from_a_build) and _loses_lines(path, aside, events):
                name = os.path.relpath(path, root)
                raise InputError(
                    f"{analysis.file}: outputs: the script looks for {name} or adds to it, but an "
                    "output is moved aside while the script runs, so lines of that file would be "
                    "lost. It is unchanged. If the script builds on it, take it out of 'outputs' "
                    "and read it in a cell or another analysis; if not, delete the file and "
                    "have the script simply write it"
                )
        for aside in backups.values():
            aside.unlink(missing_ok=True)

    with ExitStack() as stack:
        for path, aside in backups.items():
            stack.enter_context(lock_for(path))
            _put_back(aside, path)
            stack.callback(_put_back, aside, path)
            if path.is_file():
                shutil.move(path, aside)
        yield discard_old_outputs


def _loses_lines(path: Path, aside: Path, events: list[Event]) -> bool:
    """Return whether the script tried to extend its old output, and old lines are now missing."""
    seen = {event[0] for event in events if event[1:2] == [os.path.abspath(path)]}
    if not (aside.exists() and ("looked_for" in seen or ("wrote" in seen and "made" not in seen))):
        return False
    return not set(aside.read_bytes().splitlines()) <= set(path.read_bytes().splitlines())


def put_back_abandoned(tasks: Iterable[Task], root: Path) -> None:
    for task in tasks:
        for path, aside in _backups(task, root).items():
            # If the lock is taken, the script is still running in another build.
            with suppress(OSError), lock_for(path).acquire(timeout=0):
                _put_back(aside, path)


def _backups(task: Task, root: Path) -> dict[Path, Path]:
    """Return where each old output is kept, out of sight of a script that lists its own folder."""
    if not task.outputs:
        return {}
    try:
        (folder := root / SET_ASIDE_FOLDER).mkdir(parents=True, exist_ok=True)
    except OSError:
        folder = Path(tempfile.gettempdir())
    paths = sorted({root / name for name in task.outputs.values()})
    return {path: folder / digest_data(str(path))[:24] for path in paths}


def _put_back(aside: Path, path: Path) -> None:
    if aside.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(aside, path)


def read_outputs(analysis: Task, root: Path) -> dict[str, Any]:
    for key, name in analysis.outputs.items():
        if not (root / name).is_file():
            raise InputError(f"{analysis.file}: outputs.{key}: this run did not write {name}")
    outputs, options = analysis.outputs.items(), analysis.output_options
    return encode_values({key: _read(root / name, name, options[key]) for key, name in outputs})


def _read(path: Path, name: str, options: dict[str, Any]) -> Any:
    match path.suffix.lower():
        case ".json" | ".yml" | ".yaml":
            return load_document(path, name, limit=MAX_TEXT_BYTES).data
        case ".csv" | ".tsv":
            return read_table(path, name, **options)
        case ".txt":
            return read_text(path, name, **options).strip()
    data = read_bytes(path, name)
    try:
        return Figure(data) if path.suffix.lower() == ".svg" else File(path.name, data)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
