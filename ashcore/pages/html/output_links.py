"""Mends the links in HTML that code produced, which start from the page's own folder.

MkDocs does this for links in prose, since a page is often published one folder deeper than its
source.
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
