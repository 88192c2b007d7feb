"""Filters that format numbers."""

import math
from collections.abc import Callable
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal, localcontext
from fractions import Fraction
from typing import Any

from ashcore.results.decode import as_text

_EXACT = Context(prec=MAX_PREC, rounding=ROUND_HALF_UP)
_FRACTION_DIGITS = 60


class _Formatted(str):
    """A formatted number. It refuses comparison, since as text "10" would sort before "7"."""

    def _refuse(self, _: object) -> Any:
        advice = "compare numbers, with round() if need be"
        raise TypeError(f"{self} is text, made by a filter; {advice}")

    __lt__ = __le__ = __gt__ = __ge__ = __mul__ = __rmul__ = _refuse
    __hash__ = str.__hash__

    def _refuse_arithmetic(self, other: object) -> Any:
        if isinstance(other, str):
            return NotImplemented
        raise TypeError("a filter takes only the last term; write (a + b) | fixed, with brackets")

    __radd__ = __rsub__ = __rtruediv__ = _refuse_arithmetic

    def __eq__(self, other: object) -> bool:
        return super().__eq__(other) if isinstance(other, str) else bool(self._refuse(other))

    def __ne__(self, other: object) -> bool:
        return not self == other


def _decimal(value: Any, name: str) -> Decimal:
    if isinstance(value, Fraction):
        return Context(prec=_FRACTION_DIGITS).divide(value.numerator, value.denominator)
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        raise TypeError(f"the filter '{name}' takes a number, not {value!r:.60}")
    # Round a float from its printed form, so that 2.675 is not treated as 2.67499999….
    return Decimal(repr(value)) if isinstance(value, float) else Decimal(value)


def _rounded(number: Decimal, digits: int) -> str:
    if not number.is_finite():
        return as_text(float(number))
    rounded = _EXACT.quantize(number, Decimal(1).scaleb(-digits))
    return f"{rounded if rounded else abs(rounded):f}"


def fixed(value: Any, digits: int = 0) -> str:
    return _rounded(_decimal(value, "fixed"), digits)


def significant(value: Any, digits: int = 3) -> str:
    number = _decimal(value, "significant")
    if type(digits) is not int or digits < 1:
        raise ValueError(f"the filter 'significant' takes 1 or more digits, not {digits!r}")
    if not (number.is_finite() and number):
        return _rounded(number, 0)
    # Round first, as that can add a digit in front: 9.99 becomes 10.
    rounded = Context(prec=digits, rounding=ROUND_HALF_UP).plus(number)
    return _rounded(rounded, digits - 1 - rounded.adjusted())


def grouped(value: Any, separator: str = ",") -> str:
    """Add thousands separators to a number, or to the text that another filter made of one."""
    if not isinstance(value, str):
        number = _decimal(value, "grouped")
        value = f"{number:f}" if number.is_finite() else as_text(value)
    start = next((at for at, char in enumerate(value) if char.isdigit()), None)
    if start is None:
        return str(value)
    rest = value[start:].lstrip("0123456789")
    whole = value[start : len(value) - len(rest)]
    return f"{value[:start]}{f'{Decimal(whole):,}'.replace(',', separator)}{rest}"


def percent(value: Any, digits: int | None = None) -> str:
    number = _EXACT.multiply(_decimal(value, "percent"), 100)
    places = 1 if digits is None else digits
    text = _rounded(number, places)
    if number.is_finite() and Decimal(text) != number:
        step = Decimal(1).scaleb(-places)
        if Decimal(text) == 0 and number > 0:
            return f"<{step:f}%"
        if Decimal(text) == 100 and number < 100:
            return f">{100 - step:f}%"
    return f"{text.removesuffix('.0') if digits is None else text}%"


def permille(value: Any, digits: int | None = None) -> str:
    number = _decimal(value, "permille")
    if digits is None and math.isfinite(number) and number != number.to_integral_value():
        raise ValueError(
            f"the filter 'permille' takes a number that is already per mille, and got {value}; "
            "for a ratio write (1000 * ratio) | permille(0)"
        )
    return f"{_rounded(number, digits or 0)}‰"


def format_cell(value: Any, spec: str) -> str:
    """Format a table cell with its column's format. A value that is not a number is unchanged."""
    if value is None or (isinstance(value, float) and value != value):
        return "–"
    is_number = isinstance(value, int | float | Fraction | Decimal) and not isinstance(value, bool)
    if not (spec and is_number):
        return as_text(value)
    if spec.endswith("%") and spec[:1] == "." and spec[1:-1].isdigit():
        return percent(value, int(spec[1:-1]))
    try:
        if spec.endswith("f") and (number := _decimal(value, "")).is_finite():
            with localcontext(_EXACT):  # Halves round up here, as they do in `fixed`.
                return format(number, spec)
        return format(float(value) if isinstance(value, Fraction) else value, spec)
    except (ValueError, OverflowError):
        return as_text(value)


def _for_pages(format_number: Callable[..., str]) -> Callable[..., str]:
    return lambda *arguments, **options: _Formatted(format_number(*arguments, **options))


FILTERS = {
    each.__name__: _for_pages(each) for each in (fixed, significant, grouped, percent, permille)
}
