"""Reads a published site from a folder or a URL, validating it and running none of its code."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import requests
from pydantic import BaseModel, ValidationError

from ashcore.engine.outcome import Result
from ashcore.errors import InputError
from ashcore.files.validation import describe
from ashcore.pages.model.downloads import MANIFEST_PATH, result_path
from ashcore.publish.manifest import FORMAT
from ashcore.results.decode import decode_values
from ashcore.results.encode import MAX_BYTES

_MAX_FILE_BYTES = 2 * MAX_BYTES
_CHUNK_BYTES = 2**20
_TIMEOUT_SECONDS = 60


class ManifestEntry(BaseModel):
    status: str
    publish: str = "all"  # Sites from before this field existed published everything.
    values: dict[str, Any] | None
    inputs: dict[str, dict[str, str]]
    uses: list[str] = []
    cells: str = ""
    memos: list[str] = []
    private_inputs: int = 0


class _Git(BaseModel):
    commit: str | None
    dirty: bool


class Manifest(BaseModel):
    versions: dict[str, str]
    git: _Git | None
    pages: list[str]
    analyses: dict[str, ManifestEntry]


class _Check(BaseModel):
    ok: bool
    message: str


class _Expression(BaseModel):
    page: str
    expression: str
    values: list[Any]
    params: list[Any] = []


class _StoredResult(BaseModel):
    values: dict[str, Any]
    output: str
    checks: list[_Check]
    warnings: list[dict[str, str]]
    expressions: list[_Expression] = []


class SiteResult(NamedTuple):
    result: Result
    expressions: dict[tuple[str, str], list[Any]]  # The key is (page, expression).
    params: dict[tuple[str, str], list[Any]]  # These say which combination gave each value.


class PublishedSite:
    def __init__(self, location: str) -> None:
        self._is_url = location.lower().startswith(("http://", "https://"))
        root = re.split(r"[#?]", location)[0] if self._is_url else location
        self.location = root.removesuffix(MANIFEST_PATH).removesuffix("index.html")
        self._session = requests.Session()
        if not self._is_url and not Path(self.location).is_dir():
            raise InputError(f"{location}: not a folder, nor an http or https address")

    def read(self, path: str) -> bytes | None:
        """Return a file's content, or None if the site has no such file."""
        content = bytearray()
        try:
            for chunk in self._chunks(path):
                content += chunk
                if len(content) > _MAX_FILE_BYTES:
                    raise OSError("it is larger than any file that a build writes")
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return None
        except requests.exceptions.ChunkedEncodingError:
            raise InputError(f"{self.location}: the response for {path} was cut short") from None
        except (OSError, ValueError) as error:
            raise InputError(f"{self.location}: cannot read {path}: {error}") from None
        return bytes(content)

    def files(self) -> list[str]:
        """List a folder's files, except hidden ones and those of another site inside it."""
        top = Path(self.location)
        paths = [] if self._is_url else [p.relative_to(top) for p in top.rglob("*") if p.is_file()]
        names = sorted(p.as_posix() for p in paths if not any(s[0] == "." for s in p.parts))
        inner = [n.removesuffix(MANIFEST_PATH) for n in names if n.endswith(f"/{MANIFEST_PATH}")]
        return [name for name in names if not name.startswith(tuple(inner))]

    def _chunks(self, path: str) -> Iterator[bytes]:
        if not self._is_url:
            with Path(self.location, path).open("rb") as file:
                yield from iter(lambda: file.read(_CHUNK_BYTES), b"")
            return
        url = f"{self.location.rstrip('/')}/{quote(path)}"
        with self._session.get(url, timeout=_TIMEOUT_SECONDS, stream=True) as response:
            if response.status_code in (404, 410):
                raise FileNotFoundError
            response.raise_for_status()
            yield from response.iter_content(_CHUNK_BYTES)

    def manifest(self) -> Manifest:
        place = f"{self.location.rstrip('/')}/{MANIFEST_PATH}"
        content = self.read(MANIFEST_PATH)
        if content is None:
            raise InputError(f"{place}: no manifest; give the root of a site built with ashcore")
        try:
            data = json.loads(content)
        except (ValueError, RecursionError):
            raise InputError(f"{place}: the manifest is not valid JSON") from None
        found = data.get("format") if isinstance(data, dict) else None
        if type(found) is not int or found < 1:
            raise InputError(f"{place}: not an ashcore manifest: it has no format version")
        if found > FORMAT:
            raise InputError(
                f"{place}: the manifest has format {found}, newer than this ashcore reads "
                f"({FORMAT}); upgrade ashcore"
            )
        try:
            return Manifest.model_validate(data)
        except ValidationError as error:
            path, cause = describe(error.errors()[0])
            raise InputError(f"{place}: {'.'.join(map(str, path))}: {cause}") from None

    def result(self, analysis: str) -> SiteResult | None:
        """Return an analysis' published result, or None if it is missing or damaged."""
        content = self.read(result_path(analysis))
        try:
            data = json.loads(content or b"")
            listed = _StoredResult.model_validate(data).expressions
            given = {(e.page, e.expression): decode_values({"": e.values})[""] for e in listed}
            result = Result.from_json(data)
            _ = result.values
        except (
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            ArithmeticError,
            RecursionError,
        ):
            return None
        return SiteResult(result, given, {(e.page, e.expression): e.params for e in listed})
