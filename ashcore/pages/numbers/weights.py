"""Weighs how likely each computed value is to be where a typed number came from.

A weight is about the logarithm, to base 10, of the odds against a match by chance. So each digit
that agrees adds one, and being one of a hundred numbers in a table takes two away.
"""

import math
import re
import unicodedata
from collections.abc import Collection
from decimal import Decimal

from ashcore.pages.numbers.match import Match
from ashcore.pages.numbers.values import Value, words_in
from ashcore.pages.parse.typed_numbers import TypedNumber

_OF_A_BOUND = re.compile(r"(?i)lo|hi|left|right|up|min|max|ci|bound|quant|percentile|[-+]|^$|^.$")
_PROPER_NAME = re.compile(r"[a-z,] +[A-Z][a-z]{2}")
# Books use these levels of confidence and significance everywhere, whatever a variable holds.
_LEVELS = {Decimal(each) for each in ("0.01", "0.05", "0.1", "0.9", "0.95", "0.99")}
_OF_A_LEVEL = re.compile(r"(?i)confid|credib|signific|interval|\blevel|\bCI|置信|显著")
_OF_ORDER = re.compile(
    r"(?i)\b(?:m(?:in|ax)(?:im\w+)?|median|mode|middle|(?:low|high|small|larg|bigg)est|least|most)\b"
    r"|最[大小高低多少]|中位"
)
_OF_A_COUNT = re.compile(r"len\(|n$|n_|num_|\w*count")
_OF_A_PERCENTAGE = re.compile(r"(?i)pct|perc|share|\b100\b")
_FEW = 8


