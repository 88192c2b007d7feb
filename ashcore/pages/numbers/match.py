"""Writes a computed value in the way in which a number was typed, as text and as a tag."""

import math
import re
from decimal import Decimal
from typing import NamedTuple

from ashcore.pages.evaluate.jinja.filters import fixed, grouped, significant
from ashcore.pages.numbers.values import Value
from ashcore.pages.parse.typed_numbers import TypedNumber


class Match(NamedTuple):
    """A value that is written as a typed number, once it is divided by 10 ** `power`."""

    value: Value
    power: int
    drops_sign: bool
    is_rounded_to_digits: bool  # This is True for "about 1,200" of 1,234.
    weight: float = 0
    is_doubtful: bool = False  # Such a match is only ever offered.

    def text(self, typed: TypedNumber, number: float) -> str:
        """Return any number, written in the way in which this value was typed."""
        exact = Decimal(repr(-number if self.drops_sign else number)).scaleb(-self.power)
        parts = typed.parts
        if parts["power"]:
            mantissa, _, power = f"{exact:.{typed.decimals}e}".partition("e")
            is_same = Decimal(f"{mantissa}e{power}") == typed.value
            return typed.text if is_same else f"{mantissa}e{int(power)}{parts['percent'] or ''}"
        text = (
            significant(exact, typed.digits)
            if self.is_rounded_to_digits
            else fixed(exact, typed.decimals)
        )
        text = significant(exact, 2) if self._needs_decimals(typed, number) else text
        text = grouped(text, parts["group"]) if parts["group"] else text
        text = re.sub(r"\b0\.", ".", text) if parts["digits"].startswith(".") else text
        return text.replace("-", parts["sign"] or "-") + (parts["percent"] or "")

    def tag(self, typed: TypedNumber) -> str:
        """Return the tag that prints exactly the typed text, or "" if there is none."""
        value, parts = self.value, typed.parts
        is_current = typed.cells_above < value.until and (
            value.is_constant or value.cell <= typed.cells_above
        )
        is_odd = parts["power"] or parts["sign"] == "−" or parts["digits"].startswith(".")
        if not (value.expression and is_current) or is_odd:
            return ""
        made, filters = f"-({value.expression})" if self.drops_sign else value.expression, []
        made = re.sub(r"^-\((\w+)\)$", r"-\1", made)
        made = (
            made
            if re.fullmatch(r"(?:[\w.]+|(?=\())(?:\[[^\[\]]*\]|\([^()]*\)|\.\w+)*", made)
            else f"({made})"
        )
        is_percent = self.power == -2 and parts["percent"] and not self.is_rounded_to_digits
        is_percent = is_percent and not parts["group"] and abs(typed.value) not in (0, 100)
        if self.power and not is_percent:
            made = f"(100 * {made})" if self.power == -2 else f"({made} / 1e{self.power})"
        if is_percent:
            filters.append(f"percent({typed.decimals})")
        elif self.is_rounded_to_digits:
            filters.append(f"significant({typed.digits})")
        elif self._needs_decimals(typed, value.number):
            filters.append("significant(2)")
        elif self.power or typed.decimals or not value.is_whole:
            filters.append(f"fixed({typed.decimals})")
        made = " | ".join([made, *filters, *_grouping(typed)])
        made = f"live({made})" if typed.is_in_maths else made
        return f"{{{{ {made} }}}}" + ("" if is_percent else parts["percent"] or "")

    def _needs_decimals(self, typed: TypedNumber, number: float) -> bool:
        """Return whether a small whole number has drifted to a fraction, as 2 may to 0.5."""
        is_small = not (typed.decimals or self.power) and abs(number) < 10 and number % 1
        return bool(is_small) and abs(abs(number) - abs(float(typed.value))) > 0.5

    def is_exact(self, typed: TypedNumber) -> bool:
        return math.isclose(abs(self.value.number), abs(float(typed.value.scaleb(self.power))))

    def digits_shared(self, typed: TypedNumber) -> int:
        """Return how many digits agree. The zeros that pad 0.1 to 0.100000 say nothing."""
        if typed.decimals > 2 and self.is_exact(typed):
            return min(typed.digits, len(typed.value.normalize().as_tuple().digits) + 1)
        return typed.digits

    def is_input(self, typed: TypedNumber) -> bool:
        """Return whether a plain variable has exactly this value, and not by rounding."""
        value = self.value
        is_plain = value.variable and value.expression == value.variable and value.among == 1
        return bool(is_plain) and typed.digits > 1 and self.is_exact(typed) and not self.drops_sign


def tag_as_given(typed: TypedNumber) -> str:
    """Return the tag that declares a number to be a definition, and prints it as it was typed."""
    has_last_zero = typed.decimals and typed.parts["digits"].endswith("0")
    filters = [f"fixed({typed.decimals})"] * bool(has_last_zero) + _grouping(typed)
    made = " | ".join([f"given({typed.value})", *filters])
    return f"{{{{ {made} }}}}{typed.parts['percent'] or ''}"


def _grouping(typed: TypedNumber) -> list[str]:
    if not (separator := typed.parts["group"]):
        return []
    return ["grouped" if separator == "," or typed.is_in_maths else f"grouped('{separator}')"]
