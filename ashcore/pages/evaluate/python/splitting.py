"""Splits a tag's expression into the parts that are Python and the Jinja around them.

In `df.pay.mean() / national.mean | fixed(1)`, only `df.pay.mean()` is for Python: a filter and an
analysis are known to the page alone.
"""

import ast
import keyword
import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from jinja2 import TemplateSyntaxError, nodes

from ashcore.engine.syntax import parse_quietly
from ashcore.engine.worker.cells.expressions import names_read
from ashcore.engine.worker.cells.page_view import page_attributes
from ashcore.pages.evaluate.jinja.filters import FILTERS
from ashcore.pages.evaluate.jinja.language import environment
from ashcore.pages.model.placeholders import LIVE

Span = tuple[int, int]

_TOKEN = re.compile(
    r"""(?s)[A-Za-z]{0,2}(?P<quote>"{3}|'{3}|["'])(?:\\.|.)*?(?P=quote)"""
    r"|\.?\d[\d_]*(?:\.\d*)?(?:[eE][-+]?\d+)?\w*|\w+|[=!<>:]=|\S"
)
_OPENERS, _CLOSERS = ("(", "[", "{"), (")", "]", "}")
_INDEXERS = ("loc", "iloc", "at", "iat")
_FOR_MISSING_VALUES = re.compile(r"\s*(?:\|\s*d(?:efault)?|is\s+(?:not\s+)?(?:un)?defined)\b")


@lru_cache(maxsize=4096)
def in_jinja(code: str) -> nodes.Node | None:
    """Return the expression as Jinja reads it, or None if it is not valid Jinja."""
    try:
        return environment().parse(f"{LIVE}{{{{ {code} }}}}")
    except TemplateSyntaxError:
        return None


def in_python(code: str) -> ast.expr | None:
    module = parse_quietly(f"({code}\n)") if code.strip() else None
    return getattr(module.body[0], "value", None) if module else None


def needs_python(code: str) -> bool:
    """Return whether Jinja could not evaluate this Python, whatever the variables hold."""
    tree = in_jinja(code)
    if tree is None or tree.find(nodes.Filter) or tree.find(nodes.Test):
        return True
    called = (each.node for each in tree.find_all(nodes.Call))
    return not all(
        getattr(each, "name", "") in ("range", "dict")
        or getattr(each, "attr", "") in page_attributes()
        for each in called
    )