class Weigher:
    """Weighs the matches of one number.

    `uses` has the tasks and keys that the page reads, and `literals` the numbers in nearby code.
    """

    def __init__(
        self, typed: TypedNumber, uses: Collection[str], literals: Collection[float]
    ) -> None:
        self._typed, self._uses = typed, uses
        self._is_in_the_code = float(typed.value) in literals
        self._in_sentence = words_in(f"{typed.before} {typed.after}")
        self._beside = words_in(f"{typed.before[-45:]} {typed.after[:25]}")
        self._is_english = any(each.isascii() for each in self._in_sentence)
        sentence = "".join(typed.sentence)
        self._has_order_word = bool(_OF_ORDER.search(sentence))
        self._is_conventional = is_usual_level(typed)
        # "A guess is also right 56% of the time" says that a second quantity has this value.
        is_a_second = bool(re.search(r"\balso\b[^,;:]{0,30}\Z", typed.before))
        is_another = typed.digits < 4 and (typed.is_added_to_a_symbol or is_a_second)
        is_a_part = typed.is_at_a_decimal_comma or typed.rounds_a_quoted_number
        self._may_be_no_result = is_another or is_a_part
        self._has_proper_name = bool(_PROPER_NAME.search(sentence))

    def weight(self, match: Match) -> float:
        value = match.value
        chance = math.log10(value.among) * (0.8 if value.printed else 1)
        digits = min(match.digits_shared(self._typed), 7) - chance
        weight = digits + self._nearness(value) + self._words(match) + self._rounding(match)
        return weight - 2.5 * self._is_out_of_place(value)

    def is_doubtful(self, match: Match) -> bool:
        """Return whether a value is never sure to be the source, however well it fits."""
        value = match.value
        is_a_convention = self._is_conventional and not self.is_named(value)
        # Sizes are often round, so "2,500 square feet" may well equal the length of some grid.
        is_round_size = value.is_count and self._typed.text.endswith("00")
        is_by_chance = is_round_size and not value.words & self._in_sentence
        is_by_chance |= self._typed.is_money and bool(_OF_A_COUNT.match(value.expression))
        is_by_chance |= match.digits_shared(self._typed) < 3 and self._is_something_else(match)
        is_by_chance |= match.digits_shared(self._typed) < 4 and self._is_meant_further_down(value)
        is_by_chance |= self._is_no_percentage(match) or self._may_be_no_result
        # Several cells give the name this value, as solutions do, and any of them may be meant.
        is_by_chance |= value.set_again <= self._typed.cells_above + 1
        is_no_result = value.is_left_over or value.is_an_argument
        return is_a_convention or is_by_chance or is_no_result or self._is_by_place(value)

    def _is_something_else(self, match: Match) -> bool:
        """Return whether a short number's name, place or padding says it is another quantity."""
        typed, value = self._typed, match.value
        if self.is_named(value):
            return is_another_letter(typed, value)
        pages = 0.5 if self._is_unspoken(value) else 1
        is_far = bool(value.cell) and typed.is_far_from(value.cell, pages)
        has_other_name = typed.name and not value.words & words_in(typed.name)
        has_other_name = has_other_name and typed.name not in re.split(r"[\W_]", value.expression)
        is_padded = typed.decimals > 2 and value.among > 1 and not value.printed
        return bool(
            is_far or (has_other_name and value.expression) or (is_padded and typed.digits > 2)
        )

    def _is_meant_further_down(self, value: Value) -> bool:
        """Return whether a number above the code may only share its digits with one below it."""
        is_around = self._typed.cells_above < value.cell <= self._typed.cells_above_last
        return is_around and self._is_unspoken(value)

    def _is_no_percentage(self, match: Match) -> bool:
        """Return whether "70.7%" equals a plain 70.7, of which nothing says that it is a share."""
        value = match.value
        is_a_share = _OF_A_PERCENTAGE.search(" ".join([value.expression, *value.words]))
        is_plain = self._typed.power_of_ten == -2 and not (match.power or is_a_share)
        return is_plain and self._is_unspoken(value)

    def _is_unspoken(self, value: Value) -> bool:
        """Return whether a value's name has words, and the sentence has none of them."""
        is_spoken_of = self.is_named(value) or value.words & self._in_sentence
        return self._is_english and bool(value.words) and not is_spoken_of

    def _is_by_place(self, value: Value) -> bool:
        """Return whether only its place in a list names a value, though that may not be meant.

        A list's minimum or median equals one of its items, whose place changes with the data.
        """
        is_placed = not value.expression or re.search(r"\[\d+\]$", value.expression)
        is_item = is_placed and value.among > 1 and not value.printed
        return bool(is_item) and (value.among > _FEW or self._has_order_word)

    def is_named(self, value: Value) -> bool:
        """Return whether the text gives the number this variable's name, as `n = 3` does."""
        typed = self._typed
        return value.expression in spellings(typed.name) and typed.cells_above < value.until

    def _nearness(self, value: Value) -> float:
        if not value.cell:
            weight = (1 if value.task in self._uses else -0.6) - 0.4 * math.log10(value.crowd)
            weight += 0.5 * (value.expression in self._uses)
            return weight - 0.8 * value.expression.startswith("pick(")
        # No cell is between the number and the cell just above it, or the one just below.
        above = self._typed.cells_above
        between = above - value.cell if value.cell <= above else value.cell - above - 1
        weight = (1.2 if value.cell <= above else 0.8) - 1.5 * math.log10(1 + between)
        is_replaced = value.variable and above >= value.until
        return weight + 0.3 * bool(value.printed) - 0.7 * bool(is_replaced)

    def _words(self, match: Match) -> float:
        typed, words = self._typed, match.value.words
        weight = 2.0 * (self.is_named(match.value) and not match.drops_sign)
        if shared := words & self._in_sentence:
            return weight + min(0.5 * len(shared) + 0.4 * len(words & self._beside), 1.5)
        if not words:
            return weight
        # A whole number near a proper name, and near no word of the value's, is an outside fact.
        weight -= 1.5 * (self._has_proper_name and not typed.decimals and typed.digits < 5)
        return weight - 1.2 * (self._is_english and typed.digits < 3 and match.is_input(typed))

    def _rounding(self, match: Match) -> float:
        """Few people round to a whole number, or drop a sign, without saying so."""
        typed, value, is_exact = self._typed, match.value, match.is_exact(self._typed)
        weight = -0.7 * match.drops_sign - (match.power != typed.power_of_ten and value.is_whole)
        if not (typed.decimals or is_exact):
            weight -= (0.2 if match.power or typed.is_rough else 1.2) + 1.2 * (typed.digits < 2)
        elif is_exact and typed.digits > 1 and typed.text.endswith("0") and not typed.is_rough:
            weight += 0.5  # Its last zero agrees too.
        # A number that the code states is an input, and any result near it is so by chance.
        is_stated = self._is_in_the_code and (value.printed or not is_exact)
        return weight - 1.2 * bool(is_stated)

    def _is_out_of_place(self, value: Value) -> bool:
        """Return whether a lone value would be taken for a bound or a member, or the reverse."""
        end, typed = self._typed.end_of_interval, self._typed
        if not end and value.variable and value.among == 1 and typed.is_in_a_set:
            return True
        if not (value.is_of_a_pair or value.expression.endswith("]")):
            is_alone = value.among == 1 or value.is_count
            return bool(end) and is_alone and not _OF_A_BOUND.search(value.expression)
        if not end:
            return value.is_of_a_pair and self._typed.precedes_an_interval
        is_first = value.expression.endswith("[0]") or (value.printed and value.key[-1] == -1)
        return value.is_of_a_pair and end == "high" and bool(is_first)


def is_another_letter(typed: TypedNumber, value: Value) -> bool:
    """Return whether `k = 1` is about some other k: it is far from the code, or counts steps."""
    is_far = bool(value.cell) and typed.is_far_from(value.cell)
    return len(value.expression) == 1 and (is_far or typed.text in ("0", "1"))


def is_usual_level(typed: TypedNumber) -> bool:
    is_usual = abs(typed.value.scaleb(typed.power_of_ten)) in _LEVELS
    return is_usual and bool(_OF_A_LEVEL.search("".join(typed.sentence)))


def spellings(name: str) -> tuple[str, ...]:
    """Return the names that a variable may have if a formula calls it `name`, such as `beta`."""
    try:
        return name, unicodedata.lookup(f"GREEK SMALL LETTER {name.replace('lambda', 'lamda')}")
    except KeyError:
        return (name,) * bool(name)
