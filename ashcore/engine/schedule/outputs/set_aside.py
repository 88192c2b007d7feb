"""Moves a script's old `outputs` files aside during a run, and puts them back if it fails.

They wait outside the cache, which may be deleted at any time: after a killed run, theirs may be the
only copy. Each has a name that no script looks for, and a note that says where it belongs.
"""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ashcore.engine.cache.leftovers import kept_files_of
from ashcore.engine.cache.places import Places, is_in_book
from ashcore.engine.digests import digest_data
from ashcore.engine.schedule.locks import lock_for
from ashcore.engine.tasks.task import Task
from ashcore.engine.worker.disk import SET_ASIDE_FOLDER
from ashcore.engine.worker.journal import Event
from ashcore.errors import InputError

_NOTE = ".from"


@contextmanager
def old_outputs_set_aside(analysis: Task, root: Path) -> Iterator[Callable[[list[Event]], None]]:
    """Move a script's old output files away while the script runs, and restore them afterwards.

    After a successful run, call the yielded function with the run's events to keep the new files
    instead. That function raises InputError if keeping the new files would lose data.
    """
    backups = {path: _aside(path, root) for path in sorted(_outputs([analysis], root))}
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
                _set_aside(path, aside, root)
        yield discard_old_outputs


def _loses_lines(path: Path, aside: Path, events: list[Event]) -> bool:
    """Return whether the script tried to extend its old output, and old lines are now missing."""
    seen = {event[0] for event in events if event[1:2] == [os.path.abspath(path)]}
    if not (aside.exists() and ("looked_for" in seen or ("wrote" in seen and "made" not in seen))):
        return False
    return not set(aside.read_bytes().splitlines()) <= set(path.read_bytes().splitlines())


def put_back_abandoned(tasks: Iterable[Task], root: Path) -> Iterator[str]:
    """Restore the files that a killed run left aside. Yield a notice if a place is taken."""
    outputs = _outputs(tasks, root)
    for note in sorted((root / SET_ASIDE_FOLDER).glob(f"*{_NOTE}")):
        # If the lock is taken, the script is still running in another build.
        with suppress(OSError):
            name, aside = note.read_text("utf-8"), note.with_suffix("")
            with lock_for(path := root / name).acquire(timeout=0):
                if (
                    path in outputs
                    or not aside.exists()
                    or (is_in_book(name) and not path.exists())
                ):
                    _put_back(aside, path)
                else:
                    kept = f"{SET_ASIDE_FOLDER}/{aside.name}"
                    yield f"a killed run left an earlier {name} as {kept}; move or delete that"


def _outputs(tasks: Iterable[Task], root: Path) -> set[Path]:
    return {root / name for task in tasks for name in task.outputs.values()}


def _aside(path: Path, root: Path) -> Path:
    if not os.access(root, os.W_OK):
        return Path(tempfile.gettempdir(), f"ashcore-{digest_data(str(path))[:24]}", "output")
    return root / SET_ASIDE_FOLDER / digest_data(path.relative_to(root).as_posix())[:24]


def _set_aside(path: Path, aside: Path, root: Path) -> None:
    folder = aside.parent
    with lock_for(folder):
        folder.mkdir(exist_ok=True)
        (folder / ".gitignore").write_bytes(b"*\n")
        aside.with_suffix(_NOTE).write_text(path.relative_to(root).as_posix(), "utf-8")
    shutil.move(path, aside)


def _put_back(aside: Path, path: Path) -> None:
    if aside.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(aside, path)
    if (note := aside.with_suffix(_NOTE)).exists():
        with lock_for(aside.parent):
            note.unlink()
            if os.listdir(aside.parent) == [".gitignore"]:
                shutil.rmtree(aside.parent, ignore_errors=True)
