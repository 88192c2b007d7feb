"""Brings every analysis of a book up to date, running only those that a change touched."""

import os
import time
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path
from typing import Any

from ashcore.engine.analysis import Analysis, analysis_files, load_analyses, open_analysis_file
from ashcore.engine.cache import CACHE_FOLDER, Cache
from ashcore.engine.fingerprints import Fingerprints, digest_data, own_code_digest
from ashcore.engine.outcome import Failure, Input, Outcome
from ashcore.engine.places import Places
from ashcore.engine.reasons import explain
from ashcore.engine.settings import Settings

_ROUNDS = 5
_HEARTBEAT_SECONDS = 15


class Runner:
    """`say` hears the progress. `held` outcomes count as cached while their inputs hold."""

    def __init__(
        self,
        root: Path,
        settings: Settings,
        say: Callable[[str], None],
        cache_folder: Path | None = None,
        held: Collection[Outcome] = (),
        stand_ins: Mapping[str, str] | None = None,
    ) -> None:
        self._root = root
        self._places = Places(root, stand_ins)
        self._settings = settings
        self._say = say
        self._cache = Cache(cache_folder or root / CACHE_FOLDER)
        self._held = {outcome.analysis.name: outcome for outcome in held}
        self._memos = {name: self._cache.recall(name) for name in ("hashes", "fields")}
        self._hashes = dict(self._memos["hashes"])
        self._fields: dict[str, Any] = {}
        self._own_file: dict[str, Input] = {}
        self.files = analysis_files(root)
        self.analyses = load_analyses(self.files, self._read_fields)

    def look(self) -> Fingerprints:
        return Fingerprints(self._places, self._settings, self._hashes)

    def lookup(self, analysis: Analysis, look: Fingerprints) -> Outcome | str:
        """An outcome that still holds, or the reason why there is none."""
        if analysis.problem:
            failure = Failure(analysis.problem, bad_input=True)
            own_file = self._own_file.get(analysis.file)
            return Outcome(analysis, failure=failure, inputs=[own_file] if own_file else [])
        misses = []
        if held := self._held.get(analysis.name):
            misses.append(look.changed(held.inputs))
            if not misses[0]:
                return held
        for age, stored in enumerate(self._cache.entries(analysis)):
            if any(self._places.is_replaced(i.name) for i in stored.inputs if i.kind == "source"):
                continue
            changes = look.changed(stored.inputs)
            if not changes and self._own_file[analysis.file] in stored.inputs:
                if age:
                    self._cache.mark_used(stored)
                return stored
            misses.append(changes)
        return explain(min(filter(None, misses), key=len, default=[])) or "no stored result"

    def run(self, names: Collection[str] | None = None, fresh: bool = False) -> dict[str, Outcome]:
        chosen = [a for a in self.analyses.values() if names is None or a.name in names]
        outcomes: dict[str, Outcome] = {}
        reasons: dict[str, str] = {}
        look = self.look()
        for analysis in chosen:
            found = self.lookup(analysis, look)
            if isinstance(found, str):
                reasons[analysis.name] = found
            elif fresh and not analysis.problem:
                self._cache.forget(found)  # whatever comes of the new run replaces it
                reasons[analysis.name] = "a fresh run was asked for"
            else:
                outcomes[analysis.name] = found
        if outcomes:
            self._say(f"{len(outcomes)} of {len(chosen)} analyses are up to date")
        self._settle(outcomes, reasons or _overwritten(outcomes, look))
        self._save_memos()
        return {analysis.name: outcomes[analysis.name] for analysis in chosen}

    def _settle(self, outcomes: dict[str, Outcome], reasons: dict[str, str]) -> None:
        """Run until all agree with the disk, which an author or another analysis may change."""
        for _ in range(_ROUNDS):
            if not reasons:
                return
            outcomes |= self._run_in_parallel(reasons)
            self._cache.trim()
            look = self.look()
            reasons = _overwritten(outcomes, look)
            for name, outcome in outcomes.items():
                if changes := look.changed(outcome.inputs):
                    reasons[name] = f"{explain(changes)} during the build"
            for name in reasons:  # its own file may be what changed
                self.analyses |= load_analyses([self.analyses[name].file], self._read_fields)
        look = self.look()
        for name, reason in reasons.items():
            inputs = [look.take(i.kind, i.name, i.detail) for i in outcomes[name].inputs]
            failure = Failure(f"its inputs never kept still through {_ROUNDS} runs: {reason}")
            outcomes[name] = Outcome(self.analyses[name], failure=failure, inputs=inputs)

    def _run_in_parallel(self, reasons: dict[str, str]) -> dict[str, Outcome]:
        from ashcore.engine.execute import execute  # a warm build starts quicker without these
        from ashcore.engine.process import Workers

        workers = Workers()

        def run_one(name: str) -> Outcome:
            analysis = self.analyses[name]
            if analysis.problem and isinstance(
                found := self.lookup(analysis, self.look()), Outcome
            ):
                return found
            self._say(f"running {name}: {reasons[name]}")
            outcome = execute(analysis, self._settings, workers, self.look)
            outcome = replace(outcome, inputs=[self._own_file[analysis.file], *outcome.inputs])
            if outcome.result and outcome.traced:
                self._cache.store(outcome)
            return outcome

        outcomes: dict[str, Outcome] = {}
        started = time.monotonic()
        with ThreadPoolExecutor(self._settings.worker_count) as pool:
            try:
                pending = {
                    pool.submit(run_one, name): name for name in self._slowest_first(reasons)
                }
                while pending:
                    done, _ = wait(pending, _HEARTBEAT_SECONDS, FIRST_COMPLETED)
                    for future in done:
                        name = pending.pop(future)
                        outcomes[name] = future.result()
                        self._say(f"[{len(outcomes)}/{len(reasons)}] {_summary(outcomes[name])}")
                    if not done:
                        busy = ", ".join(
                            name for future, name in pending.items() if future.running()
                        )
                        self._say(f"still at {busy} after {time.monotonic() - started:.0f} s")
            finally:
                workers.stop()
        return outcomes

    def _slowest_first(self, names: Collection[str]) -> list[str]:
        """So that no core is left to finish a long one alone; untried ones by their time limit."""

        def cost(name: str) -> tuple[float, float]:
            last = next(self._cache.entries(self.analyses[name]), None)
            return last.seconds if last else 0.0, self.analyses[name].timeout

        return sorted(names, key=cost, reverse=True)

    def _read_fields(self, file: str) -> dict[str, Any]:
        """Remembered by content, so that a warm build never imports pydantic."""
        own_file = self._own_file[file] = self.look().take("source", file)
        key = digest_data([own_file.digest, own_code_digest("engine"), own_code_digest("files")])
        fields: dict[str, Any] | None = self._memos["fields"].get(key)
        if fields is None:
            from ashcore.engine.schema import analysis_fields

            fields = analysis_fields(open_analysis_file(self._root, file))
        if not self.look().changed([own_file]):
            self._fields[key] = fields
        return fields

    def _save_memos(self) -> None:
        """Only on a change: under `watch: [.]` each write starts another build."""
        if self._fields != self._memos["fields"]:
            self._cache.remember("fields", self._fields)
        if self._hashes != self._memos["hashes"]:
            kept = {key: value for key, value in self._hashes.items() if os.path.exists(key[1:])}
            self._cache.remember("hashes", kept)


def _overwritten(outcomes: dict[str, Outcome], look: Fingerprints) -> dict[str, str]:
    """A reused result writes nothing, so a file that another analysis reads may be out of date."""
    read = {i.name for outcome in outcomes.values() for i in outcome.inputs if i.kind == "file"}
    return {
        name: f"its output {explain(changes)}, and another analysis reads it"
        for name, outcome in outcomes.items()
        if (changes := look.changed(each for each in outcome.wrote if each.name in read))
    }


def _summary(outcome: Outcome) -> str:
    took = "" if outcome.missing else f" in {outcome.seconds:.1f} s"
    return f"{outcome.analysis.name} {'finished' if outcome.result else outcome.status}{took}"
