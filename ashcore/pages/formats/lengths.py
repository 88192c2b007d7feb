"""Converts the lengths with which authors size a picture."""

import re

_LENGTH = re.compile(r"(\d+\.?\d*|\.\d+)(px|pt|in|cm|mm|em|)")
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "em": 16}


def pixels(length: str) -> float | None:
    """Return a CSS length such as `3in` in pixels, or None for a relative one such as `50%`."""
    found = _LENGTH.fullmatch(length.strip())
    return float(found[1]) * _PIXELS[found[2]] if found else None
