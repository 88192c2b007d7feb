"""Makes the task that runs a page's cells, using the `ashcore:` options in the front matter."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ashcore.engine.cells.options import OPTIONS, Cell, check_options
from ashcore.engine.cells.results import TIMINGS
from ashcore.engine.tasks.book import check_name
from ashcore.engine.tasks.task import Task
from ashcore.errors import InputError, suggest
from ashcore.files.documents import Document, fold

_TASK_OPTIONS = ("timeout", "inputs", "needs", "volatile", "tier", "max_age", "publish")


def cell_defaults(options: object) -> dict[str, Any]:
    return check_options(options)[0] if isinstance(options, Mapping) else {}


def page_task(
    own_name: str,
    file: str,
    cells: Sequence[Cell],
    folder: str,
    options: object,
    wanted: Mapping[str, Iterable[int]],
) -> Task:
    """Return the task that runs a page's cells, called `own_name` unless `options` name it."""
    task = Task(
        own_name,
        file,
        "",
        cwd=folder or ".",
        cells=[cell.to_run for cell in cells],
        wanted={name: sorted(places) for name, places in wanted.items()},
    )
    try:
        task = replace(task, **_fields(options, file))
    except InputError as error:
        return replace(task, problem=str(error))
    return replace(task, volatile=[*task.volatile, TIMINGS])


def _fields(options: object, file: str) -> dict[str, Any]:
    place = f"{file}: ashcore"
    if not isinstance(options, Mapping | None):
        raise InputError(f"{place}: should be a mapping, as in 'ashcore: {{name: growth}}'")
    given = {fold(key): value for key, value in (options or {}).items()}
    for key in given.keys() - {"name", *_TASK_OPTIONS}:
        usable, errors, _ = check_options({key: given[key]})
        if not usable:
            hint = suggest(key, ("name", *_TASK_OPTIONS, *OPTIONS))
            raise InputError(f"{place}: {errors[0] if errors else f'unknown key {key!r}{hint}'}")
    fields = {key: given[key] for key in _TASK_OPTIONS if key in given}
    if fields:
        # Import this late, because it loads pydantic, which is slow.
        from ashcore.engine.tasks.schema import analysis_fields

        checked = analysis_fields(Document({"script": file, **fields}, place))
        fields = {key: checked[key] for key in fields}
    if "name" in given:
        fields["name"] = str(given["name"])
        try:
            check_name(fields["name"], file)
        except InputError:
            raise InputError(
                f"{place}: the name '{given['name']}' is reserved, or no identifier"
            ) from None
    return fields
