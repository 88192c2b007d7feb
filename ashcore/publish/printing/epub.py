"""Packs the book's chapters and pictures into an EPUB 3 file."""

import io
import uuid
import xml.etree.ElementTree as ET
import zipfile
from html import escape
from importlib.resources import files as package_files

from ashcore.document.nodes import Node
from ashcore.publish.printing.code_colours import COLOURS
from ashcore.publish.printing.manuscript import Division, Manuscript
from ashcore.publish.printing.pictures import MEDIA_TYPES
from ashcore.publish.printing.text import printable, title_of
from ashcore.publish.printing.xhtml import XHTML_NAMESPACE, element, xhtml_of
from ashcore.publish.site_files import maths_font

_XML = '<?xml version="1.0" encoding="utf-8"?>\n'
_CONTAINER = (
    f'{_XML}<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
    '<rootfiles><rootfile full-path="book/book.opf" media-type="application/oebps-package+xml"/>'
    "</rootfiles></container>"
)
_TYPES = {**MEDIA_TYPES, "xhtml": "application/xhtml+xml", "css": "text/css", "ttf": "font/ttf"}


def epub_of(manuscript: Manuscript) -> bytes:
    title = printable(manuscript.title_page.title)
    documents = {
        "title.xhtml": _document(manuscript, title, _title_page(manuscript)),
        "contents.xhtml": _document(manuscript, title, _contents(manuscript)),
    }
    for division in manuscript.divisions:
        own = title_of(division.heading).strip() or title
        documents[f"{division.id}.xhtml"] = _document(manuscript, own, _body(division, manuscript))
    font_rule, _, style = (package_files(__package__) / "epub.css").read_text().partition("\n")
    style += "".join(f"pre .{token} {{ color: {colour}; }}\n" for token, colour in COLOURS.items())
    has_maths = any(b"<math " in each for each in documents.values())
    files = {
        **documents,
        "book.css": (f"{font_rule}\n{style}" if has_maths else style).encode(),
        **({"maths.ttf": maths_font()} if has_maths else {}),
        **manuscript.pictures.files,
    }
    files["book.opf"] = _package(manuscript, files)
    packed = io.BytesIO()
    # Entries keep the default date, 1980, to be repeatable.
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(zipfile.ZipInfo("mimetype"), "application/epub+zip")
        inside = {f"book/{name}": content for name, content in files.items()}
        for name, content in {"META-INF/container.xml": _CONTAINER.encode(), **inside}.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _document(manuscript: Manuscript, title: str, body: ET.Element) -> bytes:
    language = escape(manuscript.language)
    return (
        f'{_XML}<!DOCTYPE html>\n<html xmlns="{XHTML_NAMESPACE}" '
        f'xmlns:epub="http://www.idpf.org/2007/ops" lang="{language}" xml:lang="{language}">'
        f'<head><title>{escape(title)}</title><link rel="stylesheet" href="book.css"/></head>'
        f"<body>{ET.tostring(body, encoding='unicode')}</body></html>"
    ).encode()


def _title_page(manuscript: Manuscript) -> ET.Element:
    about, page = manuscript.title_page, element("section", kind="opening")
    page.append(element("h1", about.title))
    page.extend(element("p", each) for each in (about.description, about.author) if each)
    return page


def _contents(manuscript: Manuscript) -> ET.Element:
    nav = element("nav")
    nav.set("epub:type", "toc")
    nav.append(element("h1", manuscript.words("Contents")))
    open_items = [nav]
    for division in manuscript.divisions:
        del open_items[division.depth :]
        file = f"{division.id}.xhtml"
        open_items.append(_entry(open_items[-1], division.heading, file))
        for heading in division.body.parts("heading"):
            if heading.number == 2 and heading.id:
                _entry(open_items[-1], heading, f"{file}#{heading.id}")
    return nav


def _entry(parent: ET.Element, heading: Node, address: str) -> ET.Element:
    if parent[-1].tag != "ol":
        parent.append(element("ol"))
    parent[-1].append(item := element("li"))
    item.append(element("a", title_of(heading).strip() or "…", href=address))
    return item


def _body(division: Division, manuscript: Manuscript) -> ET.Element:
    kind = "" if division.kind == "chapter" else "opening"
    section = element("section", kind=kind, id=division.id)
    section.extend(map(xhtml_of, [division.heading, *division.body.children]))
    for number, note in enumerate(map(xhtml_of, division.footnotes.values()), 1):
        note.attrib |= {"class": "footnote", "epub:type": "footnote"}
        for first in note.findall("p")[:1]:
            first.text = f"{number}. {(first.text or '').lstrip()}"
        section.append(note)
    for link in section.iter("a"):
        if (address := link.attrib["href"]).startswith("#"):
            link.set("href", f"{manuscript.owners.get(address[1:], division).id}.xhtml{address}")
    return section


def _package(manuscript: Manuscript, files: dict[str, bytes]) -> bytes:
    about = manuscript.title_page
    name = f"{about.site_url} {about.title} {manuscript.language}"
    identity = uuid.uuid5(uuid.NAMESPACE_URL, name)
    fields = {
        "title": about.title,
        "language": manuscript.language,
        "creator": about.author,
        "description": about.description,
    }
    texts = {name: escape(printable(text)) for name, text in fields.items() if text}
    metadata = "".join(f"<dc:{name}>{text}</dc:{name}>" for name, text in texts.items())
    items, spine = [], []
    for number, (name, content) in enumerate(files.items()):
        is_document = name.endswith(".xhtml")
        feature = "nav" if name == "contents.xhtml" else "mathml" * (b"<math " in content)
        properties = f' properties="{feature}"' if feature and is_document else ""
        kind = _TYPES[name.rpartition(".")[2]]
        items.append(f'<item id="f{number}" href="{name}" media-type="{kind}"{properties}/>')
        spine += [f'<itemref idref="f{number}"/>'] if is_document else []
    return (
        f'{_XML}<package xmlns="http://www.idpf.org/2007/opf" version="3.0" unique-identifier="id">'
        '<metadata xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f'<dc:identifier id="id">{identity.urn}</dc:identifier>{metadata}'
        f'<meta property="dcterms:modified">{manuscript.date:%Y-%m-%dT%H:%M:%SZ}</meta></metadata>'
        f"<manifest>{''.join(items)}</manifest><spine>{''.join(spine)}</spine></package>"
    ).encode()
