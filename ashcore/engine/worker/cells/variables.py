"""Records the values of a page's variables after each cell.

Small values are always stored, so that a new sentence can use one without running the page again. A
large value or a picture is stored only where a tag on the page uses it.
"""

import inspect
import io
import pickle
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from .expressions import Expression, names_read
from .page_view import is_beyond_page
from .stored import Stored, Wanted

_SMALL_BYTES = 16_000
_SHARED_BYTES = 2_000_000  # A page that other tasks can use stores variables up to this size.
_PLAIN_LIBRARIES = {
    *("builtins", "__main__", "ashcore", "collections", "datetime", "decimal", "fractions"),
    *("numpy", "pandas", "polars", "pyarrow", "dateutil", "pytz", "zoneinfo"),
}
_ON_REQUEST = {"on_request": True}


class _NotSmall(Exception):
    pass


class _SmallFile(io.BytesIO):
    limit = 0

    def write(self, data: Any) -> int:
        if self.tell() + memoryview(data).nbytes > self.limit:
            raise _NotSmall
        return super().write(data)


class _PlainPickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        library = type(value).__module__.partition(".")[0]
        draws_itself = library == "__main__" and any("_repr_" in n[:6] for n in dir(type(value)))
        is_code = isinstance(value, type) or library.startswith(
            "_cython"
        )  # pandas pickles with it.
        if not is_code and (library not in _PLAIN_LIBRARIES or draws_itself):
            raise _NotSmall
        return NotImplemented


def _fingerprint(value: Any, limit: int) -> bytes | None:
    """Return the pickled value, to detect in-place changes, or None if it is large or unusual."""
    try:
        size = len(value) if isinstance(value, range) else getattr(value, "size", 0)
        if isinstance(size, int) and size > limit:
            return None
        file = _SmallFile()
        file.limit = limit
        _PlainPickler(file, protocol=5).dump(value)
    except Exception:
        return None
    return file.getvalue()


class Wishes(NamedTuple):
    """Says what a page's tags ask of its run."""

    wanted: Wanted
    expressions: list[Expression]
    last_cell: int
    is_named: bool

    @classmethod
    def of(cls, job: dict[str, Any]) -> "Wishes":
        expressions = [Expression(*each) for each in job["expressions"]]
        return cls(job["wanted"], expressions, len(job["cells"]), job["is_named"])

    def places_of(self, name: str, value: Any) -> list[int]:
        """Return the number of cells above each tag that may need the variable's stored value."""
        plain = (e for e in self.expressions if not e.needs_python and name in names_read(e.code))
        places = (each.place for each in plain if not is_beyond_page(each.code, name, value))
        return [*self.wanted.get(name, ()), *places]


class VariableHistory:
    def __init__(self) -> None:
        self._versions: dict[str, list[dict[str, Any]]] = {}
        self._fingerprints: dict[str, bytes | None] = {}
        self.stored = Stored(self._versions, {})

    def note(self, namespace: Mapping[str, Any], cell: int, wishes: Wishes) -> None:
        limit = _SHARED_BYTES if wishes.is_named and cell == wishes.last_cell else _SMALL_BYTES
        for name in sorted(self._fingerprints.keys() - namespace.keys()):
            del self._fingerprints[name]
            problem = f"'{name}' was deleted by a cell above"
            self._add(name, cell, {"problem": problem, "is_deleted": True})
        for name, value in namespace.items():
            if inspect.ismodule(value) or inspect.isroutine(value) or inspect.isclass(value):
                continue
            was, self._fingerprints[name] = self._fingerprints.get(name), _fingerprint(value, limit)
            if self._fingerprints[name] is None and not self._is_wanted(name, value, cell, wishes):
                self._add(name, cell, _ON_REQUEST)
            elif was is None or was != self._fingerprints[name]:
                self._add(name, cell, _encoded(name, value))

    def note_changes_by_tag(
        self, names: Iterable[str], cell: int, variables: Mapping[str, Any]
    ) -> None:
        """Mark each stored value that an expression has just changed, as `xs.pop()` does."""
        for name in (each for each in names if each in variables):
            was = self._fingerprints.get(name)
            if was and was != _fingerprint(variables[name], len(was) + _SMALL_BYTES):
                self._versions[name][-1]["changed_by_tag_after"] = cell

    def _is_wanted(self, name: str, value: Any, cell: int, wishes: Wishes) -> bool:
        places = wishes.places_of(name, value)
        first = self._versions[name][0]["cell"] if name in self._versions else cell
        # If a tag comes before the cell that defines the variable, store every value: the tag is
        # valid only if the variable never changes.
        is_named_above = any(place < first for place in places)
        is_final_needed = cell == wishes.last_cell and any(place >= cell for place in places)
        return cell in places or is_named_above or is_final_needed

    def add_value(self, name: str, cell: int, state: dict[str, Any]) -> None:
        """Store an expression's value. An error counts only if it has no value after any cell."""
        if any("problem" in each for each in self._versions.get(name, ())):
            del self._versions[name]
        if "value" in state or name not in self._versions:
            self._add(name, cell, state)

    def _add(self, name: str, cell: int, state: dict[str, Any]) -> None:
        versions = self._versions.setdefault(name, [])
        if not versions or repr({**versions[-1], "cell": cell}) != repr({"cell": cell, **state}):
            versions.append({"cell": cell, **state})

    def final_and_history(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the final value of each variable, and the snapshots without those final values."""
        last = {name: versions[-1] for name, versions in self._versions.items()}
        return {n: v.pop("value") for n, v in last.items() if "value" in v}, self._versions


def _encoded(name: str, value: Any) -> dict[str, Any]:
    from ashcore.results.encode import encode_values

    try:
        return {"value": encode_values({name: value})[name]}
    except Exception as error:
        return {"problem": str(error)}
