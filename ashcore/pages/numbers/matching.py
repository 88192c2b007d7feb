"""Weighs how likely each computed value is to be where a typed number came from.

A weight is about the logarithm, to base 10, of the odds against a match by chance. So each digit
that agrees adds one, and being one of a hundred numbers in a table takes two away.
"""

import math
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from ashcore.pages.evaluate.jinja.filters import fixed, grouped, significant
from ashcore.pages.numbers.values import Value, ValueIndex, words_in
from ashcore.pages.parse.typed_numbers import TypedNumber

Status = Literal["drifted", "matches", "ambiguous", "unmatched"]

SURE, _WORTH_OFFERING, _CLEAR_LEAD = 3.0, 0.8, 0.9
_INTERVAL = re.compile(r"[\[(]\$?-?[\d.]+%?, ?-?[\d.]+%?\$?[\])]")
_OF_A_BOUND = re.compile(r"(?i)lo|hi|left|right|up|min|max|ci|bound|quant|percentile|[-+]|^$|^.$")
_NEGATION = re.compile(r"(?i)\b(?:not?|never|negative|without)\b|n['’]t\b|[不没未]")
_PROPER_NAME = re.compile(r"[a-z,] +[A-Z][a-z]{2}")
_MOST_CANDIDATES = 5


class Match(NamedTuple):
    """A value that is written as a typed number, once it is divided by 10 ** `power`."""

    value: Value
    power: int
    drops_sign: bool
    is_rounded_to_digits: bool  # This is True for "about 1,200" of 1,234.
    weight: float = 0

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
        elif self.power or typed.decimals or not value.is_whole:
            filters.append(f"fixed({typed.decimals})")
        if parts["group"]:
            is_comma = parts["group"] == "," or typed.is_in_maths
            filters.append("grouped" if is_comma else f"grouped('{parts['group']}')")
        made = " | ".join([made, *filters])
        made = f"live({made})" if typed.is_in_maths else made
        return f"{{{{ {made} }}}}" + ("" if is_percent else parts["percent"] or "")


class Verdict(NamedTuple):
    typed: TypedNumber
    status: Status
    matches: list[Match]  # The likeliest comes first.
    now: str = ""  # A number that has drifted should read like this.

    @property
    def tag(self) -> str:
        return self.matches[0].tag(self.typed) if self.status == "matches" else ""


def verdict_on(
    typed: TypedNumber,
    indexes: Sequence[ValueIndex],
    uses: Collection[str],
    literals: Collection[float],
) -> Verdict:
    """Compare a number with the values.

    `uses` has the tasks and keys that the page reads, and `literals` the numbers in nearby code.
    """
    words = _Context(
        words_in(f"{typed.before} {typed.after}"),
        words_in(f"{typed.before[-45:]} {typed.after[:25]}"),
        literals,
    )
    found = (match for index in indexes for match in _equal(typed, index))
    weighed = [m._replace(weight=_weight(typed, m, words, uses)) for m in found]
    if typed.digits < 3 and _NEGATION.search(f"{typed.before} {typed.after}"):
        weighed = [
            m._replace(weight=m.weight - 1.5 * _has_complement(m.value, indexes)) for m in weighed
        ]
    offered = (m for m in weighed if m.weight >= _WORTH_OFFERING or is_input(typed, m))
    matches = _distinct(typed, [*offered])
    if not matches:
        return Verdict(typed, "unmatched", [])
    best, *others = matches
    has_rival = any(each.weight > best.weight - _CLEAR_LEAD for each in others)
    is_small = typed.digits < 2 and not _is_named(typed, best.value)
    has_rival |= not _is_exact(typed, best) and any(is_input(typed, each) for each in weighed)
    is_sure = best.weight >= SURE and not (has_rival or is_small or typed.is_supposed)
    return Verdict(typed, "matches" if is_sure else "ambiguous", matches)


class _Context(NamedTuple):
    of_sentence: frozenset[str]
    beside: frozenset[str]
    literals: Collection[float]


def _equal(typed: TypedNumber, index: ValueIndex) -> Iterator[Match]:
    """Yield the values that round to the typed number."""
    unit = Decimal(1).scaleb(int(typed.value.as_tuple().exponent))
    round_unit = Decimal(1).scaleb(typed.value.adjusted() - typed.digits + 1)
    may_be_rounder = typed.is_rough and round_unit > unit
    half = (round_unit if may_be_rounder else unit) * Decimal("0.5001")
    for power in {0, typed.power_of_ten}:
        low, high = (float((abs(typed.value) + each).scaleb(power)) for each in (-half, half))
        for value in index.between(low, high):
            if value.number and not typed.value:
                continue
            drops_sign = value.number < 0 <= typed.value
            ways = (Match(value, power, drops_sign, each) for each in (False, may_be_rounder))
            yield from [way for way in ways if way.text(typed, value.number) == typed.text][:1]


