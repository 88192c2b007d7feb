"""Compares the copies of page text in the search index, the menus and plugins' own pages."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from html import unescape
from urllib.parse import unquote

from ashcore.document.reader import read_attributes
from ashcore.pages.html.boxes import START_OF_PANEL_DATA
from ashcore.review.change import Change
from ashcore.review.pages.book_changes import BuiltSite, is_catalog, published_page
from ashcore.review.pages.files import file_change, line_changes
from ashcore.review.pages.page import Page, ReadFile
from ashcore.review.pages.page_changes import page_changes
from ashcore.review.verify.site import Manifest
from ashcore.review.wording import Part, kept, likeness, marked

_CONTROLS = ".ash-control input, .ash-control option"
_POSITIONS = ("min", "max", "step", "value", "selected", "href")
_TAG = re.compile(r"</?[a-z]\w*>")


def search_changes(read: ReadFile, site: BuiltSite, pages: Mapping[str, Page]) -> Iterator[Change]:
    """Compare each search index. An edition in another language may have one of its own."""
    is_whole = len(pages) == len(site.pages)
    for found in sorted(site.folder.glob("**/search/search_index.js*")):
        file = found.relative_to(site.folder).as_posix()
        if (published := read(file)) == (built := found.read_bytes()):
            continue
        was, now = _entries(published), _entries(built)
        if not was:
            yield Change("search", [[kept("It is missing or damaged.")]], file, file=file)
            continue
        for entry in was | now:
            location = file.rpartition("search/")[0] + entry
            path = re.sub(r"(^|/)$", r"\1index.html", unquote(location.partition("#")[0]), count=1)
            page, texts = pages.get(path), Part(was.get(entry, ""), now.get(entry, ""))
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
    """Compare search texts, without their spaces, or only their numbers if ashcore's words vary."""
    is_ours = page and is_catalog(page.name)
    if page and page.is_other_version:
        texts = Part(*("" if is_ours else ",".join(re.findall(r"\d+", each)) for each in texts))
    if (is_ours and "Notice" in "".join(texts)) or (page and b"ash-volatile" in page.html):
        return False
    return "".join(texts.old.split()) != "".join(texts.new.split())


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


def panel_changes(old: Page, new: Page) -> Iterator[Change]:
    """Compare what the panel says of each analysis, and of each value's name and loops."""
    facts = [
        (f"the {fact} of {name}", old.reading.panels.get(name, {}).get(fact, ""), now)
        for name, about in new.reading.panels.items()
        for fact, now in about.items()
        if fact == "code" or not new.is_other_version
    ]
    if not new.is_other_version:
        shown = dict.fromkeys(re.findall(r'data-ash="?(\d+)', new.html.decode(errors="replace")))
        was, now = ("\n".join(p.reading.origin(at).details for at in shown) for p in (old, new))
        facts.append(("a value's name or loop", was, now))
    for subject, was, now in facts:
        if lines := line_changes(was, now):
            yield Change("code", lines, f"In the panel, {subject}", new.name, new.name, new.path)


def control_changes(old: Page, new: Page) -> Iterator[Change]:
    """Compare what a reader cannot see: the positions of controls, and where downloads lead."""

    def unseen(page: Page) -> str:
        passages = (each for each in page.reading.blocks if each.kind == "passage")
        texts = [page.html.decode(errors="replace")]
        texts += (html for each in passages for html in page.combinations(each).values())
        selector = _CONTROLS if page.is_other_version else f"{_CONTROLS}, figcaption .ash-download"
        return "\n".join(read_attributes("".join(texts), selector, _POSITIONS))

    if lines := line_changes(unseen(old), unseen(new)):
        yield Change(
            "markup", lines, "In a control or a download's link", new.name, new.name, new.path
        )


def translated_download_changes(old: Page, new: Page) -> Iterator[Change]:
    for path, content in new.live.translated_files().items() if new.live else ():
        published = old.read_file(path)
        if published is None and new.is_other_version:  # That version may offer no such copy.
            continue
        if change := file_change(path, published, content, new.is_other_version):
            yield replace(change, page=new.name, place=new.name)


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
            new = Page(path, path, html, site.read, is_other_version=site.is_other_version)
            yield from page_changes(published_page(new, read(path) or b"", read), new)
