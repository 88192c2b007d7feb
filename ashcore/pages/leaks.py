"""Finds tags of ours that reached finished HTML outside code."""

import re
from collections.abc import Collection
from html import unescape
from urllib.parse import unquote_plus

from ashcore.pages.model.tags import OWN_BLOCKS
from ashcore.pages.parse.probe import LITERAL_HTML

_TAG = re.compile(r"\{\{(?:(?!\{\{).){1,400}?\}\}|\{%(?:(?!\{%).){1,400}?%\}", re.DOTALL)
_KEYWORD = re.compile(rf"\{{%[-+]?\s*((?:end)?(?:{'|'.join(OWN_BLOCKS)}))\b")
_USE = re.compile(r"(?<![\w.])([^\W\d]\w*)([.\[]\w*|\()")
_IN_ADDRESS = re.compile(r"%7B%7B[\w%.+~/-]{1,400}?%7D%7D")
_TABLE_OF_CONTENTS = re.compile(r'<div class="toc">.*?</div>', re.DOTALL)  # it drops `<code>`


def tags_in(text: str, names: Collection[str]) -> dict[str, str]:
    """Each tag of ours, under the first thing of ours in it, which Markdown leaves as it is."""
    found = {}
    for tag in _TAG.findall(text) if "{{" in text or "{%" in text else ():
        uses = [a + b for a, b in _USE.findall(tag) if (a + b if b == "(" else a) in names]
        if ours := [*_KEYWORD.findall(tag), *uses]:
            found[ours[0]] = " ".join(unescape(tag).split())
    return found


def leaked_tags(html: str, names: Collection[str]) -> dict[str, str]:
    html = _IN_ADDRESS.sub(lambda found: unquote_plus(found[0]), html) if "%7B" in html else html
    if "{{" not in html and "{%" not in html:
        return {}
    return tags_in(_TABLE_OF_CONTENTS.sub(" ", LITERAL_HTML.sub(" ", html)), names)
