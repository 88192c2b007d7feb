"""Defines the result that a build gets from a frozen file: only the parts that pages showed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ashcore.engine.frozen.record import Record
from ashcore.engine.outcome import Result, TaskOutcome
from ashcore.results.withheld import decode_with_gaps


@dataclass(frozen=True, kw_only=True)
class FrozenResult(Result):
    task_id: str
    record: Record
    is_whole: bool  # This is True if `encoded` has every value, as under `publish: all`.
    kinds: list[str]  # These say which of "output", "checks", "warnings" and "code" were kept.
    # These name the private inputs that are not among the outcome's inputs, as they are not here.
    unseen_inputs: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, record: Record, task_id: str, unseen_inputs: list[str]) -> "FrozenResult":
        run = record.runs[task_id]
        plain = Result.from_json(run)
        return cls(
            **vars(plain) | {"expressions": run["expressions"]},
            task_id=task_id,
            record=record,
            is_whole=run["is_whole"],
            kinds=run["kinds"],
            unseen_inputs=unseen_inputs,
        )

    @cached_property
    def values(self) -> dict[str, Any]:
        return {key: decode_with_gaps(each, self.task_id) for key, each in self.encoded.items()}

    @property
    def tally(self) -> list[int]:
        return list(self.record.runs[self.task_id]["tally"])

    @cached_property
    def answers(self) -> Mapping[tuple[str, str], dict[str, Any]]:
        return {(each["tag"], each["context"]): each for each in self.record.answers}


def frozen_in(outcome: TaskOutcome) -> FrozenResult | None:
    return outcome.result if isinstance(outcome.result, FrozenResult) else None
