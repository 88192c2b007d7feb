"""Prepares an SVG for use inside a page, so that its ids and styles affect no other SVG."""

import re
import xml.etree.ElementTree as ET

from ashcore.pages.formats.lengths import pixels
from ashcore.results.svg import SVG_NAMESPACE

_ID_LISTS = ("aria-labelledby", "aria-describedby")
_URL = re.compile(r"""(url\(\s*['"]?#)([^'")\s]+)""")
_TIMING = re.compile(r"([\w-]+)(?=\.(?:begin|end|click|repeat))")
_CSS_NOISE = re.compile(r"/\*.*?\*/|@import\s*(?:url\([^)]*\))?[^;]*;", re.DOTALL)
_SELECTORS = re.compile(r"(^|[{};])([^{};]+)(?=\{)")
_KEYFRAME = re.compile(r"\s*(?:from|to|[\d.]+%)\s*(?:,|$)")


def inline_svg(svg: str, scope: str, caption: str) -> str:
    """Return the SVG with its ids and CSS prefixed by `scope`, the id of its container."""
    root = ET.fromstring(svg.replace(f' xmlns="{SVG_NAMESPACE}"', ""))
    ids = {own: f"{scope}-{own}" for element in root.iter() if (own := element.get("id"))}
    for element in root.iter():
        if element.tag == "style":
            element.text = _scoped_css(element.text or "", scope, ids)
        if ids:
            for name, value in element.items():
                element.set(name, _with_new_ids(name, value, ids))
    _make_scalable(root)
    if caption and root.find("title") is None and not root.get("aria-labelledby"):
        root.attrib = {"role": "img", "aria-label": caption} | root.attrib
    text = ET.tostring(root, encoding="unicode", short_empty_elements="foreignObject" not in svg)
    return re.sub(r"<(/?)html:", r"<\1", text)


def _with_new_ids(attribute: str, value: str, ids: dict[str, str]) -> str:
    if attribute == "id":
        return ids.get(value, value)
    if attribute == "href" and value.startswith("#"):
        return "#" + ids.get(value[1:], value[1:])
    if attribute in _ID_LISTS:
        return " ".join(ids.get(name, name) for name in value.split())
    if attribute in ("begin", "end"):
        return _TIMING.sub(lambda match: ids.get(match[1], match[1]), value)
    return _with_new_urls(value, ids) if "url(" in value else value


def _with_new_urls(text: str, ids: dict[str, str]) -> str:
    return _URL.sub(lambda match: match[1] + ids.get(match[2], match[2]), text)


def _scoped_css(css: str, scope: str, ids: dict[str, str]) -> str:
    def scoped(match: re.Match[str]) -> str:
        if match[2].lstrip().startswith("@") or _KEYFRAME.match(match[2]):
            return match[0]
        renamed = re.sub(r"#([\w-]+)", lambda name: "#" + ids.get(name[1], name[1]), match[2])
        selectors = re.split(r",(?![^(\[]*[)\]])", renamed.replace(":root", "svg"))
        return match[1] + ", ".join(f"#{scope} {selector.strip()}" for selector in selectors)

    return _SELECTORS.sub(scoped, _with_new_urls(_CSS_NOISE.sub("", css), ids))


def _make_scalable(root: ET.Element) -> None:
    """Give the SVG a viewBox, so that a narrow screen shrinks the picture and does not crop it."""
    width, height = (pixels(root.get(name, "")) for name in ("width", "height"))
    if width and height and not root.get("viewBox"):
        root.set("viewBox", f"0 0 {width:g} {height:g}")
