"""Computes digests that are the same on every system, and slow ones for what is private."""

import hashlib
from typing import Any

from ashcore.engine.cache.fingerprints import Fingerprints
from ashcore.engine.digests import digest_data
from ashcore.engine.worker import disk

SLOW = "scrypt:"

_CHUNK_BYTES = 2**20
_SNIFFED_BYTES = 8000  # Git takes a file for text if this many bytes at its start have no zero.
_MOST_REMEMBERED = 50_000


class PortableDigests:
    """Computes digests, and keeps those that took long in `memo`, which the caller may store."""

    def __init__(self, look: Fingerprints, memo: dict[str, Any]) -> None:
        self.look = look
        self.memo = memo if len(memo) < _MOST_REMEMBERED else {}

    def of_file(self, path: str) -> str:
        """Return a file's SHA-256, with CRLF as LF in a text file, since git may convert them."""
        exact = self.look.hash_file(path)
        if exact in (disk.ABSENT, disk.FOLDER, "special", "unreadable"):
            return exact
        if exact not in self.memo:
            try:
                found = _text_digest(path) or exact
            except OSError:
                return "unreadable"
            if self.look.hash_file(path) != exact:  # The file changed while it was read.
                return found
            self.memo[exact] = found
        return str(self.memo[exact])

    def slow(self, secret: str, salt: str) -> str:
        """Return a digest that takes a tenth of a second, so that guesses are costly to test."""
        key = digest_data([salt, secret])
        if key not in self.memo:
            given = secret.encode(errors="backslashreplace")
            made = hashlib.scrypt(given, salt=salt.encode(), n=2**15, r=8, p=1, maxmem=2**26)
            self.memo[key] = SLOW + made.hex()[:32]
        return str(self.memo[key])

    def matches(self, state: str, digest: str, salt: str) -> bool:
        return digest == (self.slow(state, salt) if digest.startswith(SLOW) else state)


def short_digest(name: str, salt: str, digits: int = 8) -> str:
    """Return a few digits by which a file's name can be recognised, and not read."""
    return digest_data([salt, name.casefold()])[:digits]


def with_lf(content: bytes) -> bytes:
    return content if b"\0" in content[:_SNIFFED_BYTES] else content.replace(b"\r\n", b"\n")


def _text_digest(path: str) -> str:
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        if b"\0" in file.read(_SNIFFED_BYTES):
            return ""
        file.seek(0)
        while chunk := file.read(_CHUNK_BYTES):
            while chunk.endswith(b"\r") and (more := file.read(1)):
                chunk += more
            digest.update(chunk.replace(b"\r\n", b"\n"))
    return digest.hexdigest()
