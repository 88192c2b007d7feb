"""Computes digests of JSON data and of ashcore's own source code."""

import hashlib
import json
from functools import cache
from pathlib import Path

from ashcore.engine.worker.disk import digest_of

ASHCORE_FOLDER = str(Path(__file__).parents[1])


def digest_data(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()


@cache  # A preview server keeps running the code that it started with, so hash it once.
def own_code_digest(subpackage: str) -> str:
    files = sorted(Path(ASHCORE_FOLDER, subpackage).rglob("*.py"))
    return digest_data([digest_of(str(file), as_source=True) for file in files])
