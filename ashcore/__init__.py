"""Books whose numbers, tables and figures are computed while they are built."""

from ashcore.dependencies import load, result
from ashcore.errors import InputError
from ashcore.programs import program
from ashcore.results import Figure, File, Table, check, warn

__version__ = "0.2.0"
__all__ = ["Figure", "File", "InputError", "Table", "check", "load", "program", "result", "warn"]
