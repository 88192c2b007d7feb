"""Finds a page's formulas, citations and labelled images."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from markdown import Markdown

from ashcore.pages.model.notation import Citation, Cited
from ashcore.pages.model.placeholders import FORMULA_EDGES, HIDDEN_SIGN
from ashcore.pages.model.sources import PageSource
from ashcore.pages.model.tags import CAPTION_START, Tag
from ashcore.pages.parse.probe import is_price, probe

_SAME_PARAGRAPH = r"(?!\n[ \t>]*\n)"
_CHARACTER = rf"(?:\\.|{_SAME_PARAGRAPH}[^$\\`])"
_TEXT_GROUP = r"\\(?:text\w*|mbox)\{(?:[^{}]|\{[^{}]*\})*\}"  # `\text{…}` may contain dollar signs.
_PRICE = r"\d[\d,.]*[kKMB]?[;:)]?(?:\s+\(?[A-Za-z]{2}|\s*[\u3000-\u9fff，])"
# The dollar is a unit in `US$/kg`, `($)` and `in $, not in ¥`, but not in `$/h$` or `$,$`.
_UNIT = r"(?<=[\w(]\$)[)/,]|[)/,](?![^\s$]*\$|[^$]*\\[a-zA-Z]{2})"
_INLINE = rf"""\$(?![\s$]|{_UNIT}|{_PRICE})
    (?P<inline>(?>{_TEXT_GROUP}|{_CHARACTER})+?)(?<!\s)\$(?!\d)"""
# `$ x $` with spaces counts as maths only if it has a LaTeX command; else it may be prices.
_SPACED = rf"""\$(?![$)/,]|{_PRICE})(?=[^$]*\\[a-zA-Z]{{2}})(?P<spaced>{_CHARACTER}+?)\$(?!\d)"""
# Without a command, as in `$ m_t $`, it stays text, though it was probably meant as maths.
_DOUBTFUL = r"""(?<![A-Za-z\d])(?P<doubtful>\$)(?=\ |[^$]*\ \$)
    (?![^$]*[A-Za-z]{2},?\ [A-Za-z]{2})
    (?=\ *(?:[A-Za-z(]|[-\d][^$\n]*[_^=<>])[^$\n`]*\$(?!\ ?\d))"""
# In `$8 for each $x$`, the first dollar starts a price, and the second starts the formula.
_PRICE_THEN_FORMULA = r"\d[^$]*[\s(]\$[\w\\]"
_INLINE_IN_JUPYTER = (
    rf"\$(?!{_PRICE_THEN_FORMULA})(?P<inline>(?>{_TEXT_GROUP}|{_CHARACTER})+?)\$(?!\d)"
)
_DISPLAYED = rf"""(?:\$\$(?P<dollars>(?!\$)(?:{_SAME_PARAGRAPH}[^`])+?
      | [ \t]*\n[^`]+?)\$\$
    | (?P<environment>\\begin\{{(?P<name>[a-zA-Z]+\*?)\}}[^`]+?\\end\{{(?P=name)\}})
    | %s)(?:[ \t]*(?:\n[ \t>]*)?\{{\ *\#(?P<label>eq-[^{{}}\s]+)\ *\}})?"""
_BRACKETS = r"\\\[(?P<brackets>\s[^`]+?|[^`\n]*[\\^_=][^`\n]*?)\\\](?=[ \t]*(?:$|\{\ *\#))"
_IN_PAGES = rf"""(?P<dollar>\\\$) | {_DISPLAYED % _BRACKETS} | {_INLINE} | {_SPACED}
    | \\\((?P<round>(?:{_SAME_PARAGRAPH}[^`])+?)\\\) | {_DOUBTFUL}"""
_JUPYTER_BRACKETS = r"\\\\\[(?P<brackets>[^`]+?)\\\\\]"
_JUPYTER_ROUND = r"\\\\\((?P<round>[^`]+?)\\\\\)"
_IN_JUPYTER = f"{_DISPLAYED % _JUPYTER_BRACKETS}|{_INLINE_IN_JUPYTER}|{_JUPYTER_ROUND}"
_MARKED = r"""{0}(?P<inline>[^{2}]+){2}
    | {1}(?P<dollars>[^{2}]+){2}(?:\{{\#(?P<label>[\w:.-]+)\}})?""".format(*FORMULA_EDGES)
# A bracket in a formula, as in `$[0, 1)$`, neither opens nor closes anything in a caption.
_IN_CAPTION = rf"(?>\$(?:(?!\]\([^()]*\)\{{)[^$\n])+\$ | \\. | {_SAME_PARAGRAPH}[^\[\]])"
_CAPTION = rf"(?:{_IN_CAPTION} | \[ (?:{_IN_CAPTION} | \[{_IN_CAPTION}*\])* \])*"
_IMAGE = (
    rf"(?P<image>!\[)(?=(?P<caption>{_CAPTION})"
    r"""
    (?P<tail>\]\((?P<address>(?:[^(){}\n]|\([^()\n]*\))+)\)
    \{:?\ *(?P<before>[^{}\n]*?)\#(?P<figure>fig-[\w:.-]+)(?P<after>[^{}\n]*)\}))"""
)
_KEY = r"(?<![A-Za-z0-9_.@/\\])@(\{[^{}\s]+\}|\w+(?:[:.#%&+?~/-]\w+)*)"
_CITATION = rf"""(?<!\^)\[(?!\^)(?P<group>(?:{_SAME_PARAGRAPH}[^\[\]@])*@[^\[\]]+)\]
      (?!\(|\[(?![@^])|\{{[.\#]|\{{\w+=)
    | (?P<at_sign>\\@) | (?P<bare>{_KEY})
      (?:\ ?\[(?P<locator>[^\[\]@^\n]*\d[^\[\]@\n]*)\](?![(\[]))?"""
_NOT_TEXT = r"""\\[^\n] | \[@[^\[\]]*(?=\][(\[])
    | \]\([^()\s]*\) | ^\ *\[[^\]^\n]+\]:\ *\S+ | \b(?:https?|mailto):[!-~]+
    | </?[A-Za-z][\w-]*(?:\s+[\w:-]+(?:=(?:"[^"]*"|'[^']*'|[^\s<>]+))?)*\s*/?>"""
_WORK = re.compile(rf"(?P<prefix>.*?)(?P<hide>(?<!\w)-)?{_KEY}(?P<rest>.*)", re.DOTALL)
_SIGNS = re.compile(
    f"[{FORMULA_EDGES[0]}{FORMULA_EDGES[1]}]|" r"\$|@|(?<=\\)[(\[]|(?<=\\)b(?=egin\{)|!(?=\[)"
)
_MARKUP = re.compile(rf"\{{[{{%].*?[%}}]\}}|\[.*?\]|[$*`{HIDDEN_SIGN}]")
_FLAGS = re.VERBOSE | re.DOTALL | re.MULTILINE
_GROUPS = ("dollars", "environment", "brackets", "inline", "spaced", "round")


class Notation(NamedTuple):
    """A formula, citation or labelled image, found from `start` to `end` in a page's text."""

    kind: Literal["formula", "equation", "citation", "image", "image_end", "escape", "doubtful"]
    start: int
    end: int
    body: tuple[int, int] = (0, 0)  # This is where a formula's LaTeX starts and ends.
    label: str = ""
    text: str = ""  # This is a citation as it was written, or an image's Markdown.
    citation: Citation | None = None


class Dialect(NamedTuple):
    maths: Literal["", "page", "jupyter", "marked"] = ""
    labels_images: bool = False
    known_keys: Callable[[], Collection[str]] | None = None  # This lists the BibTeX keys.


def find_notation(
    source: PageSource, tags: Sequence[Tag], markdown: Markdown, dialect: Dialect
) -> list[Notation]:
    text = source.markdown
    wanted = [
        bool(dialect.maths) and re.search(rf"\$|\\[(\[]|\\begin\{{|{FORMULA_EDGES[2]}", text),
        dialect.labels_images and "#fig-" in text,
        dialect.known_keys and re.search(rf"{_KEY}|\\@", text),
    ]
    if not any(wanted):
        return []
    maths = {"jupyter": _IN_JUPYTER, "marked": _MARKED}.get(dialect.maths, _IN_PAGES)
    parts = [part for part, used in zip((maths, _IMAGE, _CITATION), wanted, strict=True) if used]
    pattern = re.compile("|".join([*parts, _NOT_TEXT]), _FLAGS)
    prose = _prose_of(text, tags, markdown)
    found = (each for span in source.sections() for each in _found(pattern, prose, span, dialect))
    return sorted(found, key=lambda each: each.start)


def formulas_in(text: str) -> Iterator[tuple[int, int, str, bool]]:
    """Yield (start, end, LaTeX, is_display) for each formula in a caption or column heading."""
    for found in re.finditer(rf"\\\$|\$\$(?P<dollars>.+?)\$\$|{_INLINE}", text, _FLAGS):
        if tex := found["dollars"] or found["inline"]:
            yield *found.span(), tex, bool(found["dollars"])


def _prose_of(text: str, tags: Sequence[Tag], markdown: Markdown) -> str:
    """Mask each `$` or `@` that cannot start maths or a citation: in code, a tag or a price."""
    tags = [tag for tag in tags if tag.kind != "unclosed"]
    taken = {at for tag in tags for at in range(tag.start - is_price(text, tag), tag.end)}
    signs = [Tag("unclosed", found.start(), found[0]) for found in _SIGNS.finditer(text)]
    asked = sorted([*tags, *(s for s in signs if s.start not in taken)], key=lambda tag: tag.start)
    statements = [tag for tag in tags if tag.kind == "statement"]
    places, _ = probe(markdown, text, asked, dropped=statements)
    characters = list(text)
    for tag in (tag for tag in tags if tag.kind == "cell" or tag.text.startswith(CAPTION_START)):
        characters[tag.start : tag.end] = "`" * len(tag.text)
    for sign in signs:
        is_in_tex = sign.start in taken and sign.text == "b"
        if places.get(sign) != "prose" and not is_in_tex:
            characters[sign.start] = HIDDEN_SIGN
    return "".join(characters)


def _found(
    pattern: re.Pattern[str], text: str, section: tuple[int, int], dialect: Dialect
) -> Iterator[Notation]:
    (at, end), tail = section, (0, 0)
    while found := pattern.search(text, at, end):
        groups, (start, at) = found.groupdict(), found.span()
        if at > tail[0] and start < tail[1]:
            at = tail[1]
        elif name := next((each for each in _GROUPS if groups.get(each)), None):
            kind: Literal["formula", "equation"]
            kind = "formula" if name in ("inline", "spaced", "round") else "equation"
            yield Notation(kind, start, at, found.span(name), groups["label"] or "")
        elif groups.get("dollar") or groups.get("at_sign"):
            yield Notation("escape", start, at)
        elif groups.get("doubtful"):
            at = text.index("$", at) + 1
            yield Notation("doubtful", start, at)
        elif groups.get("image"):
            tail = found.span("tail")
            yield Notation("image", start, at, label=found["figure"], text=_image(found))
            yield Notation("image_end", *tail)
        elif dialect.known_keys and groups.get("group"):
            if works := _works(found["group"]):
                yield Notation("citation", start, at, text=found[0], citation=Citation(works))
            else:
                at = start + 1
        elif dialect.known_keys and groups.get("bare"):
            written = found["bare"]
            # Chinese text can follow a key with no space, so cut an unknown key where that starts.
            if written[1:].strip("{}") not in dialect.known_keys():
                written = re.split(r"[^\x00-\u2fff]", written)[0]
            locator = (written == found["bare"] and found["locator"]) or ""
            at = at if locator else start + len(written)
            if (key := written[1:].strip("{}")) in dialect.known_keys():
                citation = Citation(
                    (Cited(key, suffix=" ".join(locator.split())),), is_in_text=True
                )
                yield Notation("citation", start, at, text=text[start:at], citation=citation)


def _image(found: re.Match[str]) -> str:
    described = " ".join(re.sub(r"[\[\]\\]", "", _MARKUP.sub("", found["caption"])).split())
    attributes = f"{found['before']} {found['after']}".strip()
    return f"![{described}]({found['address']}){attributes and f'{{ {attributes} }}'}"


def _works(group: str) -> tuple[Cited, ...]:
    """Parse `@a; @b, p. 3`. Return nothing if any part lacks a key, as `write to a@b.org` does."""
    # A semicolon may be missing between two keys. The last comma then stands for it.
    group = re.sub(rf"(?>{_KEY})(?:[^;；@]*[,，])?(?=[^;；@]*{_KEY})", _with_semicolon, group)
    parts = [_WORK.fullmatch(" ".join(part.split())) for part in re.split("[;；]", group)]
    works = []
    for part in filter(None, parts) if all(parts) else ():
        key, prefix, rest = part[3].strip("{}"), part["prefix"].strip(), part["rest"]
        works.append(Cited(key, prefix, re.sub("^ *，", ", ", rest), bool(part["hide"])))
    return tuple(works)


def _with_semicolon(work: re.Match[str]) -> str:
    return f"{work[0].rstrip(',，')};"
