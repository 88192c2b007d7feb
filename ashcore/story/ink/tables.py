"""Evaluates an ink expression for a whole array of states, using a cached table of results.

A state stores each variable as a small integer code, and codes are given to values in the order
that the search meets them. So numbers, strings and lists are all handled alike.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ashcore.story.ink.language.operations import TooLarge
from ashcore.story.ink.lowering.terms import Known, Term, evaluate, known, reads
from ashcore.story.solver.state_sets import Array

_DENSE_BITS = 12


class OutOfCodes(Exception):
    """Raised with the name of a variable that has more values than its bits can hold."""


class Codes:
    """Numbers the values of one variable 0, 1, 2… Code 0 is the variable's initial value."""

    def __init__(self, name: str, first: Known, bits: int) -> None:
        self.name, self.bits = name, bits
        self.values = [first.value]
        self._codes = {first: 0}

    def code(self, value: Any) -> int:
        code = self._codes.setdefault(known(value), len(self.values))
        if code == len(self.values):
            if code >> self.bits:
                raise OutOfCodes(self.name)
            self.values.append(value)
        return code


class Lookup:
    """Caches `encode(value of term)` for each combination of the variables that `term` reads."""

    def __init__(self, term: Term, codes: dict[str, Codes], encode: Callable[[Any], int]) -> None:
        self._term, self._encode = term, encode
        self._inputs = [codes[name] for name in sorted(reads(term))]
        self._bits = sum(variable.bits for variable in self._inputs)
        self._results: dict[int, int] = {}
        self._dense = np.full(1 << self._bits, -1, np.int32) if self._bits <= _DENSE_BITS else None

    def __call__(self, column: Callable[[str], Any]) -> Any:
        """Return the term's result in each state. `column(name)` gives that variable's codes."""
        keys: Any = 0
        for index, variable in enumerate(self._inputs):
            codes = column(variable.name)
            if self._bits > 62 and not isinstance(codes, int):
                codes = codes.astype(object)
            keys = keys << variable.bits | codes if index else codes
        if isinstance(keys, int):
            return self._result(keys)
        if self._dense is None:
            distinct, positions = np.unique(keys, return_inverse=True)
            return np.array([self._result(key) for key in distinct.tolist()], np.int64)[positions]
        results: Array = self._dense[keys]
        if len(results) and results.min() < 0:
            for key in np.unique(keys[results < 0]).tolist():
                self._dense[key] = self._result(key)
            results = self._dense[keys]
        return results.astype(np.int64)

    def _result(self, key: int) -> int:
        if key not in self._results:
            values, rest = {}, key
            for variable in reversed(self._inputs):
                rest, code = divmod(rest, 1 << variable.bits)
                values[variable.name] = variable.values[code]
            try:
                self._results[key] = self._encode(evaluate(self._term, values))
            except TooLarge:
                raise TooLarge(*values) from None
        return self._results[key]
