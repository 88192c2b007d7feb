"""Libraries that open files from native code, where Python's audit events do not see it."""

import functools
import glob
import os
from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import disk
from .tracer import Tracer

# Public functions and classes whose first argument is a path, a pattern or a list of them.
_READERS = {
    "pyarrow": ("memory_map", "input_stream"),
    "pyarrow.parquet": (
        *("read_table", "read_pandas", "read_schema", "read_metadata"),
        *("ParquetFile", "ParquetDataset"),
    ),
    "pyarrow.dataset": ("dataset", "parquet_dataset"),
    "pyarrow.csv": ("read_csv", "open_csv"),
    "pyarrow.json": ("read_json",),
    "pyarrow.feather": ("read_table", "read_feather"),
    "pyarrow.orc": ("read_table", "ORCFile"),
    "pyarrow.ipc": ("open_file", "open_stream"),
    "polars": (
        *("read_csv", "read_parquet", "read_ipc", "read_json", "read_ndjson", "read_avro"),
        *("read_excel", "read_ods", "read_ipc_stream", "read_parquet_schema", "read_lines"),
        *("scan_csv", "scan_parquet", "scan_ipc", "scan_ndjson", "scan_lines"),
    ),
    "lxml.etree": ("parse",),
}
_PATH_KEYWORDS = ("source", "path", "path_or_paths", "input_file", "where", "file")
_OPAQUE = {
    *("duckdb", "h5py", "tables", "netCDF4", "cv2", "rasterio", "fiona", "pyogrio", "osgeo"),
    *("apsw", "deltalake", "lmdb", "soundfile", "pyreadstat", "pyreadr", "python_calamine"),
    *("psycopg", "psycopg2", "MySQLdb", "pyodbc", "rpy2", "dbm", "safetensors", "onnxruntime"),
}
_FRESH_PROCESSES = {
    *(f"multiprocessing.popen_{way}" for way in ("spawn_posix", "spawn_win32", "forkserver")),
    "joblib.externals.loky.backend.popen_loky_posix",
}


def is_of_interest(module: str) -> bool:
    return module in _READERS or module in _OPAQUE | _FRESH_PROCESSES or module == "sqlite3"


def patch(module: ModuleType, tracer: Tracer) -> None:
    name = module.__name__
    if name == "sqlite3":
        _trace_sqlite(module, tracer)
    elif name in _OPAQUE:
        tracer.once("untraced", f"uses {name}, which reads from native code")
    elif name in _FRESH_PROCESSES:
        tracer.once("untraced", "starts fresh Python processes")
    for reader in _READERS.get(name, ()):
        original = getattr(module, reader, None)
        if isinstance(original, type):
            original.__init__ = _traced(original.__init__, 1, tracer)  # type: ignore[misc]
        elif original:
            setattr(module, reader, _traced(original, 0, tracer))


def _traced(reader: Callable[..., Any], position: int, tracer: Tracer) -> Callable[..., Any]:
    @functools.wraps(reader)
    def traced(*arguments: Any, **options: Any) -> Any:
        for source in (*arguments[position : position + 1], *map(options.get, _PATH_KEYWORDS)):
            for path in source if isinstance(source, list | tuple) else [source]:
                if isinstance(path, str | os.PathLike):
                    _read_all(os.fsdecode(path), tracer)
        return reader(*arguments, **options)

    return traced


def _read_all(source: str, tracer: Tracer) -> None:
    """Listing folders through Python's own calls records the listings too."""
    source = os.path.expanduser(source.removeprefix("file://"))
    if "://" in source:
        tracer.cannot_trace("reads from a URL")
        return
    is_pattern = any(char in source for char in "*?[") and not disk.kind_of(source)
    for path in glob.glob(source, recursive=True) if is_pattern else [source]:
        tracer.read(path)
        if disk.kind_of(path) == disk.FOLDER:
            for folder, _, names in os.walk(path):
                for name in names:
                    tracer.read(os.path.join(folder, name))


def _trace_sqlite(sqlite3: Any, tracer: Tracer) -> None:
    writes = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
    original = sqlite3.connect

    def read_database(name: Any) -> str | None:
        path = _database_path(os.fsdecode(name))
        if path:
            tracer.read(path)
            tracer.read(f"{path}-wal", "log")  # recent commits may be only here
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
