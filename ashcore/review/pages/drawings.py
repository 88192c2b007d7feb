"""Reduces SVG and MathML to what a reader sees, so that they can be compared."""

import hashlib
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, tostring

from ashcore.charts.text import FONT_FAMILY
from ashcore.document.reader import read_fragment

# This matches ashcore's id prefixes, which vary by position.
_SCOPE = re.compile(r"\bash\d[\dqe]*\b")
_ID_REFERENCE = re.compile(r"(?<=#)[\w.:-]+")
_NUMERAL = re.compile(r"[<>]?−?[\d,.]+(?:e−?\d+)?[%MBT]?")
_IN_TOOLTIP = re.compile(r"−?\d[\d.]*")
_FORMULAS = {
    "mfrac": "{}/{}",
    "msup": "{}^{}",
    "msub": "{}_{}",
    "msubsup": "{}_{}^{}",
    "munder": "{}_{}",
    "mover": "{}^{}",
    "munderover": "{}_{}^{}",
    "mroot": "{}^(1/{})",
}
_ENCLOSED = {"msqrt": "√({})", "mtr": "[{}]", "mtd": "{} ", "mphantom": ""}
_LINES = {"top": "overline", "bottom": "underline", "updiagonalstrike": "cancel"}
_UNSHOWN = ("annotation", "annotation-xml", "metadata")


def read_svg(text: str) -> Element | None:
    """Return the first SVG in a file's text, read as leniently as a browser reads a page."""
    return next((each.xml for each in read_fragment(text).find("drawing")), None)


def svg_digest(svg: Element, caption: str = "") -> str:
    """Return a digest of what an SVG shows. Ids are renumbered, as libraries make random ones."""
    unshown = {each for metadata in svg.iter("metadata") for each in metadata.iter()}
    elements = [each for each in svg.iter() if each not in unshown]
    ids = {own: f"n{at}" for at, own in enumerate(filter(None, (e.get("id") for e in elements)))}
    parts = []
    for element in elements:
        shown = {name: " ".join(value.split()) for name, value in element.items()}
        for name in ("id", "aria-labelledby", "aria-describedby"):
            shown[name] = " ".join(ids.get(each, each) for each in shown.get(name, "").split())
        if "".join(shown.get("aria-label", "").split()) in "".join(caption.split()):
            shown.pop("aria-label", None)
        parts.append(f"{element.tag} {sorted(shown.items())} {_own_text(element)}")
    text = _ID_REFERENCE.sub(lambda found: ids.get(found[0], found[0]), "\n".join(parts))
    return hashlib.sha256(_SCOPE.sub("", text).encode(errors="replace")).hexdigest()


def chart_content(svg: Element | None) -> str:
    """Return the data and the author's words in one of ashcore's charts, or "" for another SVG.

    Positions, colours, ticks, line breaks and the description are left out, as they are ashcore's.
    """
    if svg is None or (svg.get("role"), svg.get("font-family")) != ("img", FONT_FAMILY):
        return ""
    lines = []
    for each in svg.iter():
        if data := sorted(item for item in each.items() if item[0].startswith("data-")):
            in_tooltip = _IN_TOOLTIP.findall(each.findtext("title", "").replace(",", ""))[-1:]
            lines.append(" ".join([*(f"{name[5:]} {value}" for name, value in data), *in_tooltip]))
    texts = ("".join(each.itertext()).strip() for each in svg.iter("text"))
    words = "".join(each for each in texts if not _NUMERAL.fullmatch(each))
    return "\n".join([*lines, "".join(words.split())]) if lines else ""


def svg_labels(svg: Element | None) -> tuple[str, ...]:
    """Return an SVG's tooltips, such as `title 7: 6`, and then its drawn text, as `text Turn`."""
    elements = [] if svg is None else [*svg.iter("title"), *svg.iter("text")]
    return tuple(f"{each.tag} {' '.join(''.join(each.itertext()).split())}" for each in elements)


def svg_file(svg: Element) -> str:
    """Return an SVG from a page as the text of a file that can be shown alone."""
    alone = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", **svg.attrib})
    alone.extend(svg)
    return re.sub(rf"#{_SCOPE.pattern} ", "", tostring(alone, encoding="unicode"))


def formula_text(element: Element) -> str:
    """Return MathML as one line of text, such as `(a+b)/2`."""
    parts = [formula_text(each) for each in element if each.tag not in _UNSHOWN]
    if not parts:
        return _own_text(element)
    if element.tag == "menclose":
        notation = element.get("notation", "")
        return f"{_LINES.get(notation, notation)}({''.join(parts)})"
    is_stack = element.get("linethickness", "").startswith("0")  # This is how `\binom` is set.
    pattern = "{} over {}" if is_stack else _FORMULAS.get(element.tag)
    if pattern and pattern.count("{}") == len(parts):
        return pattern.format(*(p if len(p) < 2 or p.isdigit() else f"({p})" for p in parts))
    return _ENCLOSED.get(element.tag, "{}").format("".join(parts) + _own_text(element))


def formula_styles(math: Element) -> Iterator[str]:
    """Describe each part of a formula that has a typeface or a colour of its own."""
    for each in math.iter():
        colours = re.findall(r"(?<![\w-])color:\s*(#?\w+)", each.get("style", ""))
        for style in filter(None, [each.get("mathvariant"), each.get("mathcolor"), *colours]):
            yield f"with {formula_text(each)} in {'upright type' if style == 'normal' else style}"


def _own_text(element: Element) -> str:
    return " ".join("".join([element.text or "", *(c.tail or "" for c in element)]).split())
