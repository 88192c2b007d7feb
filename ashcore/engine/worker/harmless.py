"""Lists the system files and environment variables whose reads do not count as a task's inputs."""

import os
import re
import sys
from functools import cache

from .disk import is_within

# Libraries read these folders to count cores and the like, which affects speed but not results. If
# the author's own code reads them, the task runs in every build.
_MACHINE_STATE = ("/proc/", "/sys/")
_OWN_STATE = ("/proc/self/", "/sys/fs/cgroup/")  # These paths describe the running process.

_DEVICES = {
    *("/dev", "/dev/null", "/dev/zero", "/dev/full"),  # These devices never change.
    r"\\.\nul",
    *("/dev/random", "/dev/urandom"),  # Code that reads these wants a new value each time.
    # These are the process's own streams.
    *("/dev/tty", "/dev/ptmx", "/dev/stdin", "/dev/stdout", "/dev/stderr"),
}
# These folders hold the process's own streams, and graphics cards.
_DEVICE_FOLDERS = ("/dev/fd/", "/dev/pts/", "/dev/dri/")
_GRAPHICS_CARD = re.compile(r"/dev/(kfd|dxg|nvidia(\d+|ctl|-uvm|-uvm-tools|-modeset))")
# Matplotlib's index of fonts. Outside Linux, it lies beside the user's settings, which are inputs.
_FONT_LIST = re.compile(r"matplotlib[/\\]fontlist-v[\d.]+\.json[^/\\]*$")

# These variables describe the terminal, the login or the CI job, so a change to them reruns
# nothing. Such a variable is still an input if the book's code or a command line names it.
SESSION_VARIABLES = re.compile(
    r"""\b(?:
      _ | PWD | OLDPWD | SHLVL | PS1 | MAKE(?:FLAGS|LEVEL|OVERRIDES|_TERMOUT|_TERMERR) | MFLAGS
    | TERM | COLORTERM | TERM_PROGRAM(?:_VERSION)? | I?TERM_SESSION_ID | WINDOWID | WT_SESSION
    | TMUX(?:_PANE)? | STY | GPG_TTY | GNOME_TERMINAL_\w+ | VSCODE_\w+
    | NO_MKDOCS_2_WARNING  # Material sets this variable in a build, but not in other commands.
    | USER | LOGNAME | MAIL | HOSTNAME | SSH_\w+ | XDG_SESSION_\w+ | SECURITYSESSIONID
    | USERNAME | SUDO_\w+ | XDG_RUNTIME_DIR | VIRTUAL_ENV_PROMPT
    | DBUS_SESSION_BUS_ADDRESS | INVOCATION_ID | JOURNAL_STREAM | SYSTEMD_EXEC_PID
    | GITHUB_\w+ | RUNNER_\w+ | ACTIONS_\w+ | GITLAB_\w+ | READTHEDOCS_\w+
    | CI_(?:JOB|PIPELINE|COMMIT|RUNNER|CONCURRENT)_\w+
    )\b""",
    re.VERBOSE,
)


def is_machine_state(path: str) -> bool:
    return path.startswith(_MACHINE_STATE) and not path.startswith(_OWN_STATE)


def is_kernel_file(path: str) -> bool:
    """Return whether `path` is a virtual file or device that holds no data, like /dev/null."""
    is_in_folder = f"{path}/".startswith((*_MACHINE_STATE, *_DEVICE_FOLDERS))
    return is_in_folder or path.lower() in _DEVICES or bool(_GRAPHICS_CARD.fullmatch(path))


def is_desktop_socket(path: str) -> bool:
    """Return whether a socket leads to the display, sound, system log or user database."""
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
    """Return whether this is Chromium listing the temporary folder to remove its old files."""
    is_temporary = folder == os.path.realpath(os.environ.get("TMPDIR", "/tmp"))
    return is_temporary and os.path.basename(program).startswith(("chrom", "headless_shell"))


def is_system_bookkeeping(kind: str, path: str) -> bool:
    """Return whether the system or a well-known program keeps this file for its own use."""
    shared_folders, paths = _bookkeeping()
    if _FONT_LIST.search(path):
        return True
    return f"{path}{os.sep}".startswith(paths) or (kind == "exists" and path in shared_folders)


@cache
def _bookkeeping() -> tuple[set[str], tuple[str, ...]]:
    home = os.path.expanduser("~")
    caches = os.environ.get("XDG_CACHE_HOME") or f"{home}/.cache"
    settings = os.environ.get("XDG_CONFIG_HOME") or f"{home}/.config"
    data = os.environ.get("XDG_DATA_HOME") or f"{home}/.local/share"
    # Any program may create these folders, so a check for one is not an input. Files in them are.
    shared_folders = {caches, settings, data, f"{home}/.local"}
    paths = (
        # This file only indexes shared libraries. Each library that is loaded is an input itself.
        "/etc/ld.so.cache",
        # The C library looks up the machine's name and its users for any program.
        *("/etc/passwd", "/etc/group", "/etc/nsswitch.conf", "/etc/hostname"),
        *("/etc/machine-id", "/var/lib/dbus/machine-id"),
        # These files configure the network, and a task that uses the network is not cached anyway.
        *("/etc/hosts", "/etc/host.conf", "/etc/resolv.conf", "/etc/gai.conf"),
        # These folders only index fonts. Each font that is used is an input itself.
        *("/var/cache/fontconfig", f"{caches}/fontconfig", f"{home}/.fontconfig"),
        f"{caches}/matplotlib",
        # These folders hold compiled shaders, and files that a browser rewrites at each start.
        *(f"{caches}/mesa_shader_cache", f"{caches}/mesa_shader_cache_db", f"{caches}/dconf"),
        *(f"{home}/.pki", f"{data}/pki", f"{settings}/chromium/Crash Reports"),
        f"{settings}/google-chrome/Crash Reports",
        # This file only says where Python is, and Python's version is already an input.
        f"{sys.prefix}/pyvenv.cfg",
    )
    return shared_folders, tuple(os.path.join(os.path.normpath(path), "") for path in paths)
