"""Finds tasks that share files: one task reads what another writes, or both write one file."""

import os
import posixpath
import re
from collections import Counter

from ashcore.engine.cache.fingerprints import Fingerprints
from ashcore.engine.cache.places import is_in_book
from ashcore.engine.cache.reasons import explain
from ashcore.engine.outcome import REPLACED, Input, Outcomes

# Any user of `joblib.Memory` may write these files, so they make no dependency between tasks.
_JOBLIBS_OWN = re.compile(r"/\.gitignore$|/joblib/.*/(?:func_code\.py|metadata\.json|output\.pkl)$")

# This maps a reading task's id to a writing task's id to the files that link the two.
FileDependencies = dict[str, dict[str, list[Input]]]


def file_dependencies(outcomes: Outcomes, with_made_folders: bool = True) -> FileDependencies:
    """Return, for each task, the files written by other tasks that it reads, lists or looks for.

    With `with_made_folders`, looking for a folder that another task writes into counts too. That
    can vary between builds, as when two tasks each make the same folder if it is missing.
    """
    written: dict[tuple[str, str], list[tuple[str, Input]]] = {}
    for writer, outcome in outcomes.items():
        for file in (each for each in outcome.wrote if not _JOBLIBS_OWN.search(each.name)):
            written.setdefault(("file", file.name), []).append((writer, file))
            present = writer, Input("exists", file.name, "file")
            written.setdefault(("exists", file.name), []).append(present)
            folder = file.name
            while folder != (folder := posixpath.dirname(folder)):
                is_made = with_made_folders and folder.strip("/.")
                for kind in ("exists", "folder") if is_made else ("folder",):
                    written.setdefault((kind, folder or "."), []).append(present)
                if os.path.isabs(folder) or folder.endswith(".."):
                    break  # Stop at the first folder outside the book, or all tasks would link.
    found: FileDependencies = {}
    names = {name for _, name in written}
    for reader, outcome in outcomes.items() if written else ():
        for each in [each for each in outcome.inputs if each.name in names]:
            kind = "file" if each.kind in ("source", "system", "log") else each.kind
            for writer, file in written.get((kind, each.name), ()):
                if writer != reader:
                    found.setdefault(reader, {}).setdefault(writer, []).append(file)
    return found


def overwritten(
    outcomes: Outcomes, look: Fingerprints, links: FileDependencies | None = None
) -> dict[str, str]:
    """Return the tasks whose output files have changed since they ran, each with a message.

    A task whose result is reused writes nothing, so its files may hold what a run with other inputs
    wrote. The task must run again, because another task or a page may read those files.
    A caller that has the outcomes' `file_dependencies` can pass them as `links`.
    """
    reasons = {}
    as_left = {(file.name, file.digest) for each in outcomes.values() for file in each.wrote}
    for id_, outcome in outcomes.items():
        replaced = (each for each in outcome.wrote if each.detail == (REPLACED,))
        changes = look.changed(each for each in replaced if is_in_book(each.name))
        if changes := [pair for pair in changes if pair[1].digest and pair[1][1:3] not in as_left]:
            reasons[id_] = f"its output {explain(changes)}"
    for writers in (file_dependencies(outcomes) if links is None else links).values():
        for writer, files in writers.items():
            if changes := look.changed(files):
                reasons[writer] = f"its output {explain(changes)}, and another analysis reads it"
    return reasons


def sharing_scratch_files(outcomes: Outcomes) -> dict[str, str]:
    """Return the tasks that read back a file which another task also wrote, each with a message."""
    writers = Counter(path for outcome in outcomes.values() for path in outcome.scratch)
    return {
        id_: f"another analysis also writes {os.path.basename(path)}"
        for id_, outcome in outcomes.items()
        for path, was_read in outcome.scratch.items()
        if was_read and writers[path] > 1
    }
