"""Patches libraries that open files from native code, which only ptrace can see otherwise."""

import functools
import os
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .. import disk
from .tracer import Tracer

# These functions and classes read the path, pattern or list of paths in their first argument.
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
_POLARS_FORMATS = ("csv", "parquet", "ipc", "ndjson")
# The functions in `_WRITERS` write the path in their second argument (`self` counts as the first).
_WRITERS = {
    "pyarrow.parquet": ("write_table", "ParquetWriter"),
    "pyarrow.csv": ("write_csv",),
    "pyarrow.feather": ("write_feather",),
    "polars": (
        *(f"DataFrame.write_{name}" for name in (*_POLARS_FORMATS, "json")),
        *(f"LazyFrame.sink_{name}" for name in _POLARS_FORMATS),
    ),
}
_READ_KEYWORDS = ("source", "path", "path_or_paths", "input_file")
_PATH_KEYWORDS = (*_READ_KEYWORDS, "dest", "output_file", "where", "file")
# These GDAL functions read a file's header just before overwriting it. That read is not an input.
_OVERWRITERS = {
    "rasterio": ("open",),
    "rasterio.shutil": ("copy",),
    "pyogrio.raw": ("ogr_write", "ogr_write_arrow"),
}


def to_patch(kernel: bool) -> set[str]:
    return {*_OVERWRITERS} if kernel else {*_READERS, "sqlite3"}


def patch(tracer: Tracer, module: ModuleType) -> None:
    name = module.__name__
    for overwriter in _OVERWRITERS.get(name, ()):
        _watch_overwriting(module, overwriter, tracer)
    if name == "sqlite3":
        _trace_sqlite(module, tracer)
    elif name == "pyarrow":
        _trace_arrow_files(module, tracer)
    for reader in _READERS.get(name, ()):
        _watch_paths(module, reader, 0, lambda path: _read_all(path, tracer))
    for writer in _WRITERS.get(name, ()):
        _watch_paths(module, writer, 1, lambda path: tracer.wrote(path, "made"))


def _watch_paths(owner: Any, name: str, position: int, notify: Callable[[str], None]) -> None:
    if "." in name:
        class_name, name = name.split(".")
        owner = getattr(owner, class_name)
    if isinstance(getattr(owner, name, None), type):
        owner, name, position = getattr(owner, name), "__init__", 1
    original = getattr(owner, name, None)
    if original is None:  # The installed version of the library lacks this function.
        return

    @functools.wraps(original)
    def traced(*arguments: Any, **options: Any) -> Any:
        for given in (*arguments[position : position + 1], *map(options.get, _PATH_KEYWORDS)):
            for path in given if isinstance(given, list | tuple) else [given]:
                if isinstance(path, str | os.PathLike):
                    notify(os.fsdecode(path))
        return original(*arguments, **options)

    setattr(owner, name, traced)


def _watch_overwriting(module: ModuleType, name: str, tracer: Tracer) -> None:
    original = getattr(module, name, None)
    if original is None:  # The installed version of the library lacks this function.
        return

    @functools.wraps(original)
    def traced(*arguments: Any, **options: Any) -> Any:
        first, second = [*arguments, None, None][:2]
        path = options.get("dst", second) if name == "copy" else options.get("fp", first)
        is_new = options.get("mode", second) in ("w", "w+") if name == "open" else True
        if not (is_new and isinstance(path, str | os.PathLike)) or options.get("append"):
            return original(*arguments, **options)
        with tracer.overwriting(os.fsdecode(path)):
            return original(*arguments, **options)

    setattr(module, name, traced)


def _read_all(source: str, tracer: Tracer) -> None:
    """Record a read of every file that a path, a folder or a glob pattern stands for."""
    import glob  # Import this late, so that `glob` picks up the traced functions of `os`.

    source = os.path.expanduser(source.removeprefix("file://"))
    if "://" in source:
        tracer.cannot_trace("uses the network", "unrepeatable")
        return
    is_pattern = any(char in source for char in "*?[") and not disk.kind_of(source)
    for path in glob.glob(source, recursive=True) if is_pattern else [source]:
        tracer.read(path)
        if disk.kind_of(path) == disk.FOLDER:
            for folder, _, names in os.walk(path):
                for name in names:
                    tracer.read(os.path.join(folder, name))


def _trace_arrow_files(pyarrow: Any, tracer: Tracer) -> None:
    """Replace `pyarrow.OSFile`, which cannot be patched, with a factory that records each path."""
    original = pyarrow.OSFile

    class Factory(type):
        def __instancecheck__(cls, instance: object) -> bool:
            return isinstance(instance, original)

        def __call__(cls, path: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
            if mode.startswith("r"):
                tracer.read(path)
            else:
                tracer.wrote(path, "made" if mode.startswith("w") else "wrote")
            return original(path, mode, *arguments, **options)

    pyarrow.OSFile = Factory("OSFile", (), {})


def _trace_sqlite(sqlite3: Any, tracer: Tracer) -> None:
    """Record the database files that `sqlite3` reads and writes."""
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
