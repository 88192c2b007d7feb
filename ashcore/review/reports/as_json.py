"""Writes the findings of `verify` and `diff` as JSON. Later releases may only add fields."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from ashcore.review.change import Change
from ashcore.review.diff.changes import Diff
from ashcore.review.reports.mismatches import mismatches
from ashcore.review.reports.typed_numbers import number_json
from ashcore.review.showing import save_pictures
from ashcore.review.verify.verification import Verification
from ashcore.review.wording import sides


def verification_json(done: Verification) -> dict[str, Any]:
    return {
        "ok": done.ok,
        "site": done.site,
        "tolerance": done.tolerance.relative,
        "absolute_tolerance": done.tolerance.absolute,
        "differs": done.differs,
        "notes": done.notes,
        "install": done.install_line or None,
        "analyses": {name: asdict(done.analyses[name]) for name in sorted(done.analyses)},
        "pages": done.pages,
        "left_out": {"analyses": done.analyses_left_out, "pages": done.pages_left_out},
        "claims": [*map(_claim, done.claims)],
        "changes": [*map(_change, done.changes)],
        "mismatches": mismatches(done),
    }


def diff_json(diff: Diff, figures: Path | None = None) -> dict[str, Any]:
    """Return a diff as JSON data, and write its changed pictures to the folder `figures`."""

    def entry(change: Change) -> dict[str, Any]:
        values = {"old": change.old, "new": change.new}
        if change.kind == "cell":
            *table, index, column = change.steps
            place = {"index": int(index), "row": change.row_label, "column": column}
            return {"key": ".".join(table), **place, **values}
        paths = save_pictures(change.pictures, change.steps, figures) if figures else []
        listed = {"pictures": paths} if change.kind in ("figure", "file") else {}
        return {"key": ".".join(change.steps), "kind": change.kind, **values, **listed}

    def of_kind(*kinds: str) -> list[dict[str, Any]]:
        return [entry(change) for change in diff.differences if change.kind in kinds]

    return {
        "ref": diff.ref,
        "commit": diff.commit,
        "changed": diff.has_changes,
        "causes": [{"cause": each.text, "analyses": each.analyses} for each in diff.causes],
        "claims": [*map(_claim, diff.claims)],
        "drifted": [*map(number_json, diff.drifted)],
        "changes": [*map(_change, diff.changes)],
        "sentences": [_sentence(v) for c in diff.changes if c.kind != "result" for v in c.parts],
        "values": of_kind("value", "output", "check", "warning"),
        "cells": of_kind("cell"),
        "figures": of_kind("figure", "file"),
        "added": diff.added,
        "removed": diff.removed,
        "not_compared": diff.not_compared,
        "errors": [f"{each.place}: {each.cause}".removeprefix(": ") for each in diff.problems],
    }


def _sentence(value: Change) -> dict[str, Any]:
    [[sentences]] = value.lines
    shown = {"place": value.place, "expression": value.expressions.new}
    shown |= {"old": value.old, "new": value.new}
    return shown | {"old_sentence": sentences.old, "new_sentence": sentences.new}


def _claim(claim: Change) -> dict[str, Any]:
    tests = {"old_expression": claim.expressions.old, "expression": claim.expressions.new}
    verdicts = {"old": claim.old, "new": claim.new}
    about = {"change": claim.event, "place": claim.place, "sentence": claim.title}
    return about | tests | verdicts


def _change(change: Change) -> dict[str, Any]:
    fields = {name: getattr(change, name) for name in ("kind", "place", "file", "title")}
    return fields | {"lines": [sides(line)._asdict() for line in change.lines]}
