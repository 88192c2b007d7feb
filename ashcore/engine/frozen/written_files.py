"""Keeps the published files that a task wrote, such as a plot under docs/, and puts them back."""

import base64
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ashcore.engine import git
from ashcore.engine.cache.store import CACHE_FOLDER, Cache
from ashcore.engine.frozen.digests import with_lf
from ashcore.engine.frozen.record import Record, record_name
from ashcore.engine.worker.disk import digest_of
from ashcore.errors import InputError
from ashcore.files.writing import write_whole

_MEMO = "frozen-files"


def packed(content: bytes) -> dict[str, Any]:
    with suppress(UnicodeDecodeError):
        if b"\0" not in content:
            return {"lines": with_lf(content).decode().split("\n")}
    return {"base64": base64.b64encode(content).decode()}


def _unpacked(data: dict[str, Any]) -> bytes:
    return (
        "\n".join(data["lines"]).encode() if "lines" in data else base64.b64decode(data["base64"])
    )


def restore_files(root: Path, records: Iterable[Record]) -> None:
    """Write the files of these frozen results, as running their tasks would.

    A file that a task's earlier frozen result put here, and that this one lacks, is removed,
    unless git has come to track it.
    """
    cache = Cache(root / CACHE_FOLDER)
    before = cache.recall(_MEMO)  # This maps a file that we created to its task's file and digest.
    created = dict(before)
    for record in records:
        for name, (owner, digest) in before.items():
            if owner == record.file and name not in record.files:
                del created[name]
                is_ours = digest_of(str(root / name), as_source=False) == digest
                if is_ours and str(root / name) not in git.in_a_clone(root):
                    (root / name).unlink()
        for name, data in record.files.items():
            path, content = root / name, _unpacked(data)
            if not path.resolve().is_relative_to(root) or ".git" in name.lower().split("/"):
                raise InputError(f"{record_name(record.file)}: {name} is no file of this book")
            is_new = not path.is_file()
            if is_new or with_lf(path.read_bytes()) != with_lf(content):
                write_whole(path, content, name)
                if is_new or name in created:
                    created[name] = record.file, digest_of(str(path), as_source=False)
    if created != before:
        cache.remember(_MEMO, created)
