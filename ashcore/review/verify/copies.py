"""Compares the copies of page text in the search index, the menus and plugins' own pages."""

import json
import re
from collections.abc import Iterator, Mapping
from html import unescape
from urllib.parse import unquote

from ashcore.pages.html.boxes import START_OF_PANEL_DATA
from ashcore.review.change import Change
from ashcore.review.pages.book_changes import BuiltSite, is_catalog
from ashcore.review.pages.page import Page, ReadFile
from ashcore.review.pages.page_changes import page_changes
from ashcore.review.verify.site import Manifest
from ashcore.review.wording import Part, kept, likeness, marked

_SEARCH_INDEXES = ("search/search_index.json", "search/search_index.js")
_TAG = re.compile(r"</?[a-z]\w*>")


def search_changes(read: ReadFile, site: BuiltSite, pages: Mapping[str, Page]) -> Iterator[Change]:
    is_whole = len(pages) == len(site.pages)
    for file in _SEARCH_INDEXES:
        if (built := site.read(file)) is None or (published := read(file)) == built:
            continue
        was, now = _entries(published), _entries(built)
        if not was:
            yield Change("search", [[kept("It is missing or damaged.")]], file, file=file)
            continue
        for location in was | now:
            path = re.sub(r"(^|/)$", r"\1index.html", unquote(location.partition("#")[0]), count=1)
            page, texts = pages.get(path), Part(was.get(location, ""), now.get(location, ""))
            if (page or is_whole) and texts.old != texts.new and _differ(texts, page):
                name, title = page.name if page else "", f"In the search index, at /{location}"
                yield Change("search", [marked(*texts)], title, name, name, file)


def _entries(index: bytes | None) -> dict[str, str]:
    texts: dict[str, str] = {}
    try:
        for entry in json.loads((index or b"").removeprefix(b"var __index = "))["docs"]:
            text = f"{entry['title']} {entry['text']}".partition(START_OF_PANEL_DATA)[0]
            words = unescape(_TAG.sub(" ", text)).split()
            location = str(entry["location"])
            texts[location] = " ".join([*texts.get(location, "").split(), *words])
    except (ValueError, LookupError, TypeError, RecursionError):
        return {}
    return texts


def _differ(texts: Part, page: Page | None) -> bool:
    """Compare search texts, ignoring spaces and download links, which vary between releases."""
    has_notice = page and is_catalog(page.name) and "Notice" in "".join(texts)
    if has_notice or (page and b"ash-volatile" in page.html):
        return False
    squeezed = ["".join(text.split()) for text in texts]
    for words in page.reading.downloads if page else ():
        squeezed = [text.replace("".join(words.split()), "") for text in squeezed]
    return squeezed[0] != squeezed[1]


def theme_changes(old: Mapping[str, Page], new: Mapping[str, Page]) -> Iterator[Change]:
    """Yield menu or footer text that the site has and the checkout lacks, each text once."""
    said: set[str] = set()
    for path in (each for each in new if each in old and has_same_theme(old[each], new[each])):
        was, now = old[path].reading.around, new[path].reading.around
        missing = [text for text in now if now.count(text) > was.count(text)]
        for text in (each for each in was if each not in now and each not in said):
            said.add(text)
            nearest = max(missing, key=lambda other: likeness(text, other), default="")
            name = new[path].name
            yield Change("theme", [marked(text, nearest)], "Outside the article", name, name, path)


def description_changes(old: Mapping[str, Page], new: Mapping[str, Page]) -> Iterator[Change]:
    for path in (each for each in new if each in old and has_same_theme(old[each], new[each])):
        was, now, name = (
            old[path].reading.description,
            new[path].reading.description,
            new[path].name,
        )
        if was and was.split() != now.split():
            yield Change("theme", [marked(was, now)], "In the page's description", name, name, path)


def input_changes(pages: Mapping[str, Page], manifest: Manifest) -> Iterator[Change]:
    """Yield each input whose digest in a published panel is not the one in the site's manifest."""
    files = (each.inputs.get("files", {}) for each in manifest.analyses.values())
    listed = {f"{digest[:12]}  {name}" for each in files for name, digest in each.items()}
    for path, page in pages.items():
        for line in (each for each in dict.fromkeys(page.reading.inputs) if each not in listed):
            said = [[kept(f"The panel lists {line}, and the manifest does not.")]]
            yield Change("code", said, "An input's digest", page.name, page.name, path)


def has_same_theme(old: Page, new: Page) -> bool:
    return old.reading.generator == new.reading.generator


def added_page_changes(read: ReadFile, site: BuiltSite) -> Iterator[Change]:
    """Compare the pages that plugins generate, such as a print page with the whole book."""
    for file in sorted(site.folder.rglob("*.html")):
        path = file.relative_to(site.folder).as_posix()
        is_own = path in site.pages or path.startswith("results/") or (site.docs / path).exists()
        if not is_own and b"data-ash=" in (html := file.read_bytes()):
            old, new = Page(path, path, read(path) or b"", read), Page(path, path, html, site.read)
            yield from page_changes(old, new)