class Splitter:
    """Finds `parts` for Python in `text`, and the `bracketed` sum that a filter is meant to format.

    `of_page` has the names that only the page knows, with "(" after a function's. `words` has those
    in the page's cells, which tell Python's `a | b` from a misspelt filter.
    """

    def __init__(self, text: str, of_page: Collection[str], words: Collection[str]) -> None:
        self._text, self._of_page, self._words = text, of_page, words
        self._tokens = [*_TOKEN.finditer(text)]
        self._closer: dict[int, int] = {}
        opened = []
        for at in range(len(self._tokens)):
            if self._word(at) in _OPENERS:
                opened.append(at)
            elif self._word(at) in _CLOSERS and opened:
                self._closer[opened.pop()] = at
        everything = range(len(self._tokens))
        found = (self._word(at) for at in everything if self._is_name_of_page(at))
        self.page_names = [
            name for each in found for name in re.findall(r"\w+", each) if name in of_page
        ]
        self._is_jinja = [self._is_name_of_page(at) or self._is_jinja_sign(at) for at in everything]
        self.is_all_python = not any(self._is_jinja)
        self.bracketed: list[Span] = []
        self.parts = [*self._in_expression(0, len(self._tokens))]

    def _word(self, at: int) -> str:
        return self._tokens[at][0] if 0 <= at < len(self._tokens) else ""

    def _span(self, start: int, end: int) -> Span:
        return self._tokens[start].start(), self._tokens[end - 1].end()

    def _code(self, start: int, end: int) -> str:
        return self._text[slice(*self._span(start, end))] if start < end else ""

    def _is_name_of_page(self, at: int) -> bool:
        word, after = self._word(at), self._word(at + 1)
        if self._tokens[at]["quote"] and in_python(word):  # An f-string can read names too.
            return not names_read(word).isdisjoint(self._of_page)
        is_known = word in self._of_page or (after == "(" and f"{word}(" in self._of_page)
        return is_known and self._word(at - 1) not in (".", "|") and after != "="

    def _is_jinja_sign(self, at: int) -> bool:
        """Return whether this token starts a filter, a test or a joining of texts."""
        word, after = self._word(at), self._word(at + 1)
        if word == "|":
            is_unknown = after.isidentifier() and after not in self._words
            return after in environment().filters or is_unknown
        if word == "is":
            return self._word(at + 1 + (after == "not")) in environment().tests
        return word == "~" and (self._is_atom(at - 1) or self._word(at - 1) in _CLOSERS)

    def _is_atom(self, at: int) -> bool:
        word = self._word(at)
        is_keyword = keyword.iskeyword(word) and word.islower()
        return bool(re.match(r"""\.?\w|["']""", word)) and not is_keyword

    def _outside_brackets(self, start: int, end: int) -> Iterator[int]:
        while start < end:
            yield start
            start = self._closer.get(start, start) + 1

    def _in_expression(self, start: int, end: int) -> Iterator[Span]:
        if not any(self._is_jinja[start:end]) and (node := in_python(self._code(start, end))):
            is_bare = isinstance(node, ast.Name) or not names_read(self._code(start, end))
            if not is_bare or needs_python(self._code(start, end)):
                yield self._span(start, end)
            return
        top = [*self._outside_brackets(start, end)]
        pipe = next((at for at in top if self._is_jinja[at] and self._word(at) == "|"), start)
        if self._is_formatted_whole(start, pipe):
            self.bracketed.append(self._span(start, pipe))
            yield from self._in_expression(start, pipe)
            start = pipe
        yield from self._in_operands(start, end)

    def _is_formatted_whole(self, start: int, pipe: int) -> bool:
        """Return whether a filter is meant for a whole sum, and not only for its last term."""
        code = self._code(start, pipe)
        if not isinstance(node := in_python(code), ast.BinOp):
            return False
        is_python = not any(self._is_jinja[start:pipe]) and needs_python(code)
        # These two operators also work on the text that a filter gives.
        if isinstance(node.op, ast.Add | ast.Mod):
            terms = self._outside_brackets(start, pipe)
            return is_python and not any(self._tokens[at]["quote"] for at in terms)
        return is_python or self._word(pipe + 1) in FILTERS

    def _in_operands(self, at: int, end: int) -> Iterator[Span]:
        while at < end:
            if not (self._is_atom(at) or at in self._closer):
                at += 1
                continue
            start, at = at, self._end_of_operand(at, end)
            before = self._word(start - 1 - (self._word(start - 1) == "not"))
            is_filter = before == "is" or (before == "|" and self._is_jinja[start - 1])
            code, rest = self._code(start, at), self._text[self._tokens[at - 1].end() :]
            if _FOR_MISSING_VALUES.match(rest) and "(" not in code:
                continue
            if not (is_filter or any(self._is_jinja[start:at])) and in_python(code):
                yield from self._in_expression(start, at)
                continue
            if not is_filter:
                yield from self._before_lookup(start, at)
            for opener in filter(self._closer.__contains__, self._outside_brackets(start, at)):
                yield from self._in_arguments(opener + 1, self._closer[opener])

    def _before_lookup(self, start: int, end: int) -> Iterator[Span]:
        """Yield `fit.bse` of `fit.bse[term]`, where only the page knows `term`."""
        for at in self._outside_brackets(start, end):
            if any(self._is_jinja[at : self._closer.get(at, at) + 1]):
                is_lookup = self._word(at) == "[" and self._word(at - 1) not in _INDEXERS
                if is_lookup and at > start:
                    yield from self._in_expression(start, at)
                return

    def _end_of_operand(self, at: int, end: int) -> int:
        """Return the end of a name, constant or bracket, with the lookups and calls after it."""
        at = self._closer.get(at, at) + 1
        while at < end and (self._word(at)[0] == "." or self._word(at) in ("(", "[")):
            at = self._closer.get(at, at + (self._word(at) == ".")) + 1
        return min(at, end)

    def _in_arguments(self, start: int, end: int) -> Iterator[Span]:
        cuts = [at for at in self._outside_brackets(start, end) if self._word(at) in ",=:"]
        for before, after in zip([start - 1, *cuts], [*cuts, end], strict=True):
            yield from self._in_expression(before + 1, after)
