"""Searches a task's code and imports for dependencies that tracing cannot see, like the clock."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from ashcore.engine.cache.places import SITE
from ashcore.engine.tasks.task import Task
from ashcore.engine.worker.harmless import SESSION_VARIABLES
from ashcore.engine.worker.journal import Event

_LARGEST_SCRIPT = 2**20
_SCRIPT_SUFFIXES = (".py", ".sh", ".bash", ".r", ".jl", ".js", ".mjs", ".cjs", ".pl", ".rb", ".sql")

# These patterns find calls that read files from native code, which Python's hooks cannot see.
_NATIVE_READERS = {
    "pyarrow.fs": r"pyarrow\.fs|from pyarrow import [^\n]*\bfs\b|\bpa\.fs\.",
    "Polars SQL": r"(?is)\bpolars\b.*\b(from|join)\s+read_(csv|parquet|ipc|json)\s*\(",
    "lxml": r"(?s)\blxml\b.*\b(ElementTree\(|iterparse|XSLT|XMLSchema|RelaxNG|xinclude|objectify)",
    "SciPy's readers": r"\b(mmread|mminfo)\b",
    "dbm": r"\b(?:dbm|shelve)\b",
    "other interpreters": r"InterpreterPoolExecutor|\bconcurrent\b[^\n]*\binterpreters\b",
}
# These native packages open no data files, or do so only in functions that the worker patches.
_FOLLOWED_IN_PYTHON = {
    *("numpy", "scipy", "pandas", "polars", "_polars_runtime_32", "pyarrow", "lxml", "numexpr"),
    *("bottleneck", "sklearn", "statsmodels", "numba", "llvmlite", "gmpy2", "shapely", "cftime"),
    *("matplotlib", "contourpy", "kiwisolver", "fontTools", "PIL", "vl_convert", "math_core"),
    *("pydantic_core", "rpds", "yaml", "_ruamel_yaml", "markupsafe", "regex", "tomli"),
    *("orjson", "ujson", "simplejson", "msgpack", "msgspec", "zstandard", "lz4", "_brotli"),
    *("charset_normalizer", "chardet", "psutil", "greenlet", "wrapt", "tornado", "sqlalchemy"),
    "wcwidth",
}
_DATABASE_CLIENTS = {"psycopg_binary", "psycopg_c", "psycopg2", "MySQLdb", "pyodbc", "grpc"}

# This pattern finds code that reads the clock in NumPy, SQLite, R, Julia or JavaScript.
_READS_CLOCK = re.compile(
    r"""datetime64\(\s*["'](?:now|today)["']"""
    r"""|(?s:\b(?:julianday|unixepoch|date|datetime)\(\?.*["']now["'])"""
    r"|\bSys\.(?:Date|time)\(\)|\bDates\.(?:now|today)\(\)|\bnew Date\(\)"
)
_SHELL_READS_CLOCK = re.compile(r"(?m)(?:^|-c |[;|&(`] *)date(?: +[-+'\"]|[ ]*(?:$|[;|&)`>]))")
_SQL_READS_CLOCK = re.compile(
    r"(?is)\b(?:select|insert|update)\b.*?"
    r"(?:\Wnow\\?['\"]|\bcurrent_(?:date|time|timestamp)\b|(?<![.\w])(?:now|today)\(\))"
)
_QUOTED_NAME = re.compile(r"""["'](\w+)["']""")
_STRING = re.compile(r"""(?s)("{3}|'{3})(.*?)\1|(["'])((?:\\.|[^\\\n])*?)\3""")

# Environment variables read by native code cannot be traced. So a native package is assumed to read
# the variables that start with its own name, or with a prefix listed here.
_VARIABLE_PREFIXES = {
    **dict.fromkeys(("rasterio", "pyogrio", "fiona", "osgeo"), ("GDAL_", "OGR_", "CPL_", "PROJ_")),
    **dict.fromkeys(("psycopg2", "psycopg_binary"), ("PG",)),
    "pyarrow": ("ARROW_",),
    "_polars_runtime_32": ("POLARS_",),
    "h5py": ("HDF5_",),
    "pyproj": ("PROJ_",),
    "torch": ("CUDA_",),
}


def found_in_code(
    task: Task, files: Iterable[str], events: list[Event], has_kernel: bool
) -> Iterator[Event]:
    """Yield an event for each untraceable dependency in the task's cells, commands and scripts."""
    hands_on_variables = any(event[0] == "environment" for event in events)
    variables_read = {event[1] for event in events if event[0] == "variable"}
    commands = [(".sh", event[1]) for event in events if event[0] == "command_line"]
    scripts = [(path, script_text(path)) for path in files]
    texts = [("", "\n".join(code for code, _ in task.cells)), *commands, *scripts]
    views = {name: sql for path, _ in scripts for name, sql in _views_in(path)}
    for path, text in texts:
        named = [name for name in views if name in text.lower()]
        texts += [(".sql", views.pop(name)) for name in named]
        code = re.sub(r"(?m)^[ \t]*(?:#|//|-- ).*", "", text)
        is_sql = path.lower().endswith(".sql")
        queries = [code] if is_sql else (each[2] or each[4] for each in _STRING.finditer(code))
        in_sql = any(map(_SQL_READS_CLOCK.search, filter(None, queries)))
        in_shell = path.endswith(".sh") and _SHELL_READS_CLOCK.search(code)
        if in_sql or in_shell or _READS_CLOCK.search(code):
            yield ["unrepeatable", "reads the time of day"]
        variables = {*SESSION_VARIABLES.findall(code), *re.findall(r"\bHOME\b", code)} - {"_"}
        for name in variables if hands_on_variables else ():
            yield ["own_variable", name]
        # A library may read a variable for the author, whose code then has its name in quotes.
        for name in variables_read.intersection(_QUOTED_NAME.findall(code)):
            yield ["own_variable", name]
        for name, pattern in () if has_kernel else _NATIVE_READERS.items():
            if re.search(pattern, code):
                yield ["untraced", f"uses {name}, which reads from native code"]


def script_text(path: str) -> str:
    """Return the text of `path` if the file is a script, and "" if it is data."""
    suffix = os.path.splitext(path)[1].lower()
    if (suffix in _SCRIPT_SUFFIXES or not suffix) and os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            is_program = os.name != "nt" and os.access(path, os.X_OK)  # There, all files pass.
            if suffix or file.peek().startswith(b"#!") or is_program:
                return file.read(_LARGEST_SCRIPT).decode(errors="replace")
    return ""


def _views_in(path: str) -> list[tuple[str, str]]:
    """Return the name and the SQL of each view, if the file is an SQLite database."""
    if path.lower().endswith((".db", ".db3", ".sqlite", ".sqlite3")):
        import sqlite3

        # With `immutable`, SQLite takes no lock and writes no log.
        address = f"{Path(path).as_uri()}?immutable=1"
        query = "select lower(name), sql from sqlite_master where type = 'view'"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as database:
            return database.execute(query).fetchall()
    return []


def native_packages(input_names: Iterable[str]) -> set[str]:
    """Return the installed packages from which the task loaded a compiled extension module."""
    compiled = (n for n in input_names if n.startswith(SITE) and n.endswith((".so", ".pyd")))
    names = {re.split(r"[/.]", name.removeprefix(SITE))[0] for name in compiled}
    return {name for name in names if not name.endswith("__mypyc")}


def unfollowed(packages: set[str]) -> Iterator[Event]:
    """Yield an event for each native package whose reads cannot be traced without ptrace."""
    for name in sorted(packages - _FOLLOWED_IN_PYTHON):
        if name in _DATABASE_CLIENTS:
            yield ["unrepeatable", "uses the network"]
        else:
            yield ["untraced", f"uses {name.lstrip('_')}, which reads from native code"]


def variable_prefixes(packages: set[str]) -> list[str]:
    own = (f"{name.upper().lstrip('_')}_" for name in packages)
    return sorted({*own, *(each for name in packages for each in _VARIABLE_PREFIXES.get(name, ()))})


def unseen_notices(task: Task, events: list[Event]) -> list[str]:
    """Return notices that say why the result cannot be cached, and how the author can allow it."""
    found = dict.fromkeys((event[0], event[1]) for event in events)
    untraced = " and ".join(what for kind, what in found if kind == "untraced")
    unrepeatable = " and ".join(what for kind, what in found if kind == "unrepeatable")
    notices = []
    if untraced and task.inputs is None:
        notices.append(
            f"it {untraced}; what that reads is not traced, so it runs on every build. Declare "
            f"those files {task.options_place}, as in 'inputs: [data/*.csv]' ('inputs: []' if "
            "there are none), and programs under 'needs'"
        )
    if unrepeatable and task.max_age is None:
        notices.append(
            f"it {unrepeatable}, so it runs on every build. To reuse its result for a while, "
            f"write 'max_age: 12h' (or '7d', or 'forever') {task.options_place}"
        )
    return notices
