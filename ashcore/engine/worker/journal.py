"""What a worker tells the engine, a line of JSON at a time.

Lines are appended as things happen, so they survive a crash and forked children add their own.
"""

import json
import os
from contextlib import suppress
from typing import Any

JOB_FILE = "job.json"
JOURNAL_FILE = "journal.jsonl"
VALUES_FILE = "values.json"

Event = list[Any]  # its kind, then its details


class Journal:
    def __init__(self, job_folder: str) -> None:
        path = os.path.join(job_folder, JOURNAL_FILE)
        self._descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)

    def add(self, kind: str, *details: object) -> None:
        os.write(self._descriptor, json.dumps([kind, *details]).encode() + b"\n")


def read_journal(job_folder: str) -> list[Event]:
    events = []
    with suppress(FileNotFoundError), open(os.path.join(job_folder, JOURNAL_FILE), "rb") as file:
        events = [json.loads(line) for line in file if line.endswith(b"\n")]
    return events
