"""Lists the Python expressions in a page's tags, and takes them out for Jinja."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Literal

from ashcore.engine.worker.cells.expressions import Expression, parsed
from ashcore.pages.evaluate.python.splitting import (
    Span,
    Splitter,
    in_jinja,
    in_python,
    needs_python,
)
from ashcore.pages.model.tags import CELL, Tag, with_openers
from ashcore.pages.parse.scanner import Scan

_OF_JINJA = ("namespace(", "cycler(", "joiner(", "caller(", "live(", f"{CELL}(")
_BEFORE_EXPRESSION = re.compile(
    r"(?s)\{\{-?|\{%[-+]?\s*(?:(?:if|elif|claim)\b|for\s.*?\sin\b|set\s[^=]*=)"
)
_DOT = "\N{ONE DOT LEADER}"  # This stands for a dot in a stored name, since dots separate keys.
_USES: dict[str, Literal["value", "if", "claim"]] = {"if": "if", "elif": "if", "claim": "claim"}


class PythonInTags:
    """Finds the Python in `scan`, which is a page's `body` or a `field` of its front matter.

    `advice` has, by line, a sentence to add to an error in a tag that Python could not take whole.
    """

    def __init__(self, scan: Scan, body: Scan, field: str = "") -> None:
        self.expressions: list[Expression] = []
        self.advice: dict[int, str] = {}
        self.syntax_errors: dict[Tag, str] = {}
        self._scan, self._field = scan, field
        self._parts: dict[Tag, list[tuple[Span, Expression]]] = {}
        self._bracketed: dict[Tag, list[Span]] = {}
        self._counts: Counter[str] = Counter()
        self._words = set(re.findall(r"\w+", " ".join(cell.code for cell in body.cells)))
        options = body.source.options
        own = {str(options.get("name"))} & self._words if isinstance(options, dict) else set()
        for tag, bound in _with_names_bound(scan.live) if body.cells else ():
            if start := _BEFORE_EXPRESSION.match(tag.as_jinja):
                self._add(tag, start.end(), {*body.names, *_OF_JINJA} - own | bound)

    def _add(self, tag: Tag, offset: int, of_page: set[str]) -> None:
        text, line = re.sub(r"[-+]?%\}$|-?\}\}$", "", tag.as_jinja[offset:]), self._line_of(tag)
        split = Splitter(text, of_page, self._words)
        parts = self._parts[tag] = []
        self._bracketed[tag] = [(offset + start, offset + end) for start, end in split.bracketed]
        for start, end in split.parts:
            code = text[start:end]
            use = _USES.get(tag.keyword, "value") if code == text.strip() else "value"
            place = self._scan.cells_above(line)
            expression = Expression(self._name(code), code, place, use, needs_python(code))
            parts.append(((offset + start, offset + end), expression))
        if split.page_names and (needs_python(text) if in_python(text) else not in_jinja(text)):
            self.advice[line] = (
                f"Python cannot use '{split.page_names[0]}', which is no variable of the cells; "
                "use filters, or compute this in a cell or in the loop's header"
            )
        is_for_python = split.is_all_python and tag.keyword != "for" and text.strip()
        if is_for_python and not (in_python(text) or in_jinja(text)):
            self.syntax_errors[tag] = _syntax_error(text)
            parts.clear()
        self.expressions += [expression for _, expression in parts]

    def _line_of(self, tag: Tag) -> int:
        return self._scan.line_of(tag.start)

    def _name(self, code: str) -> str:
        name = " ".join(code.split()).replace(".", _DOT) + (self._field and f" ({self._field})")
        self._counts[name] += 1
        return name if self._counts[name] == 1 else f"{name} #{self._counts[name]}"

    def rewritten(self, name_for: Callable[[Expression], str | None]) -> dict[Tag, str]:
        """Return each tag's text with a name in place of each expression that is given one."""
        texts = {}
        for tag, parts in self._parts.items():
            text = tag.as_jinja
            edits = [
                (at, at, sign)
                for s in self._bracketed[tag]
                for at, sign in zip(s, "()", strict=True)
            ]
            for (start, end), expression in parts:
                if name := name_for(expression):
                    edits.append((start, end, f" {name} " + "\n" * text.count("\n", start, end)))
            for start, end, new in sorted(edits, reverse=True):
                text = text[:start] + new + text[end:]
            texts[tag] = text
        return texts


def _syntax_error(code: str) -> str:
    try:
        parsed(code)
    except SyntaxError as error:
        return f"{code.strip()}: SyntaxError: {error.msg}"
    return ""


def _with_names_bound(tags: list[Tag]) -> Iterator[tuple[Tag, set[str]]]:
    """Yield each tag with the names that `for`, `set` and the like have bound at its place."""
    lasting: set[str] = set()
    in_blocks: dict[Tag, set[str]] = {}
    for tag, opener in with_openers(tags):
        if tag.keyword.startswith("end"):
            in_blocks.pop(opener, None)
        # The condition in `for a in b if a.c` is the page's too.
        has_condition = tag.keyword == "for" and not in_python(tag.inside.partition(" in ")[2])
        own = tag.binds() if has_condition and " if " in tag.inside else set()
        yield tag, lasting.union(own, *in_blocks.values())
        if tag.keyword == "set":
            lasting |= tag.binds()
        elif tag.opens_block:
            in_blocks[tag] = tag.binds() | ({"loop"} if tag.keyword == "for" else set())
            lasting |= set(re.findall(r"macro\s+(\w+)", tag.text))
