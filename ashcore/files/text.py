"""A file's text, whichever way an editor or spreadsheet encoded it."""

import codecs
import os

from ashcore.errors import InputError

MEGABYTE = 2**20
MAX_TEXT_BYTES = 64 * MEGABYTE

# UTF-32 first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_bytes(path: str | os.PathLike[str], name: str, limit: int = MAX_TEXT_BYTES) -> bytes:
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


def read_text(path: str | os.PathLike[str], name: str, limit: int = MAX_TEXT_BYTES) -> str:
    """The text with plain newlines and no byte-order mark. Errors call the file `name`."""
    data = read_bytes(path, name, limit)
    encoding = _encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name}:{line}: not valid {encoding.upper()} text; save the file as UTF-8"
        ) from None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Unmarked UTF-16 shows in the zero half of its first character.
    if len(data) > 1 and data[:2].count(0) == 1:
        return "utf-16-le" if data[0] else "utf-16-be"
    return "utf-8"
