"""Compares the contents of the files that pages show or link to."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from ashcore.pages.model.downloads import is_image
from ashcore.results import File
from ashcore.review.change import Change
from ashcore.review.pages.drawings import chart_content, read_svg, svg_digest, svg_labels
from ashcore.review.pages.exhibits import label_changes
from ashcore.review.pages.page import Page
from ashcore.review.pairing import pair_up
from ashcore.review.wording import Line, Part, kept, likeness, marked

_DIFFERENT_EACH_TIME = re.compile(
    rb"/(?:Creation|Mod)Date ?\([^)]*\)|/ID ?\[[^]]*\]"  # These are a PDF's dates and id.
    rb"|[0-9a-f]{8}(?:-?[0-9a-f]{4}){4}[0-9a-f]{8}|(?<=T_)[0-9a-f]{5}\b"
)
_NEEDLESS_GUARD = re.compile(rb"(?m)'(?=[+-](?:[\d.,]+%?)?(?:[,\"]|$))")


def files_used(page: Page) -> Iterator[str]:
    """Yield the site path of each local file that a page shows or links to."""
    for block in (each for outer in page.reading.blocks for each in outer.with_cells()):
        links = [span.detail for span in block.spans if span.kind == "link"]
        for address in [block.text] if block.kind == "picture" else links:
            if not re.match(r"[\w+.-]+:|[/#?]", address):
                path = posixpath.join(posixpath.dirname(page.path), unquote(urlsplit(address).path))
                yield posixpath.normpath(path)


def file_change(
    path: str, old: bytes | None, new: bytes | None, is_other_version: bool = False
) -> Change | None:
    if old is None or new is None:
        part = Part("", "the whole file") if old is None else Part("the whole file", "")
        return None if old is new else Change("file", [[part]], path, file=path)
    was, now = _steady(old), _steady(new)
    if is_other_version and path.endswith(".csv"):  # It may guard other text as a formula.
        was, now = (_NEEDLESS_GUARD.sub(b"", each) for each in (was, now))
    if was == now:
        return None
    suffix, lines = posixpath.splitext(path)[1], []
    drawings = [read_svg(each.decode(errors="replace")) for each in (old, new) if suffix == ".svg"]
    if drawings and drawings[0] is not None and drawings[1] is not None:
        seen = [
            (is_other_version and chart_content(d)) or svg_digest(d)
            for d in drawings
            if d is not None
        ]
        if seen[0] == seen[1]:
            return None
        lines = label_changes(svg_labels(drawings[0]), svg_labels(drawings[1]))
    elif b"\0" not in was + now:
        lines = line_changes(was.decode(errors="replace"), now.decode(errors="replace"))
    name = f"picture{re.sub(r'[^.a-zA-Z]', '', suffix)}"
    pictures = File(name, old), File(name, new)
    lines = lines or [[kept("Its content differs.")]]
    return Change("file", lines, path, file=path, pictures=pictures * is_image(pictures[0]))


def line_changes(old: str, new: str) -> list[Line]:
    was, now = old.splitlines(), new.splitlines()
    pairs = pair_up(was, now, lambda a, b: likeness(was[a], now[b]))
    parts = (Part("" if a is None else was[a], "" if b is None else now[b]) for a, b in pairs)
    return [marked(a.strip(), b.strip()) for a, b in parts if a.strip() != b.strip()]


def _steady(content: bytes) -> bytes:
    """Return a file's content without timestamps, random ids or differences in line endings."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(content)) as archive:
        # Compare an archive by its members' checksums, as it also stores when it was saved.
        members = (each for each in archive.infolist() if each.filename != "docProps/core.xml")
        checksums = (f"{each.filename}\0{each.CRC} {each.file_size}" for each in members)
        return "\0".join(checksums).encode()
    content = _DIFFERENT_EACH_TIME.sub(b"", content)
    return content if b"\0" in content else content.replace(b"\r\n", b"\n")
