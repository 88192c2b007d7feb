"""Starts a task's worker from a fork server or a checkpoint, and waits until it has ended."""

import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ashcore.engine.cache.fingerprints import Fingerprints
from ashcore.engine.cache.places import Places
from ashcore.engine.cache.store import Cache
from ashcore.engine.schedule.checkpoints.checkpoint import Start
from ashcore.engine.schedule.control import Cancellation, Listener
from ashcore.engine.schedule.pool import Pool, server_for
from ashcore.engine.schedule.process import Exit, Worker
from ashcore.engine.schedule.result_requests import ResultRequests
from ashcore.engine.tasks.task import Task
from ashcore.engine.tracing.inputs import declared_events
from ashcore.engine.worker.journal import JOB_FILE, Event, read_journal
from ashcore.programs import RESOLVED_PROGRAMS

if TYPE_CHECKING:  # Only a preview needs these, and they are slow to import.
    from ashcore.engine.schedule.checkpoints.resuming import Resumer
    from ashcore.engine.schedule.checkpoints.store import Checkpoints


@dataclass(frozen=True)
class RunTools:
    """Holds what all the tasks of one run share."""

    pool: Pool
    cache: Cache
    look: Callable[[], Fingerprints]
    cancellation: Cancellation
    listener: Listener
    say: Callable[[str], None]
    checkpoints: "Checkpoints | None"


class Run(NamedTuple):
    start: Start
    folder: str
    ended: Exit
    events: list[Event]  # These include the events of the cells before a checkpoint.


@contextmanager
def launch(
    task: Task,
    tools: RunTools,
    requests: ResultRequests,
    programs: dict[str, str | None],
    may_use_kernel: bool,
) -> Iterator[Run]:
    """Run the task's worker to its end. The folder with its results lasts as long as the block."""
    places = tools.look().places
    context, modules = server_for(task, places, may_use_kernel)
    job = context | _job(task, places, programs) | {"is_watched": tools.listener.shows_progress}
    with ExitStack() as stack:
        resumer = None
        store = tools.checkpoints
        if store and store.budget != 0 and task.cells and may_use_kernel and requests.is_alone:
            from ashcore.engine.schedule.checkpoints.resuming import Resumer

            resumer = Resumer(task, store, tools.look, requests, tools.say)
            stack.callback(store.trim)
        attempt = _Attempts(task, job, tools, requests, resumer, stack)
        for start in resumer.starts(modules) if resumer else ():
            assert resumer
            run = attempt.run(start)
            later = run.events[len(start.events) :]
            if tools.cancellation.covers(task.id) or resumer.counts(start, run.ended, later):
                break
        else:
            run = attempt.from_the_top(context, modules)
        yield run


@dataclass
class _Attempts:
    task: Task
    job: dict[str, Any]
    tools: RunTools
    requests: ResultRequests
    resumer: "Resumer | None"
    stack: ExitStack

    def from_the_top(self, context: dict[str, Any], modules: list[str]) -> Run:
        task, tools = self.task, self.tools
        deadline = time.monotonic() + task.timeout
        start = Start(None, declared_events(task, context["root"]), list, modules)
        if not os.path.isdir(context["cwd"]):
            return Run(start, "", Exit(1), start.events)
        for _ in range(2):  # Try twice, as a fork server kept from an earlier build may have died.
            if tools.pool.forks:
                asked = tools.pool.server(context, modules, tools.look)
                while not wait([asked.ready], 0.02).done:
                    if tools.cancellation.covers(task.id) or time.monotonic() > deadline:
                        return Run(start, "", Exit(1, timed_out=True), start.events)
                if (server := asked.ready.result()) is None:
                    return Run(start, "", Exit(1, stderr=asked.first_output()), start.events)
                start.server, start.inherited = server, server.traces
            if (run := self.run(start)).ended.has_started:
                break
            if start.server:
                tools.pool.drop(start.server)
        return run

    def run(self, start: Start) -> Run:
        task, tools = self.task, self.tools
        made = tempfile.TemporaryDirectory(
            prefix="ashcore-", dir=tools.pool.folder, ignore_cleanup_errors=True
        )
        folder = self.stack.enter_context(made)
        Path(folder, JOB_FILE).write_text(json.dumps(self.job), encoding="utf-8")
        tools.listener.started(task, folder, start.events)
        watcher = self.resumer.watcher(start, folder) if self.resumer else None
        try:
            worker = Worker(start.server, folder, watcher, task.timeout - start.seconds_saved)
        except OSError as error:
            ended = Exit(1, stderr=f"its worker could not be started: {error}", has_started=False)
        else:
            with tools.cancellation.stopping(task.id, worker.stop):
                ended = worker.finish(self.requests.answer)
        return Run(start, folder, ended, start.events + read_journal(folder))


def _job(task: Task, places: Places, programs: dict[str, str | None]) -> dict[str, Any]:
    return {
        "id": task.id,
        "way": task.way,
        "run": task.run,
        "with": task.arguments | task.params,
        "script": task.script and places.path(task.script),
        "args": task.args,
        "cells": task.cells,
        "figure_sizes": task.figure_sizes,
        "wanted": task.wanted,
        "expressions": task.expressions,
        "is_named": task.name.isidentifier(),
        "variables": {RESOLVED_PROGRAMS: json.dumps(programs)},
    }
