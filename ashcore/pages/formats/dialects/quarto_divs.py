"""Rewrites Quarto's fenced divs, such as callouts, theorems, tabs and figures, and its images."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from math import ceil
from typing import get_args

from ashcore.pages.formats.dialects import markup
from ashcore.pages.formats.dialects.markup import Lines, PageLine
from ashcore.pages.formats.dialects.quarto_syntax import BOXES, Attributes, without_attributes
from ashcore.pages.formats.dialects.quarto_tables import table_of
from ashcore.pages.formats.dialects.reader import Reader
from ashcore.pages.model.marks import NumberedBox
from ashcore.pages.model.numbering import letters

_CALLOUTS = {
    "note": "note",
    "tip": "tip",
    "warning": "warning",
    "caution": "warning",
    "important": "danger",
}
_IMAGE = re.compile(
    r"(?s)!\[(?P<caption>(?:\[[^\[\]]*\](?=\()|(?!\]\().)*)\]"  # A caption may hold whole links.
    r"(?P<address>\((?:[^()]|\([^()]*\))*\))(?P<own>\{[^{}]*\})?"
)
_IN_SITE, _IN_PRINT = r"html(?:[45]|:js)?", r"pdf|latex|epub[23]?|typst"
_CONDITIONAL = {"content-visible", "content-hidden", "hidden"}
_NUMBERED_CALLOUTS = {
    "tip": "tip",
    "nte": "note",
    "wrn": "warning",
    "imp": "important",
    "cau": "caution",
}
_FAMILIES = {"fig": "figure", "tbl": "table", "lst": "listing"}


@dataclass
class Divs:
    _reader: Reader

    def div(self, at: PageLine, own: Attributes, body: Lines) -> Lines:
        classes, prefix, read = own.classes, own.id.partition("-")[0], self._reader.read
        if _CONDITIONAL.intersection(classes):
            rest = own._replace(classes=[each for each in classes if each not in _CONDITIONAL])
            is_plain = not (rest.id or rest.classes)
            made = read(body) if is_plain else self.div(at, rest, body)
            shown = self.where_shown(own)
            macros = [] if any(shown) else markup.definitions(at, markup.joined(made))
            return macros + markup.in_format(at, *shown, made)
        if kind := next((c[8:] or "note" for c in classes if c.startswith("callout")), ""):
            title, body = self._title(at, own, body)
            fold = {"true": "closed", "false": "open"}.get(own.values.get("collapse", ""), "")
            family = _NUMBERED_CALLOUTS.get(prefix, "")
            head = at.inline(markup.target(own.id, family)) if own.id else []
            if family:
                title = markup.pointer(own.id, "name") + (title and f": {title}")
                head = markup.element(at, "div", head, {"id": markup.as_label(own.id)})
            title = title or kind.title() * bool(fold or "callout" not in classes)
            return head + markup.admonition(
                at, _CALLOUTS.get(kind, "note"), title, read(body), fold
            )
        boxes = (*get_args(NumberedBox), "proof", "solution")
        if kind := BOXES.get(prefix) or next((each for each in classes if each in boxes), ""):
            title, body = self._title(at, own, body)
            if kind in ("proof", "solution") or own.id:
                return [
                    *markup.box_start(at, kind, own.id, title),
                    *read(body),
                    *markup.box_end(at),
                ]
            name = kind.title() + (title and f" ({title})")
            return markup.admonition(at, "note", name, read(body))
        if prefix in _FAMILIES:
            return self._figure(at, own, body)
        if "panel-tabset" in classes:
            return self._tabs(at, body)
        if own.id == "refs":
            return at.block("{{ bibliography() }}") if self._reader.settings.bibliography else []
        return self._layout(at, own, body)

    def where_shown(self, own: Attributes) -> tuple[bool, bool]:
        """Return whether something with these attributes shows in the site, and in print."""
        if _CONDITIONAL.isdisjoint(own.classes):
            return True, True
        return self._is_shown(own, _IN_SITE), self._is_shown(own, _IN_PRINT)

    def _is_shown(self, own: Attributes, formats: str) -> bool:
        holds = "hidden" not in own.classes or "content-hidden" in own.classes
        for key, value in own.values.items():
            if key in ("when-format", "unless-format"):
                holds &= bool(re.fullmatch(formats, value)) == key.startswith("when")
            elif key in ("when-profile", "unless-profile"):
                active = self._reader.settings.substitutions.get("profile", "").split(",")
                holds &= (value in active) == key.startswith("when")
            elif key in ("when-meta", "unless-meta"):
                said = str(
                    self._reader.front_matter.get(
                        value, self._reader.settings.substitutions.get(value)
                    )
                )
                holds &= (said.lower() not in ("false", "none")) == key.startswith("when")
        return holds != ("content-hidden" in own.classes)

    def _title(self, at: PageLine, own: Attributes, body: Lines) -> tuple[str, Lines]:
        """Return a div's title, from an attribute or else from its first heading, and the rest."""
        title = own.values.get("title") or own.values.get("name", "")
        token, _ = next(self._reader.top_blocks(body), (None, []))
        if not title and token and token.map and token.type == "heading_open":
            title, body = without_attributes(token.content)[0], body[token.map[1] :]
        return self._reader.inline(title, [at]), body

    def _tabs(self, at: PageLine, body: Lines) -> Lines:
        found = [t for t, _ in self._reader.top_blocks(body) if t.type == "heading_open"]
        heads = [(t.content, t.map[0], t.map[1]) for t in found if t.tag == found[0].tag and t.map]
        starts = [*(start for _, start, _ in heads), len(body)]
        before, titled = self._reader.read(body[: starts[0]]), []
        for (title, _, start), end in zip(heads, starts[1:], strict=True):
            words = self._reader.inline(without_attributes(title)[0], [at])
            titled.append((words, self._reader.read(body[start:end])))
        return before + (markup.tabs(at, titled) if titled else [])

    def _layout(self, at: PageLine, own: Attributes, body: Lines) -> Lines:
        is_divided = "columns" in own.classes or "grid" in own.classes
        if is_divided or any(key.startswith("layout") for key in own.values):
            parts = [self._reader.read(lines) for _, lines in self._reader.top_blocks(body)]
            count = min(len(parts), 4) if is_divided else _column_count(own, len(parts))
            return markup.columns(at, max(count, 1), parts)
        is_aside = not {"column-margin", "aside"}.isdisjoint(own.classes)
        given = {
            "class": " ".join(["ash-margin"] * is_aside + own.classes),
            "style": own.values.get("style", ""),
        }
        head = at.inline(markup.target(own.id)) if own.id else []
        return markup.element(at, "div", head + self._reader.read(body), given)

    def _figure(self, at: PageLine, own: Attributes, body: Lines, letter: str = "") -> Lines:
        """Return a figure div. Its last paragraph is its caption, and other figures are panels."""
        blocks, caption = [*self._reader.top_blocks(body)], ""
        if (
            blocks[1:]
            and blocks[-1][0].type == "paragraph_open"
            and not _IMAGE.fullmatch(blocks[-1][0].content)
        ):
            token, lines = blocks.pop()
            caption = self._reader.inline(token.content, lines)
        parts, count = [], 0
        for token, lines in blocks:
            inner, image = Attributes.of(token.info), _IMAGE.fullmatch(token.content)
            if token.type == "div" and inner.id.partition("-")[0] in _FAMILIES:
                count += 1
                parts.append(
                    self._figure(lines[0], inner, self._reader.inside(token, lines), letters(count))
                )
            elif token.type == "paragraph_open" and image and "#fig-" in (image["own"] or ""):
                count += 1
                parts.append(self.image(lines[0], token.content, letters(count)) or [])
            elif token.type.endswith("_table") and "#tbl-" in markup.joined(lines):
                count += 1
                parts.append(table_of(self._reader, token, lines, letters(count)))
            else:
                parts.append(self._reader.read(lines))
        columns = _column_count(own, len(parts))
        content = (
            markup.columns(at, columns, parts)
            if columns > 1
            else [line for part in parts for line in [*part, *at.saying("")]]
        )
        return markup.figure(
            at, _FAMILIES[own.id.partition("-")[0]], own.id, caption, content, letter
        )

    def image(self, at: PageLine, text: str, letter: str = "") -> Lines | None:
        """Return the figure that a paragraph is if it has nothing but an image with a caption."""
        if not (found := _IMAGE.fullmatch(text)) or "![" in found["caption"]:
            return None
        own = Attributes.of(found["own"] or "")
        label = own.id if own.id.startswith("fig-") else ""
        if not (label or found["caption"].strip()):
            return None
        described = own.values.get("fig-alt") or re.sub(
            r"\$.*?\$|\]\(.*?\)|@\S+|[\[\]*`]", "", found["caption"]
        )
        picture = markup.image(described, found["address"], own.values)
        caption = self._reader.inline(found["caption"], [at])
        return markup.figure(
            at, "figure", label, caption, at.block(self._reader.inline(picture, [at])), letter
        )


def _column_count(own: Attributes, parts: int) -> int:
    given = own.values
    with suppress(ValueError, TypeError, LookupError, ZeroDivisionError):
        if "layout" in given:
            rows = json.loads(given["layout"])
            return sum(each > 0 for each in (rows[0] if isinstance(rows[0], list) else rows))
        if "layout-nrow" in given:
            return ceil(parts / int(given["layout-nrow"]))
        return int(given["layout-ncol"])
    return 1
