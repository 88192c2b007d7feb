"""Follows the system calls of a worker and its children with Linux's ptrace. See ptrace(2).

A seccomp filter stops a process at each system call that names a file. The supervisor then reads
the call's arguments and resumes the process. Seccomp's own notifications would be quicker, but a
signal can interrupt them, which makes `stat` or `open` fail on a file that exists. This needs Linux
5.3, and neither root nor a compiler.
"""

import ctypes
import os
import signal
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from . import seccomp

CHOICE_VARIABLE = "ASHCORE_TRACING"
ANY_THREAD = 0x40000000  # This is `__WALL`, which makes `waitpid` report threads too.

_CONTINUE, _SEIZE, _LISTEN, _GET_SYSCALL_INFO = 7, 0x4206, 0x4208, 0x420E
_FOLLOW_CHILDREN, _STOP_AT_FILTER, _KILL_ON_EXIT = 0b1110, 0x80, 0x100000
_AT_FILTER, _AT_STOP = 7, 128  # These are PTRACE_EVENT_SECCOMP and PTRACE_EVENT_STOP.
# This unpacks the architecture, the system call's number and its six arguments.
_SYSCALL_INFO = struct.Struct("4xI16xQ6Q8x")
_PATH_MAX = 4096

if sys.platform == "linux":
    _STOP_SIGNALS = (signal.SIGSTOP, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU)
    _libc = ctypes.CDLL(None, use_errno=True)
    _ptrace, _copy = _libc.ptrace, _libc.process_vm_readv
    _pointer, _count = ctypes.c_void_p, ctypes.c_ulong
    _ptrace.argtypes = [ctypes.c_int, ctypes.c_int, _pointer, _pointer]
    _copy.argtypes = [ctypes.c_int, _pointer, _count, _pointer, _count, _count]

_buffer = ctypes.create_string_buffer(_PATH_MAX)
_our_memory = (ctypes.c_size_t * 2)(ctypes.addressof(_buffer), _PATH_MAX)
_their_memory = (ctypes.c_size_t * 2)()


class SystemCall(NamedTuple):
    """A system call that a traced thread is about to make."""

    thread: int
    name: str  # The name is empty if the program was built for another architecture.
    arguments: tuple[int, ...]

    def memory(self, argument: int, size: int) -> bytes:
        """Return up to `size` bytes of the traced process's memory that an argument points to."""
        _their_memory[:] = [self.arguments[argument], min(size, _PATH_MAX)]
        count = _copy(self.thread, _our_memory, 1, _their_memory, 1, 0)
        if count < 0:
            raise OSError(ctypes.get_errno(), "its memory cannot be read")
        return _buffer[:count]  # type: ignore[return-value]

    def text(self, argument: int) -> str:
        data = self.memory(argument, 256)
        if b"\0" not in data:
            data = self.memory(argument, _PATH_MAX)
        return os.fsdecode(data.partition(b"\0")[0])


def fork_traced() -> int:
    """Fork a child that is traced with ptrace. The same thread must then call `follow`."""
    wait_end, start_end = os.pipe()
    if child := os.fork():
        options = _FOLLOW_CHILDREN | _STOP_AT_FILTER | _KILL_ON_EXIT
        if _ptrace(_SEIZE, child, None, options) < 0:
            os.kill(child, signal.SIGKILL)
    os.close(start_end)
    os.read(wait_end, 1)  # This read blocks the child until the parent has attached to it.
    os.close(wait_end)
    if not child:
        seccomp.install_filter()
    return child


def follow(child: int | None, on_call: Callable[[SystemCall], object]) -> int:
    """Call `on_call` for each traced system call until `child` exits. Return its exit code.

    Without a `child`, go on until no process is left, and then raise ChildProcessError.
    """
    info = ctypes.create_string_buffer(_SYSCALL_INFO.size)
    while True:
        thread, status = os.waitpid(-1, ANY_THREAD)
        if not os.WIFSTOPPED(status):
            if thread == child:
                return os.waitstatus_to_exitcode(status)
            continue
        event, received = status >> 16, os.WSTOPSIG(status)
        if event == _AT_FILTER and _ptrace(_GET_SYSCALL_INFO, thread, len(info), info) > 0:
            fields = _SYSCALL_INFO.unpack(info.raw)
            on_call(SystemCall(thread, seccomp.name_of(fields[0], fields[1]), fields[2:]))
        if event == _AT_STOP and received in _STOP_SIGNALS:
            _ptrace(_LISTEN, thread, None, None)  # Leave it stopped, as it would be if untraced.
        else:
            _ptrace(_CONTINUE, thread, None, 0 if event else received)


def is_available() -> bool:
    """Return whether ptrace works here, by trying it on a child. A container may forbid it."""
    if not seccomp.KNOWS_PROCESSOR or os.environ.get(CHOICE_VARIABLE) == "python":
        return False
    seen, parent = [], os.getpid()

    def note(call: SystemCall) -> None:
        with suppress(OSError):
            os.readlink(f"/proc/{call.thread}/cwd")
            seen.append(call.text(int(call.name != "access")))

    with suppress(OSError):
        if child := fork_traced():
            return follow(child, note) == 0 and "/" in seen
        os._exit(not os.access("/", os.F_OK))
    if os.getpid() != parent:
        os._exit(1)
    return False
