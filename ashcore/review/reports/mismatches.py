"""Writes the `mismatches` field of `verify --json`, which gives each difference exactly."""

from collections.abc import Iterator
from typing import Any

from ashcore.pages.model.downloads import MANIFEST_PATH, result_path
from ashcore.review.change import Change, overlaps
from ashcore.review.showing import ABSENT
from ashcore.review.verify.verification import Verification
from ashcore.review.wording import sides

_FIELDS = ("kind", "key", "published", "reproduced", "pages", "file")


def mismatches(done: Verification) -> list[dict[str, Any]]:
    return [dict(zip(_FIELDS, each, strict=True)) for each in _mismatches(done)]


def _mismatches(done: Verification) -> Iterator[tuple[str, str, Any, Any, list[str], str]]:
    shown = {
        page.name: {k for m in page.marks if m.exhibit or not m.is_block for k in m.keys}
        for page in done.live_pages
    }

    def pages_showing(key: str) -> list[str]:
        """Return the pages that show `key`. A bare task id gives every page that uses the task."""
        id_, _, rest = key.partition(".")
        name = done.tasks[id_].name
        users = dict.fromkeys(page.name for page in done.live_pages if name in page.uses)
        names = key, f"{name}.{rest}"
        if not rest:
            return list(users)
        return [page for page in users if any(overlaps(k, n) for k in shown[page] for n in names)]

    for each in done.differences:
        key, file = ".".join(each.steps), result_path(each.steps[0])
        yield each.kind, key, each.old, each.new, pages_showing(each.owner), file
    for each in done.in_downloads:
        kind, key = "value" if each.file == MANIFEST_PATH else "download", each.keys[0]
        yield kind, key, each.old, each.new, pages_showing(key), each.file
    for place, cause, _ in done.problems:
        yield "error", "", "built", cause, [place], ""
    for each in done.unexplained:
        places = [each.place] if each.place else []
        yield from (("page", *found, places, each.file) for found in _in_page(each))
    for each in done.claims:
        was = ABSENT if each.event == "added" else f"{each.expressions.old}: {each.old}"
        now = ABSENT if each.event == "removed" else f"{each.expressions.new}: {each.new}"
        if each.event != "false":  # A false claim is already listed as an error.
            yield "claim", "", was, now, [each.place], ""


def _in_page(change: Change) -> Iterator[tuple[str, str, str]]:
    """Yield (result key such as `a.mean`, published text, rebuilt text) for each changed line."""
    for was, now in map(sides, change.lines):
        if change.kind == "page":
            yield "", "a live page" if was else "(no live page)", now or ABSENT
        else:  # Equal sides mean a remark, such as "rows reordered", so use the title as `was`.
            was = change.title if was == now else was
            yield "".join(change.keys[:1]), was or ABSENT, now or ABSENT
