"""Opening a story, in ashcore's own format or in ink."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, overload

from ashcore.files.documents import Document, load_document
from ashcore.story.ink.language.compiler import compile_ink
from ashcore.story.ink.language.script import InkStory
from ashcore.story.native.reading import own_story
from ashcore.story.native.story import Story

Source = str | os.PathLike[str] | Mapping[str, Any]


@overload
def load_story(source: Mapping[str, Any], *, allow_undeclared: bool = False) -> Story: ...
@overload
def load_story(source: str | os.PathLike[str], *, allow_undeclared: bool = False) -> Any: ...
def load_story(source: Source, *, allow_undeclared: bool = False) -> Any:
    """Read a story from a JSON or YAML file, or from the same data in a mapping.

    The result is a `Story`, or an `InkStory` for a `.ink` file or compiled ink. Raises InputError
    with the place and cause of each mistake. With `allow_undeclared`, an undeclared name in a
    condition of a `Story` reads as 0.
    """
    if not isinstance(source, Mapping) and is_ink_source(source):
        return compile_ink(Path(source))
    document = story_document(source)
    if is_compiled_ink(document):
        return InkStory(document.data, document.name)
    return own_story(document, allow_undeclared)


def story_document(source: Source) -> Document:
    if isinstance(source, Mapping):
        return Document(dict(source), "story")
    return load_document(source, keep_text=True)


def is_ink_source(source: Source) -> bool:
    return not isinstance(source, Mapping) and Path(source).suffix.lower() == ".ink"


def is_compiled_ink(document: Document) -> bool:
    return isinstance(document.data, dict) and "inkVersion" in document.data
