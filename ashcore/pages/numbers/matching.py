"""Gives a verdict on a typed number, from the computed values that round to it."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from functools import partial
from typing import Literal, NamedTuple

from ashcore.pages.numbers.match import Match
from ashcore.pages.numbers.values import Value, ValueIndex
from ashcore.pages.numbers.weights import Weigher
from ashcore.pages.parse.typed_numbers import TypedNumber

Status = Literal["drifted", "matches", "ambiguous", "unmatched"]

SURE, _WORTH_OFFERING, CLEAR_LEAD = 3.0, 0.8, 0.9
_NEGATION = re.compile(r"(?i)\b(?:not?|never|negative|without)\b|n['’]t\b|[不没未]")
_MOST_CANDIDATES = 5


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
    weigher = Weigher(typed, uses, literals)
    found = (match for index in indexes for match in _equal(typed, index))
    weighed = [
        m._replace(weight=weigher.weight(m), is_doubtful=weigher.is_doubtful(m)) for m in found
    ]
    if typed.digits < 3 and _NEGATION.search(f"{typed.before} {typed.after}"):
        weighed = [
            m._replace(weight=m.weight - 1.5 * _has_complement(m.value, indexes)) for m in weighed
        ]
    offered = (m for m in weighed if m.weight >= _WORTH_OFFERING or m.is_input(typed))
    matches = _distinct(typed, [*offered])
    if not matches:
        return Verdict(typed, "unmatched", [])
    if _has_nearer_rival(typed, matches[0], weighed, indexes):
        matches[0] = matches[0]._replace(is_doubtful=True)
    best, *others = matches
    has_rival = any(each.weight > best.weight - CLEAR_LEAD for each in others)
    is_small = typed.digits < 2 and not weigher.is_named(best.value)
    has_rival |= not best.is_exact(typed) and any(each.is_input(typed) for each in weighed)
    # "14–15" may stand around one value, which neither end then shows.
    is_around = typed.is_in_a_range and not (typed.decimals or best.is_exact(typed))
    is_doubtful = is_around or has_rival or is_small or typed.is_supposed or best.is_doubtful
    is_sure = best.weight >= SURE and not is_doubtful
    return Verdict(typed, "matches" if is_sure else "ambiguous", matches)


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


def is_beside(typed: TypedNumber, value: Value) -> bool:
    """Return whether a value comes from the cell just above a number, or the one just below."""
    return bool(value.cell) and value.cell - typed.cells_above in (0, 1)


def _has_nearer_rival(
    typed: TypedNumber, best: Match, equal: Sequence[Match], indexes: Sequence[ValueIndex]
) -> bool:
    """Return whether a cell beside the number may be meant, while the best match is further off.

    That cell has another variable of this value, or a value of the same name whose last digit is
    one off, as when the author cut 125.966 short to 125.96.
    """
    is_near = partial(is_beside, typed)
    same = [each.value for each in equal if _is_same(each.value, best.value)]
    if not best.value.cell or any(map(is_near, same)):
        return False
    plain = (m for m in equal if m.value.variable and m.value.among == 1 and m.is_exact(typed))
    if any(is_near(each.value) for each in plain):
        return True
    size, unit = abs(best.value.number), 10.0 ** (best.power - typed.decimals)
    near = (
        each for index in indexes for each in index.between(size - 1.5 * unit, size + 1.5 * unit)
    )
    words = best.value.words.union(*(each.words for each in same))
    namesakes = (each for each in near if is_near(each) and each.words & words)
    return typed.decimals > 0 and any(best.text(typed, e.number) != typed.text for e in namesakes)


def _has_complement(value: Value, indexes: Sequence[ValueIndex]) -> bool:
    """Return whether its cell also has 1 minus this chance, from which a "not" would give it."""
    rest = 1 - value.number
    near = (each for index in indexes for each in index.between(rest - 1e-9, rest + 1e-9))
    return 0 < rest < 1 and any((e.task, e.cell) == (value.task, value.cell) for e in near)


def _distinct(typed: TypedNumber, matches: list[Match]) -> list[Match]:
    """Return the likeliest matches, with one for each quantity, however often it was shown."""
    kept: list[Match] = []
    for match in sorted(matches, key=lambda each: (-each.weight, each.value.expression))[:40]:
        at = next((at for at, each in enumerate(kept) if _is_same(each.value, match.value)), None)
        if at is None:
            kept.append(match)
        elif _rank(typed, match) > _rank(typed, kept[at]) and _may_stand_for(match, kept[at]):
            kept[at] = match._replace(weight=kept[at].weight)
    return kept[:_MOST_CANDIDATES]


def _may_stand_for(other: Match, best: Match) -> bool:
    """Return whether a tag may show `other` for `best`. Another cell's equal result may diverge."""
    value, shown = other.value, best.value
    is_tied = value.cell in (0, shown.cell) or value.expression == shown.expression
    is_tied = is_tied or _is_made_from(shown, value)
    return value.among <= 10 and bool(is_tied or (value.variable and value.words & shown.words))


def _rank(typed: TypedNumber, match: Match) -> tuple[bool, ...]:
    return (
        not match.is_doubtful,
        bool(match.tag(typed)),
        match.value.among == 1 and not match.value.printed,
    )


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
    # "R-squared 0.998" and "age 0.998" in one summary are two quantities.
    has_other_label = shown.words and rest.words and not shown.words & rest.words and digits < 5
    is_alike = (rest.cell == shown.cell or digits > 2) and not has_other_label
    return is_rounding and (is_alike or _is_made_from(shown, rest))


def _is_made_from(shown: Value, value: Value) -> bool:
    """Return whether the expression of `shown` names the variable that holds `value`."""
    return bool(value.variable and re.search(rf"\b{value.variable}\b", shown.expression))
