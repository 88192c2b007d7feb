"""Decides when two numbers, or two texts that contain numbers, count as equal."""

import cmath
import re
from typing import NamedTuple

from ashcore.engine.settings import Settings
from ashcore.results.rich import without_addresses

_ROUNDING = 1e-13
_FLOAT = re.compile(r"(?<![\w.])(-?(?:\d+\.\d*(?:e[-+]?\d+)?|\d+e[-+]?\d+))(?!\d|\.\d)")


class Tolerance(NamedTuple):
    relative: float
    absolute: float
    is_edited: bool = False  # The code or the data differs between the two runs.
    is_other_version: bool = False  # Another ashcore may word and draw the same results otherwise.

    def allows(self, old: complex, new: complex) -> bool:
        relative, absolute = self.relative, self.absolute
        if self.is_edited:  # An edit may cause a small change, so allow only for rounding.
            relative = _ROUNDING if relative == Settings.tolerance else relative
            absolute = 0 if old and new else absolute
        return cmath.isclose(old, new, rel_tol=relative, abs_tol=absolute)

    def allows_printed(self, old: str, new: str) -> bool:
        """Return whether texts differ only by float noise. `3.1` and `3.10` count as different."""
        old, new = without_addresses(old), without_addresses(new)
        if old == new:
            return True
        was, now = _FLOAT.split(old), _FLOAT.split(new)
        if [each.split() for each in was[::2]] != [each.split() for each in now[::2]]:
            return False  # The text between the numbers differs by more than white space.
        unequal = [(a, b) for a, b in zip(was[1::2], now[1::2], strict=True) if a != b]
        is_noise = bool(unequal) and all(float(a) != float(b) or a[0] != b[0] for a, b in unequal)
        return is_noise and all(self.allows(float(a), float(b)) for a, b in unequal)
