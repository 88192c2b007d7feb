"""Gives each edition a search index of its own, in which a chapter comes first for its terms."""

import json
import logging
import re
from pathlib import Path
from typing import Any

import jieba
from mkdocs.plugins import event_priority

_INDEX = "search/search_index.json"
_INDEXED = re.compile(r"\*([^*]+)\*+\{\{ indexed\(")
_DEFINITION = re.compile(r'(?s)\{% box "definition".*?\{% endbox %\}')
_BOLD = re.compile(r"\*\*([^*]+)\*\*")

jieba.setLogLevel(logging.WARNING)  # It would report on its dictionary in every command.


def on_page_markdown(markdown: str, *, page: Any, **_: Any) -> None:
    """Add the terms that a chapter defines to its tags, which count most in a search."""
    if "tags" in page.meta:
        terms = _INDEXED.findall(markdown) + _BOLD.findall("".join(_DEFINITION.findall(markdown)))
        page.meta["tags"] = [*dict.fromkeys(" ".join(t.split()) for t in page.meta["tags"] + terms)]
        for tag in (each for each in page.meta["tags"] if not each.isascii()):
            jieba.add_word(tag)  # This keeps it in one piece when Chinese is cut into words.


@event_priority(-200)  # The i18n plugin has just joined the editions' entries in one index.
def on_post_build(*, config: Any) -> None:
    i18n, site = config.plugins["i18n"], Path(config.site_dir)
    others = [each for each in i18n.build_languages if each != i18n.default_language]
    if i18n.building or not others or not (site / _INDEX).exists():
        return
    index = json.loads((site / _INDEX).read_text(encoding="utf-8"))
    for folder in (*(f"{each}/" for each in others), ""):
        own = [each for each in index["docs"] if each["location"].startswith(folder)]
        index["docs"] = [each for each in index["docs"] if not each["location"].startswith(folder)]
        moved = [each | {"location": each["location"].removeprefix(folder)} for each in own]
        (site / folder / _INDEX).parent.mkdir(exist_ok=True)
        text = json.dumps(index | {"docs": moved}, ensure_ascii=False, separators=(",", ":"))
        (site / folder / _INDEX).write_text(text, encoding="utf-8")
