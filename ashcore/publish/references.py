"""Finds which files a built site links to or loads."""

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

_HTML_SUFFIXES = (".html", ".htm", ".svg")
_CODE_SUFFIXES = (".css", ".js", ".mjs")
_NOT_AN_ADDRESS = re.compile("alt|title|aria-label|id|class|name|download|value|data-values")
_IN_MARKDOWN = re.compile(r"""(?:\]\( *|\]: *|(?:href|src)=["'])<?([^)"'#?>\n]+)""")
_IMAGE = re.compile(r'<img [^<>]*?\bsrc="([^"]+)"')
_IN_CODE = re.compile(r"""url\(\s*([^"')]+?)\s*\)|["'`]([^"'`\\\n]+)["'`\\]""")


def referred_to(
    files: Collection[str], site: Path, site_url: str, contents: Iterable[tuple[str, str]]
) -> set[str]:
    """Return the site paths in `files` that a page, a script or a style sheet refers to.

    `contents` has further HTML to search, as (page's path, HTML). A mere mention does not count.
    """
    contents = list(contents)
    images = ((path, each) for path, html in contents for each in _IMAGE.findall(html))
    found = {f for path, each in images for f in _named_by(each, False, path, site_url, files)}
    files = set(files) - {each for each in found if not each.endswith(_HTML_SUFFIXES)}
    if found >= files:  # Usually every file is an image in a page, so the search can stop.
        return found
    names = [posixpath.basename(each) for each in files - found]
    spellings = {*names, *map(quote, names)}
    spellings |= {each.replace("&", "&amp;").replace(" ", "%20") for each in spellings}
    others = [path for path in _pages_and_code(site) if path not in files]
    waiting = [*contents, *((path, _read(site / path)) for path in others)]
    waiting += [(each, _read(site / each)) for each in found & files]
    for path, text in waiting:
        if not any(each in text for each in spellings):
            continue
        for address, is_in_code in _addresses(path, text):
            for file in _named_by(address, is_in_code, path, site_url, files) - found:
                found.add(file)
                if file.lower().endswith((*_HTML_SUFFIXES, *_CODE_SUFFIXES)):
                    waiting.append((file, _read(site / file)))
    return found


def addresses_in(markdown: str) -> set[str]:
    """Return the targets of a page's links and images, without their anchors."""
    return {unquote(each).strip() for each in _IN_MARKDOWN.findall(markdown)}


def pages_linked_from(name: str, markdown: str, pages: Collection[str]) -> set[str]:
    """Return those of `pages` that the page `name` links to. All are paths under docs/."""
    paths = (posixpath.join("/", posixpath.dirname(name), each) for each in addresses_in(markdown))
    linked = {posixpath.normpath(path)[1:] for path in paths}
    return {page for page in pages if not linked.isdisjoint({page, posixpath.splitext(page)[0]})}


def _pages_and_code(site: Path) -> Iterator[str]:
    """Yield the site's HTML, CSS and script files, except ours and the search index."""
    for folder, _, names in os.walk(site):
        for name in (n for n in names if n.lower().endswith((*_HTML_SUFFIXES, *_CODE_SUFFIXES))):
            path = Path(folder, name).relative_to(site).as_posix()
            if not path.startswith(("assets/ashcore/", "search/search_index")):
                yield path


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _addresses(path: str, text: str) -> Iterator[tuple[str, bool]]:
    """Yield each string that may be a URL, and whether it was found in a script or a style."""
    from selectolax.lexbor import LexborHTMLParser

    code = [text] if path.lower().endswith(_CODE_SUFFIXES) else []
    for node in () if code else LexborHTMLParser(text).css("*"):
        if node.tag in ("script", "style") and node.attributes.get("class") != "ash-provenance":
            code.append(node.text())
        for name, value in node.attributes.items():
            if value and not _NOT_AN_ADDRESS.fullmatch(name):
                code += [value] if name == "style" or name.startswith("on") else []
                listed = re.findall(r"(?:^|,)\s*([^\s,]+)", value) if name == "srcset" else [value]
                yield from ((each, False) for each in listed)
    for found in (found for each in code for found in _IN_CODE.finditer(each)):
        yield found[1] or found[2], True


def _named_by(
    address: str, is_in_code: bool, source: str, site_url: str, files: Collection[str]
) -> set[str]:
    if site_url and address.startswith(site_url):
        address = f"/{address.removeprefix(site_url)}"
    path = unquote(re.split(r"[?#]", address.strip())[0])
    if path.startswith("/"):
        path = path.removeprefix(urlsplit(site_url).path).lstrip("/")
    elif is_in_code:  # A script's base URL is unknown, so match any file that ends with the path.
        tail = re.sub(r"^(?:\.\.?/)+", "", path)
        return {each for each in files if f"/{each}".endswith(f"/{tail}")}
    else:
        path = posixpath.join(posixpath.dirname(source), path)
    return {each for each in [posixpath.normpath(path)] if each in files}
