"""Reads a file as bytes or as text, in whichever encoding an editor or a spreadsheet saved it."""

import codecs
import logging
import os

from ashcore.errors import InputError

FilePath = str | os.PathLike[str]

MEGABYTE = 2**20
MAX_TEXT_BYTES = 64 * MEGABYTE

# chardet misreads short files if it may choose among all the encodings that it knows.
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "cp1252", "gb18030"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
]

log = logging.getLogger("ashcore")


def read_bytes(path: FilePath, name: str, limit: int = MAX_TEXT_BYTES) -> bytes:
    try:
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        raise InputError(f"{name}: no such file") from None
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(f"{name}: larger than the limit of {limit // MEGABYTE} MB")
    return data


def read_text(
    path: FilePath, name: str, limit: int = MAX_TEXT_BYTES, encoding: str | None = None
) -> str:
    """Return a file's text, with Unix newlines and no byte-order mark. Errors call it `name`."""
    data = read_bytes(path, name, limit)
    try:
        text = data.decode(encoding or encoding_of(data, name))
    except UnicodeError:
        cause = f"not {encoding or 'readable'} text; save the file as UTF-8"
        raise InputError(f"{name}: {cause}") from None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(data: bytes, name: str) -> str:
    import chardet  # Loading chardet takes 0.07 s, and most warm builds never need it.

    encoding = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, no_match_encoding=None
    )["encoding"]
    if encoding is None:
        advice = "save the file as UTF-8, with no control characters"
        raise InputError(f"{name}: not readable text; {advice}")
    if not encoding.lower().startswith(("ascii", "utf")):
        log.warning("%s is not UTF-8, and was read as %s", name, codecs.lookup(encoding).name)
    return encoding
