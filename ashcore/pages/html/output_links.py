"""Corrects relative links in HTML that a cell produced, so that they work in the built site.

MkDocs often publishes `a.md` as `a/index.html`, one folder deeper, but adjusts only Markdown links.
"""

import os
import re
from html import unescape
from pathlib import Path
from urllib.parse import quote, unquote

from ashcore.pages.html import late

_RELATIVE_ADDRESS = re.compile(
    r"""(<\w[^<>]*?\s(?:href|src)=(["']))([^"'<>:?#/][^"<>:?#]*?)(?=[?#]|\2)"""
)


def with_site_links(html: str, page_file: Path, docs: Path, page_url: str) -> str:
    """Correct each relative link that names a file under `docs`, and leave other links alone."""

    def mended(found: re.Match[str]) -> str:
        file = Path(os.path.normpath(page_file.parent / unquote(unescape(found[3]))))
        if not (file.is_relative_to(docs) and os.path.isfile(file)) or file.suffix == ".md":
            return found[0]
        return found[1] + late.link(page_url, quote(file.relative_to(docs).as_posix()))

    return _RELATIVE_ADDRESS.sub(mended, html)
