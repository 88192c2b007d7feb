"""Records which files each system call of a worker or its children is about to read or write."""

import os
import signal
import socket
import stat
import struct
from collections.abc import Callable
from contextlib import suppress
from ctypes import c_int
from importlib.util import source_from_cache

from .. import disk, harmless
from ..hooks.tracer import NEW_RUN, NEXT_OPEN_IS_KNOWN, OVERWRITING, Tracer, absolute
from ..journal import Journal
from .ptrace import SystemCall

_READS = ("file", "source")
_READ_KINDS = ("file", "stat", "exists", "link")
_AT_FDCWD = -100
_O_PATH, _O_TMPFILE = 0o10000000, 0o20000000
_STATX_MTIME = 0x40
# When one of these programs calls `stat`, the file's modification time becomes an input.
_READERS_OF_TIMES = ("ls", "stat", "find", "date", "test", "[")
_GDAL_PROGRAMS = ("gdal", "ogr")

Path = tuple[str, bool]  # This is an absolute path, and whether it was given as a relative one.


class Recorder:
    """Writes traced system calls to the journal, as the events of `Tracer` prefixed by "kernel"."""

    def __init__(self, journal: Journal, tracer: Tracer) -> None:
        self._supervisor = 0  # A supervisor's own calls, if it is traced, are not the task's.
        self._journal = journal
        self._tracer = tracer
        # This maps each recorded (kind, path) to the thread that first caused it.
        self._seen: dict[tuple[str, str], int] = {}
        self._thread = 0  # This is the id of the thread whose system call is being handled.
        self._threads_to_skip: set[int] = set()
        # This maps a thread to the file that it is replacing, without the file's suffix.
        self._overwriting: dict[int, str] = {}
        self._programs: dict[int, str] = {}  # This maps a process id to the name of its program.
        self._opened_folders: dict[str, Path] = {}  # The keys are the folders' real paths.
        self._own_sockets: set[bytes] = set()
        self._own_folder = os.path.dirname(journal.folder)
        self._handlers: dict[str, Callable[[SystemCall], object]] = {
            "": lambda _: self._once("untraced", "runs a program built for another processor"),
            "open": lambda c: self._open(c, None, 0, c.arguments[1]),
            "creat": lambda c: self._open(c, None, 0, os.O_WRONLY | os.O_TRUNC),
            "openat": lambda c: self._open(c, 0, 1, c.arguments[2]),
            "openat2": lambda c: self._open(c, 0, 1, *struct.unpack("Q", c.memory(2, 8))),
            "getdents64": self._list,
            "ptrace": lambda _: self._give_up("debugs a process"),
            "clone": lambda _: self._give_up("debugs a process"),
            "rename": lambda c: self._rename(self._path(c, None, 0), self._path(c, None, 1)),
            "renameat": lambda c: self._rename(self._path(c, 0, 1), self._path(c, 2, 3)),
            "link": lambda c: self._link(self._path(c, None, 0), self._path(c, None, 1)),
            "linkat": lambda c: self._link(self._path(c, 0, 1), self._path(c, 2, 3)),
            "symlink": lambda c: self._note("made", self._path(c, None, 1)),
            "symlinkat": lambda c: self._note("made", self._path(c, 1, 2)),
            "bind": lambda c: self._own_sockets.add(self._address(c)[1]),
            "connect": self._connect,
        }
        self._handlers["renameat2"] = self._handlers["renameat"]

    def note_call(self, call: SystemCall) -> None:
        self._thread = call.thread
        if call.thread == self._supervisor:
            return
        try:
            self._handlers.get(call.name, self._on_one_path)(call)
        except PermissionError:
            self._once("untraced", "runs a program that hides its memory")
        except OSError:
            pass  # The call has a bad address or descriptor, so it will fail and read nothing.
        except Exception as error:
            self._once("untraced", f"makes a call that could not be followed ({error!r})")

    def _give_up(self, what: str) -> None:
        """Kill the worker and have the task rerun without ptrace, under which `what` fails."""
        self._once("needs_python_tracing", what)
        os.killpg(os.getpgid(self._thread), signal.SIGKILL)

    def _on_one_path(self, call: SystemCall) -> None:
        kind, takes_folder = _ONE_PATH[call.name]
        path = self._path(call, 0, 1) if takes_folder else self._path(call, None, 0)
        if path is None:
            return
        program = self._programs.get(call.thread, "")
        if kind == "program" and disk.kind_of(path[0]) == "file":
            self._programs[call.thread] = name = os.path.basename(path[0])
            if _gains_privileges(path[0]):
                self._give_up(f"runs {name}, which gains privileges")
        elif kind == "stat" and program in _READERS_OF_TIMES:
            wants_time = call.name != "statx" or call.arguments[3] & _STATX_MTIME
            if wants_time and disk.kind_of(path[0]) == "file":
                self._note("time", path)
        was_read_here = self._seen.get(("file", path[0])) == call.thread
        if kind == "made" and was_read_here and program.startswith(_GDAL_PROGRAMS):
            self._note("discarded", path)  # Cancel the read: GDAL only checked the old header.
        self._note(kind, path)

    def _path(self, call: SystemCall, folder: int | None, position: int) -> Path | None:
        """Return the path in argument `position`, relative to the descriptor in argument `folder`.

        Return None if the descriptor is not a folder, or if the path is one of the made-up paths
        by which the worker tells us about its next call.
        """
        given = call.text(position)
        if given == NEXT_OPEN_IS_KNOWN:
            self._threads_to_skip.add(call.thread)
            return None
        if given.startswith(NEW_RUN):
            self._journal.move_to(given.removeprefix(NEW_RUN))
            self._supervisor = call.thread
            self._seen.clear()
            return None
        if given.startswith(OVERWRITING):
            self._overwriting[call.thread] = os.path.splitext(given.removeprefix(OVERWRITING))[0]
            return None
        from_cwd = False
        if not given.startswith("/"):
            descriptor = _AT_FDCWD if folder is None else c_int(call.arguments[folder]).value
            from_cwd = descriptor == _AT_FDCWD
            base = os.readlink(f"/proc/{call.thread}/{'cwd' if from_cwd else f'fd/{descriptor}'}")
            if not base.startswith("/"):
                return None
            given = f"{base}/{given}"
        return absolute(given), from_cwd

    def _open(self, call: SystemCall, folder: int | None, position: int, flags: int) -> None:
        if call.thread in self._threads_to_skip:
            self._threads_to_skip.remove(call.thread)
            return
        path = self._path(call, folder, position)
        if path is None or flags & _O_TMPFILE:
            return
        if flags & _O_PATH:
            self._note("exists", path)
        elif flags & (os.O_TRUNC | os.O_EXCL) and flags & (os.O_WRONLY | os.O_RDWR | os.O_CREAT):
            self._note("made", path)
        elif path[0].endswith(".pyc"):
            with suppress(ValueError):
                path = source_from_cache(path[0]), path[1]
            self._note("source", path)
        else:
            if not flags & os.O_WRONLY:
                self._note("file", path)
            if flags & (os.O_WRONLY | os.O_RDWR | os.O_CREAT):
                self._note("may_write", path)

    def _list(self, call: SystemCall) -> None:
        """Record that a folder's entries were read. Merely opening a folder is not a listing."""
        folder = os.readlink(f"/proc/{call.thread}/fd/{c_int(call.arguments[0]).value}")
        if opened := self._opened_folders.pop(folder, None):
            program = os.readlink(f"/proc/{call.thread}/exe")
            if not harmless.is_browser_cleanup(program, folder):
                self._note("folder", opened)

    def _rename(self, source: Path | None, destination: Path | None) -> None:
        self._link(source, destination)
        self._note("wrote", source)

    def _link(self, source: Path | None, destination: Path | None) -> None:
        self._note("hint", source)
        self._note("made", destination)

    def _address(self, call: SystemCall) -> tuple[int, bytes]:
        data = call.memory(1, max(2, c_int(call.arguments[2]).value))
        name = data[2:] if data[2:3] == b"\0" else data[2:].partition(b"\0")[0]
        return int.from_bytes(data[:2], "little"), name

    def _connect(self, call: SystemCall) -> None:
        family, name = self._address(call)
        if family in (socket.AF_INET, socket.AF_INET6):
            self._once("unrepeatable", "uses the network")
        elif family == socket.AF_UNIX and name not in self._own_sockets:
            path = os.fsdecode(name)
            if harmless.is_desktop_socket(path):
                return
            if path.startswith("/") and not disk.kind_of(path):
                self._note("exists", (path, False))
            else:
                self._once("unrepeatable", "connects to a server on this machine")

    def _once(self, kind: str, what: str) -> None:
        if (kind, what) not in self._seen:
            self._seen[kind, what] = self._thread
            self._journal.add(kind, what)

    def _is_being_overwritten(self, path: str) -> bool:
        """Return whether `path` is the file being replaced, its sidecar file or its folder."""
        stem = self._overwriting.get(self._thread)
        return bool(stem and (path.startswith(f"{stem}.") or path == os.path.dirname(stem)))

    def _note(self, kind: str, given: Path | None) -> None:
        if given is None or (kind in _READ_KINDS and self._is_being_overwritten(given[0])):
            return
        path, from_cwd = given
        if kind == "file" and ("made", path) in self._seen:
            kind = "read_back"
        if (kind, path) in self._seen:
            return
        self._seen[kind, path] = self._thread
        if self._tracer.is_site(path) and not (kind in _READS and disk.kind_of(path) == "file"):
            return  # In site-packages, ignore listings and existence checks, and keep file reads.
        if disk.is_within(path, self._own_folder) or not self._tracer.traceable(path):
            return
        if kind in ("file", "stat") and path.endswith("-wal"):  # This is SQLite's write-ahead log.
            kind = "log"
        elif kind in ("file", "stat") and (found := disk.kind_of(path)) != "file":
            if kind == "file" and found == disk.FOLDER:
                self._opened_folders[os.path.realpath(path)] = given
            elif kind == "file" and found:
                self._once("unrepeatable", "reads a pipe or device")
            kind = "exists" if kind == "stat" or found else kind
        self._journal.add("kernel", kind, path, from_cwd, disk.observe(kind, path))


def _gains_privileges(program: str) -> bool:
    """Return whether a program is setuid or the like, as `sudo` is. That fails under ptrace."""
    info = os.stat(program)
    if info.st_mode & stat.S_ISUID and info.st_uid != os.geteuid():
        return True
    if info.st_mode & stat.S_ISGID and info.st_gid != os.getegid():
        return True
    return os.geteuid() != 0 and "security.capability" in os.listxattr(program)


# Each system call maps to its kind of event, and whether its first argument is a folder descriptor.
_ONE_PATH = {
    **dict.fromkeys(("stat", "lstat"), ("stat", False)),
    **dict.fromkeys(("access", "chdir"), ("exists", False)),
    **dict.fromkeys(("faccessat", "faccessat2"), ("exists", True)),
    **dict.fromkeys(("unlink", "rmdir"), ("made", False)),
    **dict.fromkeys(("unlinkat", "mknodat"), ("made", True)),
    **dict.fromkeys(("newfstatat", "statx"), ("stat", True)),
    "readlink": ("link", False),
    "readlinkat": ("link", True),
    "execve": ("program", False),
    "execveat": ("program", True),
    "mkdir": ("made_folder", False),
    "mkdirat": ("made_folder", True),
    "truncate": ("wrote", False),
}
