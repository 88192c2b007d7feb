"""Compares the package versions that a site was built with against those installed here."""

import re
import shlex
from collections.abc import Mapping
from importlib import metadata

_NAME = re.compile(r"[A-Za-z0-9][\w.-]*", re.ASCII)
_VERSION = re.compile(r"\d[\w.!+-]*", re.ASCII)


def installed(names: Mapping[str, str]) -> dict[str, str]:
    """Return the installed version of each named package."""
    found = {n: next(iter(metadata.distributions(name=n)), None) for n in names if n}
    return {name: each.version for name, each in found.items() if each}


def install_line(published: Mapping[str, str]) -> str:
    """Return a `pip install` command. It has only plain names and versions, for safety."""
    valid = ((n, v) for n, v in published.items() if _NAME.fullmatch(n) and _VERSION.fullmatch(v))
    pins = [f"{name}=={version}" for name, version in sorted(valid)]
    return f"pip install {shlex.join(pins)}" if pins else ""
