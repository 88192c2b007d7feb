"""Rules for markdown-it that both dialects use: formulas, links, and ashcore's own tags.

An inline rule makes no token. It notes an `Edit`, which the reader applies to the author's text.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline, image, link
from mdit_py_plugins.amsmath import amsmath_plugin

from ashcore.pages.formats.dialects import markup
from ashcore.pages.formats.dialects.markup import PageLine
from ashcore.pages.model.numbering import OF_EQUATION
from ashcore.pages.model.tags import STRING

# A rewrite takes the reader, the line and what was matched. It returns None to keep the text.
Rewrite = Callable[[Any, PageLine, re.Match[str]], str | None]

ENDS_A_PARAGRAPH = ["paragraph", "reference", "blockquote", "list", "footnote_def"]

_LABEL = r"(?:\s*\{#(?P<label>[^{}\s]+)[^{}]*\}|[ \t]*\((?P<round>[^()\s]+)\)(?=[ \t]*$))?"
_DISPLAYED = re.compile(rf"(?sm)\$\$(?P<tex>(?:\\.|[^\\])+?)\$\${_LABEL}")
ENVIRONMENTS = r"(?:align(?:at)?|equation|gather|multline|eqnarray|\w?matrix)\*?"
_ENVIRONMENT = re.compile(rf"(?s)\\begin\{{({ENVIRONMENTS})\}}.*?\\end\{{\1\}}")
_CLOSES_MATHS = re.compile(r"(?:(?=.*\S).*+\n)*?.*\$\$")
_OWN_TAG = re.compile(
    rf"\{{%(?:{STRING}|[^%\"']|%(?!\}}))*%\}}|\{{\{{ (?:{STRING}|[^{{}}$])* \}}\}}"
)
_DESTINATION = re.compile(r"""(?s)\]\(\s*(?:<([^<>]*)>|(\S*?))(\s+["'].*)?\s*\)""")


class Edit(NamedTuple):
    start: int
    end: int
    rewrite: Callable[[Any, PageLine], str | None]


def note(state: StateInline, silent: bool, edit: Edit) -> None:
    # An image's description is parsed as a text of its own, whose offsets mean nothing here.
    if not silent and state.src is state.env["text"]:
        state.env["edits"].append(edit)


def add_inline(
    parser: MarkdownIt, name: str, pattern: str | re.Pattern[str], rewrite: Rewrite
) -> None:
    """Add a rule for markup that starts with a punctuation mark. The first to be added wins."""
    compiled = re.compile(pattern)

    def rule(state: StateInline, silent: bool) -> bool:
        if not (found := compiled.match(state.src, state.pos, state.posMax)):
            return False
        note(state, silent, Edit(*found.span(), lambda reader, at: rewrite(reader, at, found)))
        state.pos = found.end()
        return True

    parser.inline.ruler.before("escape", name, rule)


def _displayed(reader: Any, at: PageLine, found: re.Match[str]) -> str:
    label = found["label"] or (OF_EQUATION + found["round"] if found["round"] else "")
    return markup.formula(found["tex"], True, label)


def _block_of_maths(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """Take `$$ … $$` on lines of its own, which may look like a list or hold an empty line."""
    start = state.bMarks[first] + state.tShift[first]
    if state.is_code_block(first) or not state.src.startswith("$$", start):
        return False
    end = first + state.src.count("\n", start, max(state.src.find("$$", start + 2), start)) + 1
    text = state.getLines(first, min(end, last), state.blkIndent, False).strip()
    has_label_below = state.getLines(end, min(end + 1, last), 99, False).startswith("{#")
    if has_label_below or not (found := _DISPLAYED.fullmatch(text)) or "$$" in found["tex"]:
        return False
    if not silent:
        token = state.push("maths", "", 0)
        token.map, token.content = [first, end], _displayed(None, PageLine("", "", 0), found)
        state.line = end
    return True


def _outside_maths(rule: Callable[[StateBlock, int, int, bool], bool]) -> Any:
    """Keep a block from starting between a paragraph's `$$` and the `$$` that closes it."""

    def careful(state: StateBlock, first: int, last: int, silent: bool) -> bool:
        if silent and state.parentType == "paragraph" and state.line < first:
            above = re.sub("`[^`]*`", "", state.src[state.bMarks[state.line] : state.bMarks[first]])
            if above.count("$$") % 2 and _CLOSES_MATHS.match(state.src, state.bMarks[first]):
                return False
        return rule(state, first, last, silent)

    return careful


def _ending_its_line(rule: Callable[[StateBlock, int, int, bool], bool]) -> Any:
    """Leave an environment to the inline rule if text follows it. The block rule would run on."""

    def careful(state: StateBlock, first: int, last: int, silent: bool) -> bool:
        found = _ENVIRONMENT.match(state.src, state.bMarks[first] + state.tShift[first])
        goes_on = found and state.src[found.end() : state.src.find("\n", found.end())].strip()
        return not goes_on and rule(state, first, last, silent)

    return careful


def _with_destinations(rule: Callable[[StateInline, bool], bool], is_image: bool) -> Any:
    def noting(state: StateInline, silent: bool) -> bool:
        start, text = state.pos + is_image, state.src
        if not rule(state, silent):
            return False
        middle = state.md.helpers.parseLinkLabel(state, start, False)
        if middle > 0 and (found := _DESTINATION.fullmatch(text, middle, state.pos)):
            address, is_empty = found[1] or found[2] or "", middle == start + 1

            def edge(side: int) -> Callable[[Any, PageLine], str | None]:
                def rewrite(reader: Any, at: PageLine) -> str | None:
                    if not is_image and (edges := reader.link(address, is_empty, at)):
                        return str(edges[side])
                    moved = reader.address(address)
                    return f"](<{moved}>{found[3] or ''})" if side and moved != address else None

                return rewrite

            note(state, silent, Edit(start, start + 1, edge(0)))
            note(state, silent, Edit(middle, state.pos, edge(1)))
        return True

    return noting


def add_shared_rules(parser: MarkdownIt, inline_maths: str) -> None:
    """Add the rules that come after a dialect's own. `inline_maths` has the group `tex`."""
    parser.disable("linkify").use(amsmath_plugin)
    parser.block.ruler.before("fence", "maths", _block_of_maths)
    for rule in [each for each in parser.block.ruler.__rules__ if "paragraph" in each.alt]:
        if rule.name not in ("div", "fence", "colon_fence"):
            own = _ending_its_line(rule.fn) if rule.name == "amsmath" else rule.fn
            parser.block.ruler.at(rule.name, _outside_maths(own), {"alt": rule.alt})
    add_inline(parser, "displayed", _DISPLAYED, _displayed)
    add_inline(
        parser, "environment", _ENVIRONMENT, lambda *given: markup.formula(given[2][0], True)
    )
    add_inline(parser, "price", r"\$(?=\{\{ (?!live\())", lambda *_: "&#36;")
    add_inline(parser, "formula", inline_maths, lambda _, __, m: markup.formula(m["tex"], False))
    add_inline(parser, "tag", _OWN_TAG, lambda *_: None)
    parser.inline.ruler.at("link", _with_destinations(link, False))
    parser.inline.ruler.at("image", _with_destinations(image, True))
