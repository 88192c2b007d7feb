"""What an analysis returns and records."""

from ashcore.results.exhibits import Figure, File, Table
from ashcore.results.findings import Check, DesignWarning, check, recording, warn

__all__ = ["Check", "DesignWarning", "Figure", "File", "Table", "check", "recording", "warn"]
