"""Reuses a stored result when only comments or blank lines have changed in the task's code."""

import inspect
import io
import re
import tokenize
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

from ashcore.engine.cache.places import Places
from ashcore.engine.digests import digest_data
from ashcore.engine.outcome import Code, Input, Result, TaskOutcome


def outline(path: str) -> tuple[str, ...]:
    """Return a digest of a module without its comments, and the numbers of its lines of code."""
    try:
        with tokenize.open(path) as file:
            return _outline(file.read())
    except (OSError, SyntaxError, ValueError, tokenize.TokenError):
        return ()


@lru_cache(maxsize=1024)
def _outline(text: str) -> tuple[str, ...]:
    lines: list[str | None] = [*text.split("\n")]
    may_have_comments = "#" in text or "\n\n" in text
    for token in tokenize.generate_tokens(io.StringIO(text).readline) if may_have_comments else ():
        row, column = token.start
        if token.type in (tokenize.COMMENT, tokenize.NL) and row <= len(lines):
            lines[row - 1] = (lines[row - 1] or "")[:column].rstrip() or None
    kept = {row: line for row, line in enumerate(lines, 1) if line is not None}
    return digest_data(list(kept.values())), ",".join(map(str, kept))


def reuse_if_only_comments_changed(
    stored: TaskOutcome, changes: list[tuple[Input, Input]], places: Places
) -> TaskOutcome | None:
    """Return the stored outcome with its line numbers updated, or None if any code changed."""
    if stored.result is None:
        return None
    result, renewed = stored.result, {}
    for was, now in changes:
        new = outline(places.path(was.name)) if was.kind == "source" and was.detail else ()
        if not new or new[0] != was.detail[0]:
            return None
        renewed[was] = now._replace(detail=new)
        moved = dict(zip(was.detail[1].split(","), new[1].split(","), strict=True))
        result = _renumbered(result, was.name, moved.get, stored.task.script is not None, places)
    return replace(stored, result=result, inputs=[renewed.get(i, i) for i in stored.inputs])


def _renumbered(
    result: Result, file: str, moved: Callable[[str, str], str], is_script: bool, places: Places
) -> Result:
    place = re.compile(rf"(?<=^{re.escape(file)}:)\d+$")
    renumber = partial(place.sub, lambda line: moved(line[0], line[0]))
    checks = [check._replace(place=renumber(check.place)) for check in result.checks]
    code = result.code
    if code and code.file == file:
        with tokenize.open(places.path(file)) as source:
            lines = source.readlines()
        line = 1 if is_script else int(moved(str(code.line), str(code.line)))
        block = lines if is_script else inspect.getblock(lines[line - 1 :])
        code = Code(file, line, "".join(block))
    return replace(result, checks=checks, code=code)
