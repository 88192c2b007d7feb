"""Writes a file whole or not at all."""

import os
import secrets
import shutil
from pathlib import Path

from ashcore.errors import InputError


def write_whole(path: Path, content: bytes, shown_as: str) -> None:
    """Replace a file in one step, so that a killed process leaves the old one or the new one."""
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    except OSError as error:
        raise InputError(f"{shown_as} cannot be written: {error.strerror}") from None
    finally:
        if partial.exists():
            partial.unlink()
