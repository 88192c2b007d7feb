"""Running the card game's chapters with the book's own arguments, on any spec."""

import importlib

from ashcore.engine.schedule.runner import Runner
from ashcore.engine.settings import Settings
from ashcore.files.documents import load_document
from ashcore.results import Check, DesignWarning, recording
from tests.games.reference import SPEC
from tests.support import ROOT


def book_arguments(name):
    return load_document(ROOT / "config" / "analyses" / f"{name}.yml").data["with"]


def in_the_book(name):
    """The same as `run_chapter`, from the book's own run, which its cache may already hold."""
    outcome = Runner(ROOT, Settings(), print).run([name])[name]
    assert outcome.result, outcome.trouble
    assert all(check.ok for check in outcome.result.checks)
    return outcome.result.values, outcome.result.warnings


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
