"""Defines the placeholder outcome of a task that a preview server is still running."""

from dataclasses import dataclass

from ashcore.engine.outcome import TaskOutcome


@dataclass(frozen=True)
class Pending(TaskOutcome):
    """Stands for a task that is still running. `seconds` is how long its previous run took."""

    since: float = 0.0

    @property
    def status(self) -> str:
        return "running"
