"""Records the database files that `sqlite3` reads and writes, as SQLite opens them from C."""

import functools
import os
from typing import Any

from .tracer import Tracer


def trace_sqlite(sqlite3: Any, tracer: Tracer) -> None:
    writes = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
    original = sqlite3.connect

    def read_database(name: Any) -> str | None:
        path = _database_path(os.fsdecode(name))
        if path:
            tracer.read(path)
            tracer.read(f"{path}-wal", "log")  # Recent commits may be only in the log.
        return path and os.path.abspath(path)

    @functools.wraps(original)
    def connect(database: Any, *arguments: Any, **options: Any) -> Any:
        paths = [read_database(database)]

        def watch(action: int, first: str | None, _: object, schema: str | None, __: object) -> Any:
            if action == sqlite3.SQLITE_ATTACH and first is None:
                tracer.cannot_trace("attaches a database named by a parameter")
            elif action == sqlite3.SQLITE_ATTACH:
                paths.append(read_database(first))
            elif action in writes and schema != "temp":
                for path in filter(None, paths[:1] if schema == "main" else paths[1:]):
                    tracer.wrote(path)
                    tracer.wrote(f"{path}-wal")
            return sqlite3.SQLITE_OK

        connection = original(database, *arguments, **options)
        connection.set_authorizer(watch)
        return connection

    sqlite3.connect = sqlite3.dbapi2.connect = connect


def _database_path(name: str) -> str | None:
    if name.startswith("file:"):
        from urllib.parse import urlsplit
        from urllib.request import url2pathname

        uri = urlsplit(name)
        name = "" if "mode=memory" in uri.query else url2pathname(uri.path)
    return None if name in ("", ":memory:") else name
