"""Running the card game's chapters with the book's own arguments, on any spec."""

import importlib

from ashcore.files.documents import load_document
from ashcore.results import Check, DesignWarning, recording
from tests.games.reference import SPEC
from tests.support import ROOT


def book_arguments(name):
    return load_document(ROOT / "config" / "analyses" / f"{name}.yml").data["with"]


def run_chapter(name, spec=SPEC, **changes):
    """The values and the design warnings. Fails if any of the chapter's checks did."""
    arguments = book_arguments(name) | {"spec": str(spec), **changes}
    if "rules" in arguments:
        arguments["rules"] = str(ROOT / arguments["rules"])
    with recording() as found:
        values = importlib.import_module(f"ashcore.chapters.{name}").analyse(**arguments)
    failed = [check.message for check in found if isinstance(check, Check) and not check.ok]
    assert not failed, failed
    return values, [warning for warning in found if isinstance(warning, DesignWarning)]
