"""Numbers as short text."""

from collections.abc import Callable
from decimal import Decimal

from ashcore.charts.data import Number
from ashcore.charts.text import clean

MISSING = "–"
Formatter = Callable[[Number], str]


def formatter(spec: str) -> Formatter:
    """Writes a value by a Python format spec, or briefly if there is none."""

    def by_spec(value: Number) -> str:
        try:
            written = clean(format(value, spec)).replace("-", "−")
        except (TypeError, ValueError):
            raise ValueError(
                f"value_format={spec!r} cannot write {value}; give a spec such as '.1%' or ','"
            ) from None
        if spec.endswith("%") and 0 < value < 1:  # rounding must not say "never" or "always"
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
    """Whole numbers in full; others to three digits, or more where they would pass for whole."""
    if 1000 <= abs(value) < 1e15 or (value == round(value) and abs(value) < 1000):
        return exact(Decimal(round(value)))
    for digits in range(3, 9):
        rounded = Decimal(f"{value:.{digits}g}")
        if rounded != rounded.to_integral_value() or abs(value) >= 1000:
            break
    return exact(rounded)


def exact(value: Decimal) -> str:
    """Every digit of `value`, with an exponent if it is very large or very small."""
    value = value.normalize()
    if not value:
        return "0"
    if not -6 <= value.adjusted() < 15:
        return _scientific(value)
    return format(value, ",f" if abs(value) >= 10_000 else "f").replace("-", "−")


def tick_labels(ticks: list[Decimal], percent: bool) -> list[str]:
    """Ticks are never rounded: a label says exactly where its line is."""
    if percent:
        return [label + "%" for label in tick_labels([tick * 100 for tick in ticks], False)]
    labels = [_abbreviated(tick) for tick in ticks]
    if any("e" in label for label in labels):  # one notation to an axis
        return [exact(tick) if abs(tick) in (0, 1) else _scientific(tick) for tick in ticks]
    return labels


def _scientific(value: Decimal) -> str:
    return format(value.normalize(), "e").replace("+", "").replace("-", "−")


def _abbreviated(tick: Decimal) -> str:
    options = [exact(tick)]
    for power, suffix in ((6, "M"), (9, "B"), (12, "T")):
        if power <= tick.adjusted() < power + 3 and tick:
            options.append(exact(tick.scaleb(-power)) + suffix)
    return min(options, key=len)
