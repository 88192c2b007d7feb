"""Collects the book's pictures as standalone files, and works out the size to print each at."""

import hashlib
import io
import re
import xml.etree.ElementTree as ET
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit
from urllib.request import urlopen

from PIL import Image, ImageOps

from ashcore.errors import InputError
from ashcore.pages.formats.lengths import pixels
from ashcore.results.svg import SVG_NAMESPACE

MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png", "jpeg": "image/jpeg"}

_LINKS = ("{http://www.w3.org/1999/xlink}href", "xlink:href")
_NOT_DRAWN = re.compile(r"data-|on|xmlns|.*[:{]")  # These attributes do not affect the drawing.
_VARIABLE = re.compile(r"var\(\s*--[\w-]+\s*(?:,\s*((?:[^()]|\([^()]*\))*))?\)")
_ORIENTATION = 0x0112


class Picture(NamedTuple):
    name: str
    width: float  # Sizes are in CSS pixels.
    height: float


class Pictures:
    def __init__(self, site: Path) -> None:
        self.files: dict[str, bytes] = {}
        self._site = site

    def at(self, address: str) -> Picture | None:
        """Add the picture at `address`, which is a data URL or a path from the site's root."""
        if address.startswith("data:"):
            name = "an embedded image"
            try:
                data = urlopen(address).read()
            except ValueError as error:
                raise InputError(f"{name} cannot be read: {error}") from None
        else:
            name = unquote(urlsplit(address).path).lstrip("/")
            path = (self._site / name).resolve()
            if not (path.is_relative_to(self._site.resolve()) and path.is_file()):
                raise InputError(f"the site has no image {name}")
            data = path.read_bytes()
        try:
            is_svg = data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
            return self.drawing(ET.fromstring(data.strip())) if is_svg else self._bitmap(data)
        except (OSError, ET.ParseError):
            raise InputError(f"{name} is not an image that can be printed") from None

    def drawing(self, svg: ET.Element, scope: str = "") -> Picture | None:
        """Add an SVG with the id `scope`. Return None if its text is HTML, which Typst skips."""
        for element in svg.iter():
            element[:] = [each for each in element if not _is_editors(each.tag)]
            element.tag = element.tag.rpartition("}")[2]
            if element.tag == "style" and element.text:
                element.text = _without_variables(element.text)
            element.attrib = {
                "href" if name in _LINKS else name: _without_variables(value)
                for name, value in element.items()
                if name in _LINKS or not _NOT_DRAWN.match(name)
            }
        for path in svg.iter("path"):  # An EPUB needs a `d`, which Matplotlib omits for a space.
            path.attrib.setdefault("d", "M0 0")
        if svg.find(".//foreignObject") is not None and svg.find(".//text") is None:
            return None
        width, height = _size(svg)
        svg.attrib.setdefault("viewBox", f"0 0 {width:g} {height:g}")
        svg.attrib |= {"xmlns": SVG_NAMESPACE, "width": f"{width:g}", "height": f"{height:g}"}
        svg.attrib |= {"id": scope} if scope else {}
        svg.tail = None
        return self._keep(ET.tostring(svg, encoding="unicode").encode(), "svg", width, height)

    def _bitmap(self, data: bytes) -> Picture:
        image = Image.open(io.BytesIO(data))
        image.load()
        is_plain = image.mode in ("RGB", "RGBA", "L") and image.getexif().get(_ORIENTATION, 1) == 1
        if image.format in ("PNG", "JPEG") and is_plain:
            return self._keep(data, image.format.lower(), *image.size)
        upright, png = ImageOps.exif_transpose(image).convert("RGBA"), io.BytesIO()
        upright.save(png, "PNG", icc_profile=None)
        return self._keep(png.getvalue(), "png", *upright.size)

    def _keep(self, data: bytes, suffix: str, width: float, height: float) -> Picture:
        name = f"{hashlib.sha256(data).hexdigest()[:16]}.{suffix}"
        self.files[name] = data
        return Picture(name, width, height)


def _is_editors(tag: str) -> bool:
    return tag.endswith("metadata") or (":" in tag and SVG_NAMESPACE not in tag)


def _size(svg: ET.Element) -> tuple[float, float]:
    box = [float(each) for each in re.findall(r"[-\d.]+(?:e[-+]?\d+)?", svg.get("viewBox", ""))]
    across, down = box[2:] if len(box) == 4 and min(box[2:]) > 0 else (300.0, 150.0)
    width, height = (pixels(svg.get(name, "")) for name in ("width", "height"))
    width = width or (height * across / down if height else across)
    return width, height or width * down / across


def _without_variables(css: str) -> str:
    """Replace CSS variables with their fallback values, since print has no theme to define them."""

    def value(found: re.Match[str]) -> str:
        is_background = re.search(r"^var\(\s*--[\w-]*(?:bg|background)", found[0])
        return _without_variables(found[1] or ("white" if is_background else "currentColor"))

    return _VARIABLE.sub(value, css) if "var(" in css else css
