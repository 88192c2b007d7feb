"""Defines the tables, figures and files that an analysis returns, and its checks and warnings."""

from ashcore.results.exhibits import Figure, File, Table
from ashcore.results.findings import Check, DesignWarning, check, recording, warn

__all__ = ["Check", "DesignWarning", "Figure", "File", "Table", "check", "recording", "warn"]
