"""Lists the Python expressions in a page's tags, and takes them out for Jinja."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from ashcore.engine.worker.cells.expressions import DOT, Expression, Use, names_read, parsed
from ashcore.pages.evaluate.python.loops import (
    PythonLoop,
    imported_names,
    is_too_much_for_page,
    loop_over,
)
from ashcore.pages.evaluate.python.splitting import (
    Span,
    Splitter,
    in_jinja,
    in_python,
    needs_python,
)
from ashcore.pages.model.tags import PRINTING, Tag, own_names, with_openers
from ashcore.pages.parse.scanner import Scan

_OF_JINJA = ("namespace(", "cycler(", "joiner(", "caller(", "live(")
_BEFORE_EXPRESSION = re.compile(
    r"(?s)\{\{-?|\{%[-+]?\s*(?:(?:if|elif|claim)\b|for\s.*?\sin\b|set\s[^=]*=)"
)
_END = re.compile(r"[-+]?%\}$|-?\}\}$")
_FOR_LOOPS = (
    "have Python run the loop, with a header such as `for x in list(xs)` that uses the cells' "
    "variables and no filter"
)
_USES: dict[str, Use] = {"if": "if", "elif": "if", "claim": "claim"}


class PythonInTags:
    """Finds the Python in `scan`, which is a page's `body` or a `field` of its front matter.

    `advice` has, by line, a sentence to add to an error in a tag that Python could not take whole.
    """

    def __init__(self, scan: Scan, body: Scan, field: str = "") -> None:
        self.expressions: list[Expression] = []
        self.advice: dict[int, str] = {}
        self.syntax_errors: dict[Tag, str] = {}
        self._scan, self._field, self._cells = scan, field, body.cells
        self._parts: dict[Tag, list[tuple[Span, Expression | str]]] = {}
        self._loops: dict[Tag, PythonLoop] = {}  # These are the open loops that Python evaluates.
        self._bracketed: dict[Tag, list[Span]] = {}
        self._counts: Counter[str] = Counter()
        self._words = set(re.findall(r"(?<![\w.])\w+", " ".join(cell.code for cell in body.cells)))
        options = body.source.options
        own = {str(options.get("name"))} & self._words if isinstance(options, dict) else set()
        own |= {PRINTING for cell in body.cells if re.search(rf"(?m)^{PRINTING} *=", cell.code)}
        self._of_page = {*body.names, *_OF_JINJA, *own_names(())} - own
        self._bound = dict(_with_names_bound(scan.live) if body.cells else ())
        self._ends = {opener: tag for tag, opener in with_openers(scan.live)}
        for tag in self._bound:
            if tag.keyword == "for" and (loop := self._as_python_loop(tag)):
                self._loops[tag] = loop
            elif _BEFORE_EXPRESSION.match(tag.as_jinja):
                self._add(tag)
            elif opener := next((each for each in self._loops if self._ends[each] == tag), None):
                self._end_loop(opener)

    def _targets(self) -> set[str]:
        return {name for loop in self._loops.values() for name in loop.targets}

    def _split(self, tag: Tag, of_python: set[str]) -> tuple[int, str, Splitter]:
        """Return where a tag's expression starts, its text, and its parts."""
        start = _BEFORE_EXPRESSION.match(tag.as_jinja)
        offset = start.end() if start else len(tag.as_jinja)
        text = _END.sub("", tag.as_jinja[offset:])
        # A name that `set` or a loop of the page's own has bound again is the page's.
        of_page = (self._of_page | self._bound[tag]) - (of_python - self._rebound(tag))
        return offset, text, Splitter(text, of_page, self._words)

    def _rebound(self, tag: Tag) -> set[str]:
        first = min((each.start for each in self._loops), default=tag.start)
        between = (t for t in self._bound if first < t.start < tag.start and t not in self._loops)
        around = (
            t for t in between if t.keyword == "set" or self._ends.get(t, t).start > tag.start
        )
        return {name for each in around for name in each.binds()} & self._targets()

    def _inside(self, opener: Tag) -> list[Tag]:
        return [tag for tag in self._bound if opener.start < tag.start < self._ends[opener].start]

    def _as_python_loop(self, tag: Tag) -> PythonLoop | None:
        """Return the loop if Python must evaluate it, and can."""
        loop, inside = loop_over(_END.sub("", tag.text).partition("for")[2]), self._inside(tag)
        if not loop or any(each in self._scan.cell_tags for each in inside):
            return None
        if not self._split(tag, self._targets() | loop.targets)[2].is_all_python:
            return None
        if needs_python(loop.items) or names_read(loop.items) & self._targets():
            return loop
        targets = loop.targets.union(*(each.binds() for each in inside if each.keyword == "for"))
        splits = (self._split(each, self._targets() | targets) for each in inside)
        parts = (text[start:end] for _, text, split in splits for start, end in split.parts)
        imported = imported_names(cell.code for cell in self._cells)
        return (
            loop if any(is_too_much_for_page(c, loop, targets, imported) for c in parts) else None
        )

    def _end_loop(self, tag: Tag) -> None:
        texts = self.rewritten(lambda _: "0")
        rest = (each._replace(text=texts.get(each, each.text)) for each in self._inside(tag))
        loop = self._loops.pop(tag)
        for name in sorted(loop.targets & {name for each in rest for name in each.names()}):
            loop.values[name] = name, "value"
        names = "".join(f"{name}, " for name in loop.values or ["_"])
        loop.values = loop.values or {"_": ("0", "value")}
        start, end = tag.text.index("for") + 3, len(_END.sub("", tag.text))
        value = self._part(tag, loop.code(), "value", f"for{loop.header}")
        self._parts[tag] = [((start, start), f"({names}) in"), ((start, end), value)]

    def _part(self, tag: Tag, code: str, use: Use, written: str) -> Expression | str:
        """Return the expression for the worker or, in a loop of Python's, the name of its value."""
        if not names_read(code).isdisjoint(self._targets()):
            return [*self._loops.values()][-1].add(code, use, len(self._loops))
        place = self._scan.cells_above(self._line_of(tag))
        is_python = needs_python(code) or tag.is_inline_code
        self.expressions.append(Expression(self._name(written), code, place, use, is_python))
        return self.expressions[-1]

    def _add(self, tag: Tag) -> None:
        offset, text, split = self._split(tag, self._targets())
        is_for_python = split.is_all_python and tag.keyword != "for" and text.strip()
        if is_for_python and not (in_python(text) or in_jinja(text)):
            self.syntax_errors[tag] = _syntax_error(text)
            return
        parts = self._parts[tag] = []
        self._bracketed[tag] = [(offset + start, offset + end) for start, end in split.bracketed]
        for start, end in split.parts:
            code = text[start:end]
            use = _USES.get(tag.keyword, "value") if code == text.strip() else "value"
            # A page that lays a frame out from its `rows` needs the `columns` that go with them.
            if needs_python(code) or ".columns" not in code or ".rows" not in self._scan.text:
                parts.append(((offset + start, offset + end), self._part(tag, code, use, code)))
        if split.page_names and (needs_python(text) if in_python(text) else not in_jinja(text)):
            name = split.page_names[0]
            is_of_loop = any(t.keyword == "for" and name in t.binds() for t in self._bound)
            self.advice[self._line_of(tag)] = (
                f"Python cannot use '{name}', which is no variable of the cells; "
                + (_FOR_LOOPS if is_of_loop else "use filters, or compute this in a cell")
            )

    def _line_of(self, tag: Tag) -> int:
        return self._scan.line_of(tag.start)

    def _name(self, code: str) -> str:
        name = " ".join(code.split()).replace(".", DOT) + (self._field and f" ({self._field})")
        self._counts[name] += 1
        return name if self._counts[name] == 1 else f"{name} #{self._counts[name]}"

    def rewritten(self, name_for: Callable[[Expression], str | None]) -> dict[Tag, str]:
        """Return each tag's text with a name in place of each expression that is given one."""
        texts = {}
        for tag, parts in self._parts.items():
            text = tag.as_jinja
            edits = [
                (at, at, sign)
                for s in self._bracketed.get(tag, ())
                for at, sign in zip(s, "()", strict=True)
            ]
            for (start, end), expression in parts:
                if name := expression if isinstance(expression, str) else name_for(expression):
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
