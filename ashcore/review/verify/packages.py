"""Compares the package versions that a site was built with against those installed here."""

import re
import shlex
from collections.abc import Mapping
from importlib import metadata

_NAME = re.compile(r"[A-Za-z0-9][\w.-]*", re.ASCII)
_VERSION = re.compile(r"\d[\w.!+-]*", re.ASCII)


def installed(names: Mapping[str, str]) -> dict[str, str]:
    """Return the installed version of each named package."""
    found = (next(iter(metadata.distributions(name=name)), None) for name in names if name)
    return {
        name: each.version for name, each in zip(filter(None, names), found, strict=True) if each
    }


def install_line(published: Mapping[str, str]) -> str:
    """Return a `pip install` command. It has only plain names and versions, for safety."""
    pins = [
        f"{name}=={version}"
        for name, version in sorted(published.items())
        if _NAME.fullmatch(name) and _VERSION.fullmatch(version)
    ]
    return f"pip install {shlex.join(pins)}" if pins else ""
