"""Formats numbers as short text for a chart's labels."""

from collections.abc import Callable
from decimal import Decimal

from ashcore.charts.data import Number
from ashcore.charts.text import clean

MISSING = "–"
Formatter = Callable[[Number], str]


def formatter(spec: str) -> Formatter:
    """Return a function that formats a number by the Python format `spec`, or briefly if empty."""

    def by_spec(value: Number) -> str:
        try:
            written = clean(format(value, spec)).replace("-", "−")
        except (TypeError, ValueError):
            problem = f"value_format={spec!r} cannot write {value}"
            raise ValueError(f"{problem}; give a spec such as '.1%' or ','") from None
        # A share just above 0 or just below 1 is written "<1%" or ">99%", not "0%" or "100%".
        if spec.endswith("%") and 0 < value < 1:
            least = 10.0 ** -(2 + sum(map(str.isdigit, written.partition(".")[2])))
            if written == clean(format(0, spec)):
                return "<" + clean(format(least, spec))
            if written == clean(format(1, spec)):
                return ">" + clean(format(1 - least, spec))
        return written

    if not spec:
        return brief
    by_spec(0)
    return by_spec


def brief(value: Number) -> str:
    """Format `value` to three digits, or more if needed: 0.12345 is "0.123", 2.001 is "2.001"."""
    if 1000 <= abs(value) < 1e15 or (value == round(value) and abs(value) < 1000):
        return exact(Decimal(round(value)))
    for digits in range(3, 9):
        rounded = Decimal(f"{value:.{digits}g}")
        if rounded != rounded.to_integral_value() or abs(value) >= 1000:
            break
    return exact(rounded)


def exact(value: Decimal, is_grouped: bool = False) -> str:
    """Format `value` without rounding, using an exponent if it is very large or very small."""
    value = value.normalize()
    if not value:
        return "0"
    if not -6 <= value.adjusted() < 15:
        return _scientific(value)
    return format(value, ",f" if abs(value) >= 10_000 or is_grouped else "f").replace("-", "−")


def labelled_ticks(ticks: list[Decimal], percent: bool) -> list[tuple[float, str]]:
    """Return each tick with an exact label, shortened where possible: 2000000 becomes "2M"."""
    shown, unit = ([tick * 100 for tick in ticks], "%") if percent else (ticks, "")
    # Where one label has a thousands separator, all do. An axis of years has none.
    is_grouped = any(abs(tick) >= 10_000 for tick in shown)
    labels = [_abbreviated(tick, is_grouped) for tick in shown]
    # If any label needs an exponent, all the labels of the axis use exponents.
    if any("e" in label for label in labels):
        labels = [exact(tick) if abs(tick) in (0, 1) else _scientific(tick) for tick in shown]
    return [(float(tick), label + unit) for tick, label in zip(ticks, labels, strict=True)]


def _scientific(value: Decimal) -> str:
    return format(value.normalize(), "e").replace("+", "").replace("-", "−")


def _abbreviated(tick: Decimal, is_grouped: bool) -> str:
    options = [exact(tick, is_grouped)]
    for power, suffix in ((6, "M"), (9, "B"), (12, "T")):
        if power <= tick.adjusted() < power + 3 and tick:
            options.append(exact(tick.scaleb(-power)) + suffix)
    return min(options, key=len)
