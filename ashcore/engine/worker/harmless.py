"""Everything that a task may read without its becoming an input, each with the reason.

Any other read is an input. A path here stands for that file or folder alone, and none of them
applies inside the book.
"""

import os
import re
import sys
from functools import cache

from .disk import is_within

# Libraries read these to learn the number of cores and the like, which changes their speed and not
# their results. When the author's own code reads one, the task runs in every build.
_MACHINE_STATE = ("/proc/", "/sys/")
_OWN_STATE = ("/proc/self/", "/sys/fs/cgroup/")  # like a stopwatch, these measure the run itself

_DEVICES = {
    *("/dev", "/dev/null", "/dev/zero", "/dev/full"),  # they never change
    *("/dev/random", "/dev/urandom"),  # code that asks for these does not want to repeat
    *("/dev/tty", "/dev/ptmx", "/dev/stdin", "/dev/stdout", "/dev/stderr"),  # its own streams
}
_DEVICE_FOLDERS = ("/dev/fd/", "/dev/pts/", "/dev/dri/")  # its own streams, and graphics cards
_GRAPHICS_CARD = re.compile(r"/dev/(kfd|dxg|nvidia(\d+|ctl|-uvm|-uvm-tools|-modeset))")

# Variables that describe the terminal, the login or the CI job. They differ between two builds that
# should share results. One of them still counts if the book's code or a command line names it.
SESSION_VARIABLES = re.compile(
    r"""\b(?:
      _ | PWD | OLDPWD | SHLVL | PS1 | MAKE(?:FLAGS|LEVEL|OVERRIDES|_TERMOUT|_TERMERR) | MFLAGS
    | TERM | COLORTERM | TERM_PROGRAM(?:_VERSION)? | I?TERM_SESSION_ID | WINDOWID | WT_SESSION
    | TMUX(?:_PANE)? | STY | GPG_TTY | GNOME_TERMINAL_\w+ | VSCODE_\w+
    | NO_MKDOCS_2_WARNING  # Material sets it in a build, and so no other command has it
    | USER | LOGNAME | MAIL | HOSTNAME | SSH_\w+ | XDG_SESSION_\w+ | SECURITYSESSIONID
    | DBUS_SESSION_BUS_ADDRESS | INVOCATION_ID | JOURNAL_STREAM | SYSTEMD_EXEC_PID
    | GITHUB_\w+ | RUNNER_\w+ | ACTIONS_\w+ | GITLAB_\w+ | READTHEDOCS_\w+
    | CI_(?:JOB|PIPELINE|COMMIT|RUNNER|CONCURRENT)_\w+
    )\b""",
    re.VERBOSE,
)


def is_machine_state(path: str) -> bool:
    return path.startswith(_MACHINE_STATE) and not path.startswith(_OWN_STATE)


def is_kernel_file(path: str) -> bool:
    """Whether it is one of the files and devices that the kernel makes up, and holds no data."""
    is_in_folder = f"{path}/".startswith((*_MACHINE_STATE, *_DEVICE_FOLDERS))
    return is_in_folder or path in _DEVICES or bool(_GRAPHICS_CARD.fullmatch(path))


def is_desktop_socket(path: str) -> bool:
    """Whether a socket leads to the screen, the sound, the system's log or its list of users."""
    session = os.environ.get("XDG_RUNTIME_DIR", f"/run/user/{os.getuid()}")
    known = (
        *("/run/nscd/socket", "/var/lib/sss/pipes", "/run/systemd/userdb"),
        *("/run/dbus/system_bus_socket", f"{session}/bus", f"{session}/at-spi"),
        *("/dev/log", "/run/systemd/journal"),
        *("/tmp/.X11-unix", f"{session}/wayland-0", f"{session}/pulse", f"{session}/pipewire-0"),
    )
    path = path.lstrip("\0").replace("/var/run/", "/run/", 1)
    return any(is_within(path, each) for each in known)


def is_browser_cleanup(program: str, folder: str) -> bool:
    """Chromium lists the temporary folder only to remove what it once left there."""
    is_temporary = folder == os.path.realpath(os.environ.get("TMPDIR", "/tmp"))
    return is_temporary and os.path.basename(program).startswith(("chrom", "headless_shell"))


def is_system_bookkeeping(kind: str, path: str) -> bool:
    """Whether it is a file that the system or a well-known program keeps for itself."""
    shared_folders, paths = _bookkeeping()
    return f"{path}{os.sep}".startswith(paths) or (kind == "exists" and path in shared_folders)


@cache
def _bookkeeping() -> tuple[set[str], tuple[str, ...]]:
    home = os.path.expanduser("~")
    caches = os.environ.get("XDG_CACHE_HOME") or f"{home}/.cache"
    settings = os.environ.get("XDG_CONFIG_HOME") or f"{home}/.config"
    data = os.environ.get("XDG_DATA_HOME") or f"{home}/.local/share"
    # Any program makes these when it needs them. What is in them still counts.
    shared_folders = {caches, settings, data, f"{home}/.local"}
    paths = (
        # An index of the libraries. Those that a program loads are inputs themselves.
        "/etc/ld.so.cache",
        # The machine's name and its users, which the C library looks up for any program.
        *("/etc/passwd", "/etc/group", "/etc/nsswitch.conf", "/etc/hostname"),
        *("/etc/machine-id", "/var/lib/dbus/machine-id"),
        # How to reach the network. A task that does so runs in every build.
        *("/etc/hosts", "/etc/host.conf", "/etc/resolv.conf", "/etc/gai.conf"),
        # Indexes of the fonts. A font that is drawn with is an input itself.
        *("/var/cache/fontconfig", f"{caches}/fontconfig", f"{home}/.fontconfig"),
        f"{caches}/matplotlib",
        # Compiled shaders, and what a browser notes about itself each time that it starts.
        *(f"{caches}/mesa_shader_cache", f"{caches}/mesa_shader_cache_db", f"{caches}/dconf"),
        *(f"{home}/.pki", f"{data}/pki", f"{settings}/chromium/Crash Reports"),
        f"{settings}/google-chrome/Crash Reports",
        # It only says where Python is, and Python's version is an input.
        f"{sys.prefix}/pyvenv.cfg",
    )
    return shared_folders, tuple(os.path.join(os.path.normpath(path), "") for path in paths)
