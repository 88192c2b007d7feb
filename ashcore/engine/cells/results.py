"""A typed view of the result of running a page's cells.

The cache and the published site store that result as one mapping. The author's variables are its
ordinary keys, and two reserved keys hold the cells' outputs and the variables' history. Only this
module knows the reserved keys. The value of a Python expression in a sentence is stored like a
variable, under a name that is no identifier.

A function here that takes `steps` wants a dotted key without the task's name, split at its dots.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

from ashcore.engine.worker.cells.expressions import DOT
from ashcore.engine.worker.cells.stored import Stored

_OUTPUTS, _HISTORY = "_cells", "_versions"

# This pattern for `volatile` matches what `%time` and progress bars print in any cell.
TIMINGS = f"{_OUTPUTS}.*.*.timing"


class Snapshot(TypedDict):
    """The state of one variable after a cell changed it."""

    cell: int  # The first code cell is number 1.
    value: NotRequired[Any]  # It is absent from the last snapshot: see `CellResults.variables`.
    problem: NotRequired[str]  # This message says why a page cannot show the value.
    on_request: NotRequired[bool]  # True if the value is large and unused, so was not stored.
    is_deleted: NotRequired[bool]
    changed_by_tag_after: NotRequired[int]  # A tag below this cell changed the value in place.
    compared: NotRequired[dict[str, str]]  # A false claim keeps the values that it compared.


@dataclass(frozen=True)
class CellResults:
    """The final variables of a page, the outputs of each cell, and each variable's snapshots."""

    variables: dict[str, Any]
    outputs: list[list[Any]]
    history: dict[str, list[Snapshot]]

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "CellResults":
        """Split a page's stored result into its variables, cell outputs and variable history."""
        variables = dict(values)
        outputs, history = variables.pop(_OUTPUTS, []), variables.pop(_HISTORY, {})
        return cls(variables, outputs, history)

    def as_values(self) -> dict[str, Any]:
        """Merge the variables, outputs and history into the one mapping that is stored."""
        return {**self.variables, _OUTPUTS: self.outputs, _HISTORY: self.history}

    @property
    def stored(self) -> Stored:
        return Stored(self.history, self.variables)

    def authors_variables(self) -> dict[str, Any]:
        """Return the variables, without the values of the sentences' expressions."""
        return {name: value for name, value in self.variables.items() if name.isidentifier()}

    def for_display(self, named: Collection[str]) -> dict[str, Any]:
        """Return the variables, the earlier values of the `named` ones, and the cells' outputs."""
        shown = {self.name_of([name]): value for name, value in self.variables.items()}
        for name in (each for each in self.history if each in named):
            earlier = ((at, each) for at, each in enumerate(self.history[name]) if "value" in each)
            shown |= {self.name_of(snapshot_steps(name, at)): each["value"] for at, each in earlier}
        for cell, outputs in enumerate(self.outputs):
            for at, output in enumerate(outputs):
                # Text is stored with its kind, as in {"stdout": "42"}.
                [content] = output.values() if isinstance(output, dict) else [output]
                shown[self.name_of(output_steps(cell, at))] = content
        return shown

    def name_of(self, steps: Sequence[str]) -> str:
        """Return what a reader knows a key path as, such as "rank after cell 2"."""
        if is_output(steps) and steps[2:]:
            return f"cell {int(steps[1]) + 1}, output {int(steps[2]) + 1}"
        if (snapshot := snapshot_in(steps)) and snapshot[0] in self.history:
            cell = self.history[snapshot[0]][snapshot[1]]["cell"]
            steps = [f"{snapshot[0]} after cell {cell}", *steps[4:]]
        return ".".join(steps).replace(DOT, ".")


def has_history(values: Mapping[str, Any]) -> bool:
    """Return whether `values` are the complete result of a page's cells."""
    return _HISTORY in values


def output_steps(*indexes: int) -> tuple[str, ...]:
    """Return the key path of all outputs, or of `(cell)` or `(cell, output)`, counting from 0."""
    return (_OUTPUTS, *map(str, indexes))


def snapshot_steps(name: str, index: int) -> tuple[str, ...]:
    """Return the key path of the value that variable `name` has in its snapshot number `index`."""
    return (_HISTORY, name, str(index), "value")


def is_output(steps: Sequence[str]) -> bool:
    """Return whether the key path `steps` points at the cells' outputs, or inside an output."""
    return bool(steps) and steps[0] == _OUTPUTS


def is_history(steps: Sequence[str]) -> bool:
    """Return whether the key path `steps` points at the variables' history, or inside it."""
    return bool(steps) and steps[0] == _HISTORY


def is_cell_number(steps: Sequence[str], found: Any) -> bool:
    """Return whether `found`, at the key path `steps`, only says which cell set a variable."""
    is_bare_snapshot = len(steps) == 3 and isinstance(found, dict) and [*found] == ["cell"]
    return is_history(steps) and (list(steps[3:]) == ["cell"] or is_bare_snapshot)


def snapshot_in(steps: Sequence[str]) -> tuple[str, int] | None:
    """Return the variable's name and the snapshot's index, if the key path is inside a snapshot."""
    return (steps[1], int(steps[2])) if is_history(steps) and steps[2:] else None


def variable_steps(steps: Sequence[str]) -> list[str]:
    """Convert a key path inside a snapshot to the author's form, such as `["db", "year"]`."""
    return [*steps[1:2], *steps[4:]] if is_history(steps) else list(steps)
