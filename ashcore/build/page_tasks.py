"""Finds the pages that have cells before MkDocs converts any, so that they can run side by side."""

import re
from collections.abc import Iterable
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File
from mkdocs.utils.meta import get_data

from ashcore.engine.settings import Settings
from ashcore.engine.tasks.task import Task
from ashcore.hosts.mkdocs.conversion import SiteMarkdown
from ashcore.hosts.mkdocs.neighbours import is_translation
from ashcore.hosts.mkdocs.notebooks import NotebookFile
from ashcore.hosts.mkdocs.reading import false_metadata, is_left_alone, page_source, saved_text
from ashcore.pages.model.tags import CELL_INFO
from ashcore.pages.page_code import keys_written, task_of
from ashcore.pages.parse.scanner import Scan

_MAY_HAVE_CELLS = re.compile(f"{CELL_INFO}|--8<--")
_MAY_HAVE_NAME = re.compile(rb"\A(?:\xef\xbb\xbf)?---\s(?:(?!\n---).)*?ashcore", re.DOTALL)


def find_page_tasks(
    files: Iterable[File],
    markdown: SiteMarkdown,
    settings: Settings,
    other_texts: Iterable[str] = (),
) -> tuple[list[Task], dict[str, set[str]]]:
    """The tasks, and the keys that pages write after each name. Cells that another plugin adds
    are found, and run, only when their page is converted."""
    texts = [(file, saved_text(file)) for file in files]
    scans = []
    for file, text in texts:
        if isinstance(file, NotebookFile) or _MAY_HAVE_CELLS.search(text):
            body, meta = get_data(text)
            body = false_metadata(text) + body
            body = body if isinstance(file, NotebookFile) else markdown.with_includes(body)
            source = page_source(file, meta, body, settings)
            if (source.notebook or re.search(CELL_INFO, body)) and not is_left_alone(
                file, meta, settings
            ):
                scans.append(Scan(source, (), markdown.probe_for(source)))
    is_any_named = any("name" in str(scan.source.options) for scan in scans)
    used = keys_written([*(text for _, text in texts), *other_texts]) if is_any_named else {}
    return [task for scan in scans if (task := task_of(scan, used))], used


def named_page_tasks(
    config: MkDocsConfig, markdown: SiteMarkdown, settings: Settings
) -> list[Task]:
    """Analyses run before MkDocs lists the pages, and one may ask for a page's result by name."""
    docs = Path(config.docs_dir)
    paths = [path for path in sorted(docs.rglob("*.md")) if path.is_file()]
    named = [
        File(path.relative_to(docs).as_posix(), str(docs), config.site_dir, True)
        for path in paths
        if _MAY_HAVE_NAME.match(path.read_bytes())
        and not is_translation(path.relative_to(docs), config)
    ]
    others = (path.read_text("utf-8", errors="replace") for path in paths)
    return find_page_tasks(named, markdown, settings, others)[0]
