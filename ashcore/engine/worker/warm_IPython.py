"""Imports what running cells needs in a fork server, so that each page's worker starts fast."""

from . import checkpoints  # noqa: F401
from .cells import run  # noqa: F401
