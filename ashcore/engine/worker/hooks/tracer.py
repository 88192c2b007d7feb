"""Records what an analysis reads and writes, from Python's audit events."""

import importlib.util
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from os import access  # Keep the real function, as the worker replaces `os.access`.
from types import FrameType
from typing import Any, Literal

from .. import disk, harmless
from ..journal import Journal
from ..stack import IMPORTER, WORKER_FOLDER, called_by, callers, glob_filter, is_in

# A worker sends messages to its ptrace supervisor by calling `access` on paths that cannot exist.
# The first path means "ignore my next `open`". The second is a prefix for a file to be overwritten.
NEXT_OPEN_IS_KNOWN = "/dev/null/ashcore"
OVERWRITING = "/dev/null/overwriting:"
NEW_RUN = "/dev/null/run:"  # A traced supervisor sends this prefix with the folder of its job.

_READERS_OF_SOURCE = (*IMPORTER, "runpy", "pkgutil", "zipimport", "tokenize", "linecache")
_WRITING = os.O_WRONLY | os.O_RDWR
# These modules start programs only to learn about the machine, so those programs are not inputs.
_MACHINE_PROBES = (
    *("platform", "ctypes.util", "uuid", "matplotlib.font_manager"),
    "joblib.externals.loky.backend",
)
# Without ptrace, running one of these programs or passing a URL counts as using the network.
_NETWORK_PROGRAMS = ("curl", "wget", "ssh", "scp", "psql", "mysql", "aws", "gcloud", "gsutil", "bq")
_ADDRESS = re.compile(r"(?!file:)[a-z][a-z\d+]+://")
# When these packages look for a file, they do so on behalf of the author's code.
_PASS_ON_PATHS = ("pandas", "numpy")
_BYTECODE_FOLDER = re.compile(r"[/\\]__pycache__[/\\]([^/\\]+[/\\])?$")
_OPENING = ("open", "os.listdir", "os.scandir")
# These parts of ashcore load from bytecode even in a source checkout, like the worker itself.
_ASHCORE = os.path.dirname(os.path.dirname(WORKER_FOLDER))
_OWN_LIBRARIES = tuple(os.path.join(_ASHCORE, name, "") for name in ("results", "charts"))
_METADATA = ("entry_points.txt", ".egg-info", ".dist-info")  # These names mark package metadata.


