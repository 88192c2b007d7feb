"""Writes the JSON behind the panel that tells readers where each value comes from."""

import json
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from html import escape
from typing import Any
from urllib.parse import quote

from ashcore.engine.cells.results import TIMINGS
from ashcore.pages.html.boxes import END_OF_PAGE
from ashcore.pages.html.late import ROOT
from ashcore.pages.model.downloads import result_path
from ashcore.pages.model.marks import LivePage, Mark
from ashcore.pages.model.shown import PublishedTask

STYLE_PATH = "assets/ashcore/ashcore.css"
SCRIPT_PATH = "assets/ashcore/ashcore.js"

# These are all the panel's words. They are passed to its script, so they can be translated.
PANEL_WORDS = {
    "valueTitle": "Where this value comes from",
    "claimTitle": "How this claim was checked",
    "otherTitle": "Where this comes from",
    "origin": "origin",
    "close": "Close",
    "expression": "Expression",
    "test": "Test",
    "verdict": "Verdict",
    "holds": "true in this build",
    "fails": "false in this build",
    "unchecked": "not checked",
    "writtenAt": "Written at",
    "loop": "Loop",
    "turn": "turn {n} of the loop at {place}",
    "printedAs": "Printed as",
    "analysis": "Analysis",
    "definedIn": "Defined in",
    "json": "results as JSON",
    "reproduce": "Reproduce",
    "copy": "Copy",
    "copied": "Copied",
    "selected": "Selected, ready to copy",
    "volatile": "Volatile",
    "code": "Code",
    "uses": "Uses",
    "inputs": "Inputs",
    "privateInputs": "Private inputs",
    "computed": "Computed",
    "frozen": "Frozen",
    "moreInputs": "The manifest lists the rest.",
}

_INPUTS_LISTED = 200


def as_time(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC"


def provenance_html(
    page: LivePage,
    tasks: Mapping[str, PublishedTask],
    catalog_url: str,
    translate: Callable[[str], str] = str,
) -> str:
    """Return the panel's data and script. `tasks` has all tasks that the page depends on."""
    marks = {
        index: {
            "kind": mark.kind,
            "expression": mark.expression,
            "place": page.source.place(mark.line),
            "analyses": mark.analyses,
            "holds": mark.holds,
            **({"printedAs": mark.printed_as} if mark.printed_as else {}),
            **({"turns": _turns(page, mark)} if mark.turns else {}),
        }
        for index, mark in enumerate(page.marks)
        if mark.keys or mark.kind == "claim"
    }
    names = dict.fromkeys(name for mark in page.marks for name in mark.analyses)
    analyses = {name: _about(tasks, name, catalog_url) for name in names}
    words = {key: translate(english) for key, english in PANEL_WORDS.items()} if marks else {}
    data = json.dumps({"marks": marks, "analyses": analyses, "words": words, "root": ROOT})
    data = data.replace("<", "\\u003c")
    return f'{END_OF_PAGE}{data}</script><script src="{ROOT}{SCRIPT_PATH}" defer></script>'


def _turns(page: LivePage, mark: Mark) -> list[tuple[str, int]]:
    return [(page.source.place(line), turn) for line, turn in mark.turns]


def traced(index: int, mark: Mark) -> str:
    """Return the attributes that tie an element to the panel. A slider's passage has its own."""
    if not (run := mark.combination):
        return f' data-ash="{index}"'
    facts = [run.analysis, run.command, quote(run.results), mark.printed_as]
    return f' data-ash="{index}" data-ash-run="{escape(json.dumps(facts))}"'


def _chain(tasks: Mapping[str, PublishedTask], ids: list[str]) -> list[str]:
    """Return a line such as `a ← b` for each direct or indirect dependency of these tasks."""
    lines, waiting = [], list(ids)
    for user in waiting:
        for used in (each for each in tasks[user].uses if each in tasks):
            # The panel serves every combination of its own matrix, so it names none of them.
            name = tasks[user].task.name if user in ids and ids[1:] else tasks[user].task.label
            lines.append(f"{name} ← {tasks[used].task.label}")
            waiting += [used] if used not in waiting else []
    return [*dict.fromkeys(lines)][:_INPUTS_LISTED]


def _about(tasks: Mapping[str, PublishedTask], name: str, catalog_url: str) -> dict[str, Any]:
    """Return the panel's facts about an analysis. For a matrix, use its first published run."""
    is_one = name in tasks and tasks[name].members[0].task.id == name
    found = [] if is_one else [t for t in tasks.values() if t.task.name == name and t.task.params]
    first, *others = found or [tasks[name]]
    analysis, inputs = first.task, first.inputs
    code = first.result.code if first.extent == "all" and first.result else None
    data_first = sorted(inputs["files"].items(), key=lambda item: item[0].endswith(".py"))
    listed = [f"{digest[:12]}  {name}" for name, digest in data_first[:_INPUTS_LISTED]]
    listed += [f"{name} {v}" for name, v in (inputs["packages"] | inputs["programs"]).items()]
    computed_at = min(filter(None, (each.computed_at for each in (first, *others))), default=0)
    # What tags work out from several runs of a matrix is published under the matrix's name.
    has_json = first.outcome.result if not found else name in tasks and tasks[name].expressions
    return {
        "name": analysis.authors_name,
        "file": analysis.file,
        "command": f"ashcore run {name} --fresh" if found else analysis.command,
        "uses": _chain(tasks, [each.task.id for each in (first, *others)]),
        "code": code and code.text,
        "codePlace": code and f"{code.file}:{code.line}",
        "inputs": listed,
        "hasMoreInputs": len(data_first) > _INPUTS_LISTED,
        "privateInputs": first.private_inputs,
        "computed": as_time(computed_at) if computed_at else None,
        "frozen": first.frozen_at or None,
        "volatile": [key for key in analysis.volatile if key != TIMINGS],
        "details": f"{ROOT}{catalog_url}#{quote(analysis.name)}",
        "json": ROOT + quote(result_path(name if found else analysis.id)) if has_json else None,
    }
