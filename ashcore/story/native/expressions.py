"""Parses conditions such as `found_journal and trust >= 40`, without running them as Python."""

import re
from collections.abc import Container

from ashcore.files.yaml_data import MAX_DEPTH
from ashcore.story.native import conditions
from ashcore.story.native.conditions import ALWAYS, NEVER, AllOf, AnyOf, Comparison, Condition
from ashcore.story.operators import MIRRORED, OPERATORS

INTEGER = re.compile(r"[-+]?[0-9]{1,4000}(_[0-9]{3}){0,99}")

_WORD = re.compile(r"[^\s()<>=!&|]+")
_TOKEN = re.compile(rf"[()]|[<>=!&|]+|{_WORD.pattern}")
_CONSTANTS: dict[str, Condition] = {"true": ALWAYS, "false": NEVER}
_SPELLINGS = {"=": "==", "=>": ">=", "=<": "<=", "<>": "!=", "===": "==", "≥": ">=", "≤": "<="}
_SPELLINGS |= {"&&": "and", "&": "and", "||": "or", "|": "or", "!": "not"}


class ExpressionError(ValueError):
    pass


def parse_expression(text: str, declared: Container[str]) -> Condition:
    """Parse a condition. `not` binds tightest, then `and`, then `or`; a bare `x` means `x != 0`."""
    parser = _Parser(text, declared)
    condition = parser.alternatives(depth=0)
    if parser.peek():
        raise parser.expected("'and' or 'or'")
    return condition


class _Parser:
    def __init__(self, text: str, declared: Container[str]) -> None:
        self.tokens = list(_TOKEN.finditer(text))[::-1]
        self.declared = declared

    def peek(self) -> str:
        return self.tokens[-1].group() if self.tokens else ""

    def take(self) -> str:
        return self.tokens.pop().group()

    def accept(self, word: str) -> bool:
        found = self.peek().lower() == word
        if found:
            self.take()
        return found

    def expected(self, wanted: str) -> ExpressionError:
        if not self.tokens:
            return ExpressionError(f"expected {wanted} at the end of the condition")
        token, column = self.peek(), self.tokens[-1].start() + 1
        hint = f"; did you mean '{_SPELLINGS[token]}'?" if token in _SPELLINGS else ""
        return ExpressionError(f"expected {wanted} at character {column}, not '{token}'{hint}")

    def alternatives(self, depth: int) -> Condition:
        parts = [self.requirements(depth)]
        while self.accept("or"):
            parts.append(self.requirements(depth))
        return parts[0] if len(parts) == 1 else AnyOf(tuple(parts))

    def requirements(self, depth: int) -> Condition:
        parts = [self.term(depth)]
        while self.accept("and"):
            parts.append(self.term(depth))
        return parts[0] if len(parts) == 1 else AllOf(tuple(parts))

    def term(self, depth: int) -> Condition:
        if depth > MAX_DEPTH:
            raise ExpressionError(f"nested deeper than the limit of {MAX_DEPTH} levels")
        if self.accept("not"):
            return conditions.negation(self.term(depth + 1))
        if self.accept("("):
            inner = self.alternatives(depth + 1)
            if not self.accept(")"):
                raise self.expected("')'")
            return inner
        if self.peek() not in self.declared:
            if self.peek().lower() in _CONSTANTS:
                return _CONSTANTS[self.take().lower()]
            if INTEGER.fullmatch(self.peek()):
                return self.number_first()
        return self.comparison(self.name())

    def number_first(self) -> Condition:
        """Parse a comparison that starts with a number, such as `40 <= trust < 80`."""
        number = self.number()
        if self.peek() not in OPERATORS:
            raise self.expected("a comparison such as '<='")
        op, name = MIRRORED[self.take()], self.name()
        first = Comparison(name, op, number)
        return AllOf((first, self.comparison(name))) if self.peek() in OPERATORS else first

    def comparison(self, name: str) -> Comparison:
        if self.peek() not in OPERATORS:
            return Comparison(name, "!=", 0)
        op, right = self.take(), self.peek()
        if not INTEGER.fullmatch(right) and (right in self.declared or right.isidentifier()):
            return Comparison(name, op, 0, self.name())
        return Comparison(name, op, self.number())

    def name(self) -> str:
        token = self.peek()
        reserved = token.lower() in ("and", "or", "not") or INTEGER.fullmatch(token)
        if token not in self.declared and (reserved or not _WORD.fullmatch(token)):
            raise self.expected("a name")
        return self.take()

    def number(self) -> int:
        if not INTEGER.fullmatch(self.peek()):
            raise self.expected("a whole number")
        return int(self.take())