class Tracer:
    """Writes what a task reads and writes to its journal, using Python's audit hooks.

    With `kernel`, ptrace records system calls too, and this class adds what only Python knows:
    environment variables, and why a path was used, such as for an import.
    """

    def __init__(self, journal: Journal, job: dict[str, Any], kernel: bool) -> None:
        self.journal = journal
        self.kernel = kernel
        self.listings: dict[str, set[str]] = {}  # This caches the listing of each import folder.
        self.worker = 0  # The worker's process id stays 0 in a fork server and in a child Python.
        self._book = _prefixes([job["root"]])
        own_folders = (".ashcore", disk.SET_ASIDE_FOLDER)
        self._cache = _prefixes([os.path.join(job["root"], each) for each in own_folders])
        self._site = _prefixes(job["site"])
        self._stdlib = _prefixes(job["stdlib"])
        self._installed = self._site + self._stdlib
        self._bytecode = _prefixes([sys.pycache_prefix] if sys.pycache_prefix else [])
        self._stopped = False
        self._seen: set[tuple[str, str]] = set()
        self._seconds_read: set[str] = set()
        self._thread = threading.local()
        self._handlers: dict[str, Callable[..., object]] = {
            "open": self._on_open,
            "import": self._on_import,
            "os.listdir": self._on_listing,
            "os.scandir": self._on_listing,
            # `fwalk` lists folders by descriptor, so walk them by path to record the listings.
            "os.fwalk": lambda top, *_: [*os.walk(top)],
            "os.mkdir": self._on_mkdir,
            "os.rename": self._on_rename,
            "os.remove": self._on_remove,
            "os.rmdir": self._on_remove,
            "subprocess.Popen": lambda _, command, folder, *__: self._on_program(command, folder),
            "os.system": self._on_program,
            "os.exec": lambda _, command, *__: self._on_program(command),
            "os.posix_spawn": lambda _, command, *__: self._on_program(command),
            "os.spawn": lambda _, __, command, *___: self._on_program(command),
            "socket.connect": self._on_connect,
            "socket.sendto": self._on_connect,
            "socket.getaddrinfo": self._on_look_up,
            "ctypes.dlopen": self._on_library,
            "sqlite3.connect": self._on_database,
        }

    def start(self) -> None:
        # Record the modules that were imported before tracing began, such as by `.pth` files.
        for module in list(sys.modules.values()):
            file = getattr(module, "__file__", None)
            if file and not file.startswith(WORKER_FOLDER) and not self.is_installed(file):
                self.read(file, "source")
        handlers, handle = self._handlers, self._handle
        # The hook runs for every audit event, even `id()`, so keep it a small plain function.
        sys.addaudithook(lambda event, details: event in handlers and handle(event, details))

    def stop(self) -> None:
        self._stopped = True
        self._handlers.clear()

    @contextmanager
    def paused(self) -> Iterator[bool]:
        """Stop recording this thread's reads inside the block. Yield whether tracing was on."""
        was_on = not getattr(self._thread, "paused", False)
        self._thread.paused = True
        try:
            yield was_on
        finally:
            self._thread.paused = not was_on

    def is_site(self, path: str) -> bool:
        return (path + os.sep).startswith(self._site)

    def is_installed(self, path: str) -> bool:
        return (path + os.sep).startswith(self._installed)

    def is_own_code(self, frame: FrameType) -> bool:
        """Return whether the frame runs the author's code, and not Python's or a package's."""
        file = frame.f_code.co_filename
        return not (self.is_installed(file) or file.startswith(("<frozen ", "<string>")))

    def is_asked_by_own_code(self, *through: str) -> bool:
        """Return whether the author's code made this call, directly or via packages `through`."""
        for frame in callers():
            if self.is_own_code(frame):
                return True
            is_library = self.is_site(frame.f_code.co_filename)
            if frame.f_code.co_name == "<module>" or (is_library and not is_in(frame, *through)):
                break
        return False

    def is_off(self) -> bool:
        return self._stopped or getattr(self._thread, "paused", False)

    def once(self, kind: str, name: str, *details: object) -> None:
        if (kind, name) not in self._seen and not self._stopped:
            self._seen.add((kind, name))
            self.journal.add(kind, name, *details)

    def note_seconds(self, moment: Literal["now", "then"]) -> None:
        """Note a read of `time.time()` ("now") or of a timestamp such as an mtime ("then")."""
        self._seconds_read.add(moment)
        if len(self._seconds_read) == 2:  # Code that reads both can compute an age from the clock.
            self.once("unrepeatable", "reads the time of day")

    def read(self, target: Any, kind: str = "file") -> None:
        """Record the state of a path that is about to be read as `kind`."""
        path = None if self.is_off() else self.traceable(target)
        if path and ("made", path) in self._seen:
            self.once("read_back", path)
            return
        if path is None or (kind, path) in self._seen:
            return
        if self.is_site(path) and (kind in ("exists", "folder") or path.endswith(_METADATA)):
            return
        with self.paused():
            details = [not os.path.isabs(target), disk.observe(kind, path)]
            if kind == "file" and disk.kind_of(path) == "special":
                self.once("unrepeatable", "reads a pipe or device")
        if kind in ("exists", "file", "stat") and self.is_asked_by_own_code(*_PASS_ON_PATHS):
            self.once("looked_for", path)
        if kind == "time" and self.is_asked_by_own_code():
            self.note_seconds("then")
        if kind == "folder" and (pattern := glob_filter()):
            if (pattern, path) not in self._seen:
                self._seen.add((pattern, path))
                self.journal.add(kind, path, *details, pattern)
        else:
            self.once(kind, path, *details)

    def wrote(self, target: Any, kind: str = "wrote") -> None:
        """Record a write. After a full overwrite ("made"), reads of the file are not inputs."""
        if (path := self.traceable(target)) and (kind, path) not in self._seen:
            if kind == "made":
                self.journal.add("stack", path, self._own_stack())
            self.once(kind, path)

    def _own_stack(self) -> list[tuple[str, str, int]]:
        """Return the file, function and line of each frame of the author's code on the stack."""
        if not self.worker or threading.current_thread() is not threading.main_thread():
            return []
        frames = filter(self.is_own_code, callers())
        return [(each.f_code.co_filename, each.f_code.co_name, each.f_lineno) for each in frames]

    @contextmanager
    def overwriting(self, path: str) -> Iterator[None]:
        """Tell the supervisor that, in this block, `path` is read only in order to be replaced."""
        access(OVERWRITING + absolute(path), os.F_OK)
        try:
            yield
        finally:
            access(OVERWRITING, os.F_OK)

    def cannot_trace(self, what: str, kind: str = "untraced") -> None:
        """Record that the task did something which only ptrace can follow, if ptrace is off.

        `kind` is "untraced" for reading files, which the author can declare in `inputs`, and
        "unrepeatable" for sources such as the network.
        """
        if not self.kernel and not self.is_library_start_up():
            self.once(kind, what)

    def used_folder_descriptor(self) -> None:
        if not called_by("os", "shutil"):  # `os.fwalk` is traced; `shutil.rmtree` reads no data.
            self.cannot_trace("reads a folder through its descriptor")

    def traceable(self, target: Any) -> str | None:
        if not isinstance(target, str | bytes | os.PathLike):
            return None
        path = absolute(os.fsdecode(target))
        folder = path + os.sep
        if folder.startswith(self._cache + self._bytecode) or _BYTECODE_FOLDER.search(folder):
            return None
        if folder.startswith(self._site):
            return path
        if folder.startswith(self._stdlib):  # Python's version is an input, and covers its library.
            return None
        return path if folder.startswith(self._book) or not harmless.is_kernel_file(path) else None

    def is_library_start_up(self) -> bool:
        for frame in callers():
            if self.is_own_code(frame):
                return False
            if is_in(frame, *_MACHINE_PROBES) or frame.f_code.co_name == "<module>":
                return True
        return False

    def _handle(self, event: str, arguments: tuple[Any, ...]) -> None:
        is_off = self.is_off()
        if not is_off:
            self._handlers[event](*arguments)
        # ptrace cannot tell an import's read of a file from the task's own read. So before an
        # import's read, call `access` on a special path that tells the supervisor to skip it.
        if not self.kernel or event not in _OPENING or isinstance(arguments[0], int):
            return
        if is_off or event != "open" or called_by(*_READERS_OF_SOURCE):
            access(NEXT_OPEN_IS_KNOWN, os.F_OK)

    def _on_open(self, target: Any, _mode: str | None, flags: int) -> None:
        name = target if isinstance(target, str) else ""
        if ("__pycache__" in name or name.startswith(self._bytecode)) and called_by(*IMPORTER):
            source = importlib.util.source_from_cache(target.rpartition(".pyc")[0] + ".pyc")
            self._refuse_own_bytecode(source)
            self.read(source, "source")
        elif not flags & _WRITING:
            if called_by(*_READERS_OF_SOURCE):
                self.read(target, "source")
                if not called_by(*IMPORTER) and any(is_in(f, "inspect") for f in callers()):
                    self.read(target)  # `inspect` sees comments too, so track the exact bytes.
            # Skip the folders that `shutil.rmtree` opens.
            elif not called_by("shutil") or disk.kind_of(target) == "file":
                self.read(target)
                if harmless.is_machine_state(str(target)):
                    self._on_machine_state()
        elif flags & (os.O_TRUNC | os.O_EXCL):
            self.wrote(target, "made")
        # `tempfile` opens a folder for writing only to make an unnamed file.
        elif not called_by("tempfile"):
            if flags & os.O_RDWR:
                self.read(target)
            self.wrote(target)

    def _on_machine_state(self) -> None:
        """Mark the task unrepeatable if the author's own code reads /proc or /sys."""
        if self.is_asked_by_own_code():
            self.once("unrepeatable", "reads the state of the machine")

    def _refuse_own_bytecode(self, path: str) -> None:
        """Block `.pyc` files for the author's modules, as they can be stale after an edit."""
        if not (self.is_installed(path) or path.startswith(_OWN_LIBRARIES)):
            raise PermissionError(path)  # The importer then falls back on the source file.

    def _on_import(self, _module: str, extension_file: str | None, *_: object) -> None:
        self.read(extension_file)
        if extension_file and not self.is_installed(extension_file):
            self._on_library(extension_file)

    def _on_listing(self, target: Any) -> None:
        if isinstance(target, int):
            self.used_folder_descriptor()
        elif not called_by(*IMPORTER, "importlib.metadata", "importlib_metadata"):
            self.read("." if target is None else target, "folder")

    def _on_mkdir(self, target: Any, *_: object) -> None:
        if not called_by(*IMPORTER):
            self.wrote(target, "made_folder")
        elif not sys.pycache_prefix:
            self._refuse_own_bytecode(target)

    def _on_rename(self, source: Any, destination: Any, *_: object) -> None:
        if not called_by(*IMPORTER):
            self.read(source, "hint")
            self.wrote(source)
            self.wrote(destination, "made")

    def _on_remove(self, target: Any, folder_descriptor: int | None) -> None:
        if folder_descriptor in (None, -1):
            self.wrote(target, "made")

    def _on_connect(self, *_: object) -> None:
        if not called_by("multiprocessing.connection"):
            self.cannot_trace("uses the network", "unrepeatable")

    def _on_look_up(self, host: object, *_: object) -> None:
        if host not in (None, "localhost", "127.0.0.1", "::1"):
            self._on_connect()

    def _on_database(self, *_: object) -> None:
        if sys._getframe(3).f_code.co_filename != os.path.join(WORKER_FOLDER, "hooks", "native.py"):
            self.cannot_trace("opens a database without sqlite3.connect")

    def _on_library(self, name: Any) -> None:
        if isinstance(name, str) and os.path.dirname(name):
            self.read(name)
            if not self.is_installed(os.path.abspath(name)):
                self.once("environment", "")  # C code may read any environment variable unseen.
                self.cannot_trace(f"loads the native library {os.path.basename(name)}")

    def _on_program(self, command: Any, folder: Any = None) -> None:
        if not command:
            return
        if self.is_library_start_up():
            self.once("probe", "")
            return
        whole = [command] if isinstance(command, str | bytes | os.PathLike) else command
        words = [os.fsdecode(word) for word in whole]
        self.once("command_line", " ".join(words))
        self.once("environment", "")
        words += [part.strip("'\"") for word in words for part in word.split()]
        if any(map(harmless.is_machine_state, words)):
            self._on_machine_state()
        if self.kernel:
            return
        self.once("untraced", f"runs {os.path.basename(words[0].split(' -')[0])}")
        if any(word in _NETWORK_PROGRAMS or _ADDRESS.match(word) for word in words):
            self.once("unrepeatable", "uses the network")
        for word in words:  # Assume that the program reads each file named on its command line.
            path = os.path.join(os.fsdecode(folder or ""), word)
            if disk.kind_of(path) == "file" and path != sys.executable:
                self.read(path, "hint")


def _prefixes(folders: Sequence[str]) -> tuple[str, ...]:
    return tuple(os.path.join(folder, "") for folder in folders)


def absolute(path: str) -> str:
    """Return an absolute path. Unlike `abspath`, follow a symlink that comes before a `..`."""
    head, up, tail = path.rpartition(f"{os.sep}{os.pardir}{os.sep}")
    if up and (real := os.path.realpath(head + up)) != os.path.realpath(os.path.abspath(head + up)):
        path = os.path.join(real, tail)
    return os.path.abspath(path)
