"""Rewrites MyST's Markdown, as Jupyter Book reads it, as CommonMark with ashcore's tags."""

import re
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.myst_blocks import myst_block_plugin

from ashcore.pages.formats.dialects import markup
from ashcore.pages.formats.dialects.commonmark import base_parser
from ashcore.pages.formats.dialects.markup import Lines, PageLine
from ashcore.pages.formats.dialects.myst_directives import (
    Directive,
    Directives,
    options_of_settings,
)
from ashcore.pages.formats.dialects.myst_roles import role
from ashcore.pages.formats.dialects.reader import Reader
from ashcore.pages.formats.dialects.rules import add_inline, add_shared_rules
from ashcore.pages.model.latex import without_comments
from ashcore.pages.model.numbering import OF_EQUATION, page_label

_DIRECTIVE = re.compile(r"\s*\{\s*([\w:.+-]+)\s*\}\s*(.*)")
_ROLE = r"(?s)\{(?P<name>[\w:+-]+)\}(?P<ticks>`+)(?!`)(?P<text>.+?)(?<!`)(?P=ticks)(?!`)"
_MATHS = r"(?s)\$(?!\$)(?P<tex>(?:\\.|[^$\\])+?)\$"
_PAGE_SUFFIXES = (".md", ".ipynb")


@cache
def myst_parser() -> MarkdownIt:
    parser = base_parser("myst").use(colon_fence_plugin).use(myst_block_plugin)
    add_inline(parser, "role", _ROLE, lambda r, at, m: role(r, at, m["name"].lower(), m["text"]))
    add_inline(
        parser, "substitution", r"\{\{\s*([\w-]+)\s*\}\}", lambda r, at, m: r.substitution(at, m[1])
    )
    add_shared_rules(parser, _MATHS)
    return parser


