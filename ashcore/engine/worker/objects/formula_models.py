"""Pickles statsmodels' formula models with the values that their formulas named.

On its own, statsmodels drops a model's design when it is pickled, and evaluates the formula again
among the variables of whoever loads it. A formula such as `y ~ I(year > start)` would then fail, or
silently take another page's `start`.
"""

import copyreg
from typing import IO, Any

import cloudpickle


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        # Patsy's classes refuse to be pickled, only because later versions might not load them.
        owner = getattr(type(value).__getstate__, "__module__", None)
        if owner in ("patsy.util", "patsy.origin", "statsmodels.base.data") and hasattr(
            value, "__dict__"
        ):
            make = vars(copyreg)["__newobj__"]
            return make, (type(value),), vars(value), None, None, _set_fields
        return super().reducer_override(value)


def _set_fields(target: object, fields: dict[str, Any]) -> None:
    vars(target).update(fields)


def dump(value: object, file: IO[bytes], protocol: int) -> None:
    _Pickler(file, protocol).dump(value)
