"""Makes the parsers for what a reader leaves as Markdown, such as lists, footnotes and spans."""

import re
from collections.abc import Callable
from functools import cache

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.attrs import attrs_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.subscript import sub_plugin
from mdit_py_plugins.superscript import superscript_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from ashcore.pages.formats.dialects.rules import ENDS_A_PARAGRAPH
from ashcore.pages.model.placeholders import JOINED, NOTHING, WITHOUT_PARAGRAPH

_BlockRule = Callable[[StateBlock, int, int, bool], bool]
_TYPOGRAPHY = {"---": "—", "--": "–", "...": "…"}


def base_parser(dialect: str, is_final: bool = False) -> MarkdownIt:
    """Return a new parser for the blocks that a dialect has in common with plain Markdown."""
    parser = MarkdownIt("gfm-like", {"typographer": True, "linkify": dialect == "myst"})
    parser.linkify.set({"fuzzy_link": False})  # type: ignore[union-attr]
    vars(parser)["validateLink"] = lambda _: True
    parser.use(footnote_plugin, inline=is_final and dialect == "quarto").use(deflist_plugin)
    if dialect == "quarto":
        for name, rule in (
            ("list", rules_block.list_block),
            ("heading", rules_block.heading),
            ("blockquote", rules_block.blockquote),
        ):
            parser.block.ruler.at(
                name,
                _after_an_empty_line(rule),
                {"alt": ENDS_A_PARAGRAPH[: 3 if name != "blockquote" else 4]},
            )
    return parser


def _after_an_empty_line(rule: _BlockRule) -> _BlockRule:
    """Keep a block from starting in the middle of a paragraph outside a list, as Pandoc does."""

    def patient(state: StateBlock, first: int, last: int, silent: bool) -> bool:
        is_in_text = silent and state.parentType == "paragraph" and not state.blkIndent
        # A line with nothing but a tag goes before conversion, so it counts as an empty one.
        follows_tag = is_in_text and state.getLines(first - 1, first, 0, False).endswith("%}")
        return (follows_tag or not is_in_text) and rule(state, first, last, silent)

    return patient


@cache
def final_parser(dialect: str) -> MarkdownIt:
    parser = base_parser(dialect, is_final=True).enable("smartquotes")
    parser.use(attrs_plugin, spans=True).use(tasklists_plugin)
    if dialect == "quarto":
        parser.use(sub_plugin).use(superscript_plugin)
    parser.core.ruler.before("inline", "ashcore_lines", _without_helping_characters)
    parser.core.ruler.before("smartquotes", "ashcore_dashes", _with_dashes)
    return parser


def _without_helping_characters(state: StateCore) -> None:
    for at, token in enumerate(state.tokens):
        if token.type == "ordered_list_open" and token.level:  # Material would give it letters.
            token.attrs.setdefault("type", "1")
        if token.type == "inline":
            text = re.sub(f"{JOINED}\n[ \t]*{NOTHING}?|[{NOTHING}{JOINED}]", "", token.content)
            token.content = text.replace(WITHOUT_PARAGRAPH, "")
            if state.tokens[at - 1].type == "heading_open" and text.endswith(" {-}"):
                token.content = token.content.removesuffix(" {-}")
                state.tokens[at - 1].attrs["class"] = "unnumbered"
            if state.tokens[at - 1].type == "paragraph_open" and text[:1] in (
                "",
                WITHOUT_PARAGRAPH,
            ):
                state.tokens[at - 1].hidden = state.tokens[at + 1].hidden = True


def _with_dashes(state: StateCore) -> None:
    for token in state.tokens:
        before = Token("", "", 0)
        for child in token.children or ():
            if child.type == "text" and before.markup not in ("autolink", "linkify"):
                child.content = re.sub(r"---?|\.\.\.", lambda m: _TYPOGRAPHY[m[0]], child.content)
            before = child if child.type != "link_close" else Token("", "", 0)
