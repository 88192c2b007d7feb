"""Collects all the tasks of a book, from its analysis files and from its pages' cells."""

import keyword
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from ashcore.engine.cells.options import notebook_cells
from ashcore.engine.digests import digest_data, own_code_digest
from ashcore.engine.tasks.matrix import TaskIndex
from ashcore.engine.tasks.task import Task, analysis_files, open_analysis_file
from ashcore.engine.worker.disk import digest_of
from ashcore.errors import InputError
from ashcore.files.notebook import read_notebook

# An analysis cannot take these names, which page templates or the published manifest use. Never add
# to the list: an analysis with the name of any other page helper overrides that helper.
_RESERVED = {
    *("ref", "output", "source", "given", "manifest"),
    *("range", "dict", "namespace", "loop", "self", "caller", "varargs", "kwargs"),
    *("true", "false", "none", "and", "or", "not", "in", "is", "if", "else"),
}


class BookTasks:
    """Holds a book's tasks. `validated` caches analysis files, as reading them loads chardet."""

    def __init__(
        self,
        root: Path,
        validated: dict[str, Any],
        added: Iterable[Task] = (),
        hash_file: Callable[..., str] = digest_of,
    ) -> None:
        self._hash_file = hash_file
        self._root = root
        self._validated_before = validated
        self._added = list(added)
        self._notebooks: dict[str, str] = {}
        self.files = analysis_files(root)
        self.validated: dict[str, Any] = {}
        self.reload()

    def reload(self) -> None:
        """Read the analysis files again, as the author may have edited one during the build."""
        file_of: dict[str, str] = {}
        self.by_id: dict[str, Task] = {}
        for tasks in [*map(self._load, self.files), *([task] for task in self._added)]:
            name, file = tasks[0].name, tasks[0].file
            # Compare names without case, as results named `A` and `a` share a file on some systems.
            if (first := file_of.setdefault(name.casefold(), file)) != file:
                problem = f"{file}: {first} has the same name; rename one"
                tasks = [replace(tasks[0], params={}, problem=problem)]
            self.by_id |= {task.id: task for task in tasks}
        self.index = TaskIndex(self.by_id.values())
        self.digest = digest_data(list(self.by_id))

    def result_digest(self, id_: str, of_outcome: Callable[[str], str | None]) -> str | None:
        """Return the digest of task `id_`'s result, to check the tasks that used that result."""
        # The id "" marks a request for an unknown analysis, which depends on the list of tasks.
        return of_outcome(id_) if id_ in self.by_id else "" if id_ else self.digest

    def _load(self, file: str) -> list[Task]:
        """Return a task for each combination of the matrix. The last parameter changes fastest."""
        name, digest = os.path.splitext(os.path.basename(file))[0], self._digest(file)
        try:
            check_name(name, file)
            fields = dict(self._fields(file, digest))
            if fields.get("script", "").lower().endswith(".ipynb"):
                fields["cells"] = self._cells(fields["script"])
        except InputError as error:
            return [Task(name, file, digest, problem=str(error))]
        matrix = fields.pop("matrix")
        params = (dict(zip(matrix, each, strict=True)) for each in product(*matrix.values()))
        return [Task(name, file, digest, params=each, **fields) for each in params]

    def _cells(self, notebook: str) -> list[tuple[str, bool]]:
        self._notebooks[notebook] = self._digest(notebook)
        cells = read_notebook(self._root / notebook, notebook).cells
        return [cell.to_run for cell in notebook_cells(cells, notebook, {})] or [("", False)]

    def is_outdated(self) -> bool:
        """Return whether a file that defines tasks has been added, deleted or edited."""
        digests = {task.file: task.digest for task in self.by_id.values() if task.digest}
        has_changed = any(self._digest(f) != was for f, was in (digests | self._notebooks).items())
        return has_changed or analysis_files(self._root) != self.files

    def _digest(self, file: str) -> str:
        return self._hash_file(os.path.join(self._root, file), as_source=True)

    def _fields(self, file: str, digest: str) -> dict[str, Any]:
        key = digest_data([digest, own_code_digest("engine"), own_code_digest("files")])
        fields: dict[str, Any] | None = self.validated.get(key) or self._validated_before.get(key)
        if fields is None:
            from ashcore.engine.tasks.schema import analysis_fields

            fields = analysis_fields(open_analysis_file(self._root, file))
            # The file was edited while it was read, so do not cache.
            if self._digest(file) != digest:
                return fields
        self.validated[key] = fields
        return fields


def check_name(name: str, file: str) -> None:
    if name.isidentifier() and name.lower() not in _RESERVED:
        return
    better = re.sub(r"\W+", "_", name).strip("_")
    better = re.sub(r"^([\d_]+?)_?([^\d_].*)", r"\2_\1", better)
    if not better.isidentifier() or keyword.iskeyword(better) or better.lower() in _RESERVED:
        better = f"{better}_analysis" if better.isidentifier() else f"analysis_{better}"
    why = "is reserved" if name.isidentifier() else "is not a name that a page can write"
    raise InputError(f"{file}: '{name}' {why}; rename the file to {better}{Path(file).suffix}")
