"""Converts any kind of figure to plain SVG text that is the same on every run."""

import copy
import re
import xml.etree.ElementTree as ET
from typing import Any

from ashcore.results.plots import matplotlib_figure, matplotlib_svg

SVG_NAMESPACE = "http://www.w3.org/2000/svg"
_RANDOM_ID = re.compile(r' id="((?:[mph]|image|C[0-9a-f]+_[0-9a-f]+_)[0-9a-f]{10})"')
_XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
_XML_NAMESPACE = "{http://www.w3.org/XML/1998/namespace}"
_XHTML_NAMESPACE = "http://www.w3.org/1999/xhtml"


def svg_text(figure: Any, format: str = "svg") -> str:
    if drawn := matplotlib_figure(figure):
        figure = matplotlib_svg(drawn, format)
    elif format != "svg":
        raise ValueError(f"only a Matplotlib figure can have the format '{format}'")
    root = _element(figure)
    if not isinstance(root.tag, str) or root.tag.rpartition("}")[2] != "svg":
        raise ValueError(f"a figure's root element must be <svg>, not <{root.tag}>")
    _drop_prefixes(root, SVG_NAMESPACE)
    root.set("xmlns", SVG_NAMESPACE)
    root.tail = None
    text = ET.tostring(root, encoding="unicode")
    _parse(text)  # Check the text, as a tree built by hand can hold what XML does not allow.
    return _with_stable_ids(text)


def _with_stable_ids(text: str) -> str:
    """Replace the random element ids in a Matplotlib SVG with numbered ids."""
    ids = {old: f"auto-{number}" for number, old in enumerate(_RANDOM_ID.findall(text))}
    return re.sub(r'(?<=[#"])\w+', lambda word: ids.get(word[0], word[0]), text) if ids else text


def _element(figure: Any) -> ET.Element:
    if isinstance(figure, ET.ElementTree):
        figure = figure.getroot()
    if isinstance(figure, ET.Element):
        return copy.deepcopy(figure)
    if isinstance(figure, str | bytes):
        return _parse(figure)
    allowed = "an xml.etree element, SVG text or a Matplotlib figure"
    raise ValueError(f"a figure is {allowed}, not {type(figure).__name__}")


def _parse(text: str | bytes) -> ET.Element:
    try:
        return ET.fromstring(text.lstrip())
    except ET.ParseError as error:
        raise ValueError(f"the figure is not well-formed SVG: {error}") from None


def _drop_prefixes(element: ET.Element, inherited: str) -> None:
    """Remove namespace prefixes, which HTML cannot parse, and the metadata that editors add."""
    namespace, element.tag = _split(element.tag, inherited)
    if namespace != inherited:
        element.set("xmlns", namespace)
    for name in list(element.attrib):
        if name in (_XLINK_HREF, "xlink:href"):
            element.set("href", element.attrib.pop(name))
        elif name.startswith("{") and not name.startswith(_XML_NAMESPACE):
            del element.attrib[name]
    for child in list(element):
        if _draws(child, namespace):
            _drop_prefixes(child, namespace)
        else:
            element.remove(child)


def _draws(element: ET.Element, inherited: str) -> bool:
    if not isinstance(element.tag, str):
        return False
    namespace, name = _split(element.tag, inherited)
    return namespace in (SVG_NAMESPACE, _XHTML_NAMESPACE) and name != "metadata"


def _split(tag: str, inherited: str) -> tuple[str, str]:
    namespace, _, name = tag.rpartition("}")
    return namespace[1:] or inherited, name