@dataclass
class MystReader(Reader):
    dialect = "myst"

    open_boxes: list[tuple[str, PageLine]] = field(default_factory=list)  # Each awaits its `-end`.
    _substituting: list[str] = field(default_factory=list)

    def parser(self) -> MarkdownIt:
        return myst_parser()

    def take_front_matter(self, at: PageLine) -> Lines:
        given = self.front_matter
        own = given["mystnb"] if isinstance(given.get("mystnb"), dict) else {}
        self.options |= {"eval": False} if own.get("execution_mode") in ("off", False) else {}
        self.options |= options_of_settings(own)
        if given.get("title"):
            labels = [str(given["label"])] if given.get("label") else []
            return self.heading(Token("", "h1", 0), at, str(given["title"]), labels, True)
        return []

    def finish(self) -> None:
        for name, at in self.open_boxes:
            self.fail(at, f"this {{{name}-start}} has no {{{name}-end}}")

    def blocks(self, lines: Lines) -> list[Token]:
        """Give each heading or directive the `(label)=` lines above it."""
        tokens, waiting, is_removed = super().blocks(lines), list[Token](), False
        for token in tokens:
            if token.type == "myst_block_break":  # Its tags are for the text up to the next cell.
                is_removed = bool(re.search(r"remove[-_](?:cell|input)", token.content))
            is_removed &= bool(token.level) or not re.match(r"\s*\{(?:code|raw)-cell", token.info)
            token.meta["is_removed"] = is_removed
            if token.type == "myst_target":
                waiting.append(token)
            elif not (token.type == "myst_line_comment" or token.info.startswith("{index}")):
                takes_labels = token.type == "heading_open" or _is_numbered(token)
                token.meta["labels"] = [each.content for each in waiting if takes_labels]
                for each in waiting:
                    each.hidden = takes_labels
                waiting = []
        return tokens

    def block(self, token: Token, lines: Lines) -> Lines | None:
        at, labels = lines[0], token.meta.get("labels", [])
        match token.type:
            case _ if token.meta["is_removed"]:
                return []
            case "myst_target":
                return [] if token.hidden else at.inline(markup.target(token.content))
            case "myst_line_comment" | "myst_block_break":
                return []
            case "heading_open":
                return self.heading(token, at, token.content, labels, True)
            case "maths":
                return at.block(token.content)
            case "amsmath":
                named = re.search(r"\\label\{([^{}]+)\}", without_comments(token.content))
                is_numbered = (
                    not token.meta["numbered"] and "matrix" not in token.meta["environment"]
                )
                label = named[1] if named else markup.own_label(at, "line") * is_numbered
                return at.block(markup.formula(token.content, True, label and OF_EQUATION + label))
            case "paragraph_open" if found := re.fullmatch(
                r"\{\{\s*([\w-]+)\s*\}\}", token.content
            ):
                return self._block_substitution(at, found[1])
            case "paragraph_open" if found := re.fullmatch(r"!\[.*\]\(#(\S+)\)", token.content):
                return self.outputs_of(found[1], at)
            case "fence" | "colon_fence" if found := _DIRECTIVE.fullmatch(token.info):
                if found[1] == "python" and token.type == "fence":
                    return self.cell(at, self.inside(token, lines), {})
                options, body = self._options(self.inside(token, lines))
                options = {"name": labels[0]} | options if labels else options
                return Directives(self, self.open_boxes).of(
                    Directive(at, found[1].lower(), found[2].strip(), options, body)
                )
            case "fence":  # Written anew, it is sure to be closed.
                return markup.listing(at, self.inside(token, lines), token.info)
            case "colon_fence":
                return markup.element(
                    at, "div", self.read(self.inside(token, lines)), {"class": token.info.strip()}
                )
        return None

    def _options(self, lines: Lines) -> tuple[dict[str, object], Lines]:
        """Split a directive's content into its options, written in either way, and its body."""
        if lines and lines[0].text.startswith("---"):
            return self.split_options(lines)
        options: dict[str, object] = {}
        for count, line in enumerate(lines):
            if found := re.fullmatch(r"\s*:([\w-]+):\s*(.*?)\s*", line.text):
                options[found[1]] = re.sub(r"""^(["'])(.*)\1$""", r"\2", found[2] or "")
            else:
                return options, lines[count:]
        return options, []

    def _substitute(self, name: str) -> str | None:
        own = self.front_matter.get("myst")
        given = (own if isinstance(own, dict) else self.front_matter).get("substitutions")
        known = {**self.settings.substitutions, **(given if isinstance(given, dict) else {})}
        return str(known[name]) if name in known and name not in self._substituting else None

    def substitution(self, at: PageLine, name: str) -> str | None:
        if (text := self._substitute(name)) is None:
            return None
        self._substituting.append(name)
        made = self.inline(text.strip(), [at])
        self._substituting.pop()
        return made

    def _block_substitution(self, at: PageLine, name: str) -> Lines | None:
        if (text := self._substitute(name)) is None:
            return None
        self._substituting.append(name)
        made = self.read(at.saying(text))
        self._substituting.pop()
        return made

    def link(self, address: str, is_empty: bool, at: PageLine) -> tuple[str, str] | None:
        """Return the edges of a link to a label or a page, or None for one to a file or the web."""
        if not address or re.match(r"(?:https?|mailto|ftp|tel|data|attachment):|//", address):
            return None
        parts = urlsplit(unquote(address))
        path = self.path_of(parts.path) if parts.path else ""
        is_page = any((self.root / f"{path.removesuffix(s)}{s}").is_file() for s in _PAGE_SUFFIXES)
        if (
            path
            and not is_page
            and ((self.root / path).exists() or "/" in address or address.endswith(".html"))
        ):
            return None
        if is_page and parts.fragment and parts.path.endswith(_PAGE_SUFFIXES):
            return None
        label = page_label(path) if is_page else unquote(address).removeprefix("#")
        return markup.link_start(label, False) + markup.pointer(label, "title") * is_empty, "</a>"


def _is_numbered(token: Token) -> bool:
    return bool(
        re.match(
            r"\s*\{(?:figure|(?:list-|csv-)?table|prf:|exercise|glue:figure|code-block|literal)",
            token.info,
        )
    )
