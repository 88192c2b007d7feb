"""Lets Python use a loop's variables, by evaluating the whole loop in the worker.

`{% for t in teams %}{{ t }}: {{ f(t) }}{% endfor %}` becomes a loop over the Python expression
`[[t, f(t)] for t in teams]`, and the tags in it become plain names.
"""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from ashcore.engine.syntax import parse_quietly
from ashcore.engine.worker.cells.expressions import IN_LOOP, names_read
from ashcore.pages.evaluate.jinja.strict_filters import PYTHON_FUNCTIONS
from ashcore.pages.evaluate.python.splitting import in_python, needs_python

TURN = "_turn_"  # The names that stand for values of one turn start with this.
_DEEP_CALL = re.compile(r"\w\.\w+\.\w+\(")
_IMPORT = re.compile(r"(?m)(?:^|;)\s*\b(?:from [\w.]+ )?import (?:\([^)]*\)|[\w., ]+)")
_OF_FRAMES = re.compile(r"\.(?:i?loc|i?at)\[")


@dataclass
class PythonLoop:
    header: str  # This is the tag's text after `for`.
    targets: set[str]
    items: str  # This is the expression to loop over.
    values: dict[str, tuple[str, str]] = field(default_factory=dict)  # Each has its code and use.

    def add(self, code: str, use: str, depth: int) -> str:
        """Have `code` evaluated in each turn, and return the name under which the page gets it."""
        name = f"{TURN}{depth}_{len(self.values)}"
        self.values[name] = code, use
        return name

    def code(self) -> str:
        values = (
            f"{IN_LOOP}(lambda: ({code}), {use!r}, {code!r})" for code, use in self.values.values()
        )
        return f"[[{', '.join(values)}] for {self.header}]"


def loop_over(header: str) -> PythonLoop | None:
    """Return the loop if its header is valid Python."""
    if not isinstance(node := in_python(f"[0 for {header}]"), ast.ListComp):
        return None
    names = (each for each in ast.walk(node.generators[0].target) if isinstance(each, ast.Name))
    return PythonLoop(header, {each.id for each in names}, ast.unparse(node.generators[0].iter))


def imported_names(codes: Iterable[str]) -> set[str]:
    """Return the names that these cells import. No page can see those, or their functions."""
    statements = (m[0].strip("; \n\t") for code in codes for m in _IMPORT.finditer(code))
    trees = filter(None, map(parse_quietly, statements))
    aliases = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.alias))
    return {each.asname or each.name.partition(".")[0] for each in aliases}


def is_too_much_for_page(
    code: str, loop: PythonLoop, targets: set[str], imported: set[str]
) -> bool:
    """Return whether `code` uses a loop's variables in a way that only Python can."""
    names = names_read(code)
    # `np.sqrt(x)` and `fit.params.get(x)` look like methods that a stored value has.
    has_deep_call = not loop.items.isidentifier() and _DEEP_CALL.search(code) and names - targets
    if names & targets and (has_deep_call or ("(" in code and names & imported)):
        return True
    if names.isdisjoint(targets) or not needs_python(code):
        return bool(names & targets and _OF_FRAMES.search(code))
    without_calls = re.sub(rf"(?<![\w.])(?:{'|'.join(PYTHON_FUNCTIONS)})\(", "range(", code)
    return needs_python(without_calls) or bool(names - targets - PYTHON_FUNCTIONS.keys())
