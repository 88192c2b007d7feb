"""Builds the seccomp(2) filter that picks the system calls at which traced processes stop."""

import ctypes
import errno
import os
import struct
import sys

if sys.platform == "linux":
    _libc = ctypes.CDLL(None, use_errno=True)

# Each traced system call has its number on x86-64 and on arm64, or None where it does not exist.
_NUMBERS = {
    "open": (2, None),
    "creat": (85, None),
    "openat": (257, 56),
    "openat2": (437, 437),
    "stat": (4, None),
    "lstat": (6, None),
    "newfstatat": (262, 79),
    "statx": (332, 291),
    "access": (21, None),
    "faccessat": (269, 48),
    "faccessat2": (439, 439),
    "chdir": (80, 49),
    "readlink": (89, None),
    "readlinkat": (267, 78),
    "execve": (59, 221),
    "execveat": (322, 281),
    "mkdir": (83, None),
    "mkdirat": (258, 34),
    "rmdir": (84, None),
    "unlink": (87, None),
    "unlinkat": (263, 35),
    "mknodat": (259, 33),
    "truncate": (76, 45),
    "rename": (82, None),
    "renameat": (264, 38),
    "renameat2": (316, 276),
    "link": (86, None),
    "linkat": (265, 37),
    "symlink": (88, None),
    "symlinkat": (266, 36),
    "connect": (42, 203),
    "bind": (49, 200),
    "getdents64": (217, 61),
    "ptrace": (101, 117),
    "clone": (56, 220),
}
# Each processor has its column in _NUMBERS, its AUDIT_ARCH value and the number of `seccomp`.
_PROCESSORS = {"x86_64": (0, 0xC000003E, 317), "aarch64": (1, 0xC00000B7, 277)}
_MACHINE = os.uname().machine if sys.platform == "linux" else ""
_COLUMN, _ARCHITECTURE, _SECCOMP = _PROCESSORS.get(_MACHINE, (0, 0, 0))
_NAMES = {number: name for name, row in _NUMBERS.items() if (number := row[_COLUMN])}
KNOWS_PROCESSOR = bool(_ARCHITECTURE) and sys.maxsize > 2**32

_IO_URING_SETUP = 425
_AT_EMPTY_PATH, _CLONE_UNTRACED = 0x1000, 0x800000
# These calls stop only for some flags. Each entry gives the index of the flags argument, the flag,
# and whether the call stops when the flag is set (True) or clear (False).
_STOPS_BY_FLAG = {
    "newfstatat": (3, _AT_EMPTY_PATH, False),  # Skip calls on an open descriptor (`fstat`).
    "statx": (2, _AT_EMPTY_PATH, False),
    "clone": (0, _CLONE_UNTRACED, True),
}

_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _TRACE, _FAIL = 0x7FFF0000, 0x7FF00000, 0x00050000
_PR_SET_NO_NEW_PRIVS, _SET_MODE_FILTER = 38, 1


def name_of(architecture: int, number: int) -> str:
    return _NAMES.get(number, "") if architecture == _ARCHITECTURE else ""


def prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        _libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def _program() -> bytes:
    """Return the filter as classic BPF. Each step is (opcode, jump if true, if false, constant)."""
    stop, allow = (_RETURN, 0, 0, _TRACE), (_RETURN, 0, 0, _ALLOW)
    steps = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, _ARCHITECTURE), stop, (_LOAD, 0, 0, 0)]
    # Disable io_uring, whose reads cannot be traced. Programs fall back on ordinary calls.
    steps += [(_IF_EQUAL, 0, 1, _IO_URING_SETUP), (_RETURN, 0, 0, _FAIL | errno.ENOSYS)]
    for number, name in _NAMES.items():
        then = [stop]
        if name in _STOPS_BY_FLAG:
            argument, flag, stops_with_it = _STOPS_BY_FLAG[name]
            test = (_IF_ANY_BIT, int(stops_with_it), int(not stops_with_it), flag)
            then = [(_LOAD, 0, 0, 16 + 8 * argument), test, allow, stop]
        steps += [(_IF_EQUAL, 0, len(then), number), *then]
    return b"".join(struct.pack("HBBI", *step) for step in [*steps, allow])


_PROGRAM = ctypes.create_string_buffer(_program())


def install_filter() -> None:
    """Make this process and its children stop for their tracer at each call in _NUMBERS."""
    prctl(_PR_SET_NO_NEW_PRIVS, 1)
    program = struct.pack("HP", len(_PROGRAM) // 8, ctypes.addressof(_PROGRAM))
    if _libc.syscall(*map(ctypes.c_long, (_SECCOMP, _SET_MODE_FILTER, 0)), program) < 0:
        raise OSError(ctypes.get_errno(), "the kernel refused to trace this process")