def _weight(typed: TypedNumber, match: Match, words: _Context, uses: Collection[str]) -> float:
    value = match.value
    weight = min(typed.digits, 7) - math.log10(value.among) * (0.8 if value.printed else 1)
    if value.cell:  # Between is 0 for the cell just above the number, and for the one just below.
        above = typed.cells_above
        between = above - value.cell if value.cell <= above else value.cell - above - 1
        weight += (1.2 if value.cell <= above else 0.8) - 1.5 * math.log10(1 + between)
        weight += 0.3 * bool(value.printed) - 0.7 * bool(value.variable and above >= value.until)
    else:
        weight += (1 if value.task in uses else -0.6) - 0.4 * math.log10(value.crowd)
        weight += 0.5 * (value.expression in uses) - 0.8 * value.expression.startswith("pick(")
    weight += min(
        0.5 * len(value.words & words.of_sentence) + 0.4 * len(value.words & words.beside), 1.5
    )
    # A whole number near a proper name, and near no word of the value's, is an outside fact.
    is_unrelated = value.words and value.words.isdisjoint(words.of_sentence) and not typed.decimals
    weight -= 1.5 * bool(
        is_unrelated and typed.digits < 5 and _PROPER_NAME.search("".join(typed.sentence))
    )
    is_english = any(each.isascii() for each in words.of_sentence)
    is_unnamed = value.words and is_english and value.words.isdisjoint(words.of_sentence)
    weight -= 1.2 * bool(is_unnamed and typed.digits < 3 and is_input(typed, match))
    weight -= 2.5 * _is_out_of_place(typed, value)
    weight += 2.0 * (_is_named(typed, value) and not match.drops_sign)
    # Few people round to a whole number, or drop a sign, without saying so.
    is_exact = _is_exact(typed, match)
    if not (typed.decimals or is_exact):
        weight -= (0.2 if match.power or typed.is_rough else 1.2) + 1.2 * (typed.digits < 2)
    elif is_exact and typed.digits > 1 and typed.text.endswith("0") and not typed.is_rough:
        weight += 0.5  # Its last zero agrees too.
    # A number that the code states is an input, and any result near it is so by chance.
    is_stated = float(typed.value) in words.literals and (value.printed or not is_exact)
    is_level = value.printed and re.match(r"\W*(?:confid|credib|置信)", typed.after)
    weight -= 1.2 * bool(is_stated or is_level) + 0.7 * match.drops_sign
    return weight - 1.0 * (match.power != typed.power_of_ten and value.is_whole)


def _is_out_of_place(typed: TypedNumber, value: Value) -> bool:
    """Return whether an estimate would be taken for a bound of its interval, or the other way."""
    end = typed.end_of_interval
    if value.among != 2 and not value.expression.endswith("]"):
        return bool(end) and value.among == 1 and not _OF_A_BOUND.search(value.expression)
    if not end:
        return value.among == 2 and bool(_INTERVAL.search(typed.after))
    is_first = value.expression.endswith("[0]") or (value.printed and value.key[-1] == -1)
    return value.among == 2 and end == "high" and bool(is_first)


def _has_complement(value: Value, indexes: Sequence[ValueIndex]) -> bool:
    """Return whether its cell also has 1 minus this chance, from which a "not" would give it."""
    rest = 1 - value.number
    near = (each for index in indexes for each in index.between(rest - 1e-9, rest + 1e-9))
    return 0 < rest < 1 and any((e.task, e.cell) == (value.task, value.cell) for e in near)


def _is_exact(typed: TypedNumber, match: Match) -> bool:
    return math.isclose(abs(match.value.number), abs(float(typed.value.scaleb(match.power))))


def is_input(typed: TypedNumber, match: Match) -> bool:
    """Return whether a plain variable has exactly this value, and not by rounding."""
    value = match.value
    is_plain = value.variable and value.expression == value.variable and value.among == 1
    return bool(is_plain) and typed.digits > 1 and _is_exact(typed, match) and not match.drops_sign


def _is_named(typed: TypedNumber, value: Value) -> bool:
    return value.expression in spellings(typed.name) and typed.cells_above < value.until


def spellings(name: str) -> tuple[str, ...]:
    """Return the names that a variable may have if a formula calls it `name`, such as `beta`."""
    try:
        return name, unicodedata.lookup(f"GREEK SMALL LETTER {name.replace('lambda', 'lamda')}")
    except KeyError:
        return (name,) * bool(name)


def _distinct(typed: TypedNumber, matches: list[Match]) -> list[Match]:
    """Return the likeliest matches, with one for each quantity, however often it was shown."""
    kept: list[Match] = []
    for match in sorted(matches, key=lambda each: (-each.weight, each.value.expression))[:40]:
        at = next((at for at, each in enumerate(kept) if _is_same(each.value, match.value)), None)
        if at is None:
            kept.append(match)
        elif _rank(typed, match) > _rank(typed, kept[at]) and match.value.among <= 10:
            kept[at] = match._replace(weight=kept[at].weight)
    return kept[:_MOST_CANDIDATES]


def _rank(typed: TypedNumber, match: Match) -> tuple[bool, ...]:
    return bool(match.tag(typed)), match.value.among == 1 and not match.value.printed


def _is_same(one: Value, other: Value) -> bool:
    """Return whether two values are one quantity, such as a variable and what printed it."""
    if one.expression and one.expression == other.expression:
        return True
    digits = len(f"{abs(one.number):.12g}".replace(".", "").strip("0"))
    are_names = not (one.printed or other.printed) and one.among == other.among == 1
    if math.isclose(one.number, other.number, rel_tol=1e-9) and digits > 5 and not are_names:
        return True
    if not (one.printed or other.printed):
        return False
    shown, rest = (one, other) if one.printed else (other, one)
    unit = 10.0 ** int(Decimal(shown.printed.replace(",", "").rstrip("%")).as_tuple().exponent)
    is_rounding = abs(shown.number - rest.number) <= unit * (
        0.005 if "%" in shown.printed else 0.5001
    )
    is_its_name = rest.variable and re.search(rf"\b{rest.variable}\b", shown.expression)
    return is_rounding and bool(is_its_name or rest.cell == shown.cell or digits > 2)
