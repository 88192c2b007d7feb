"""Finds analyses that read back their own cached results, and so did not really recompute."""

import posixpath
from pathlib import Path

from ashcore.engine import git
from ashcore.engine.cache.kept_files import KeptFiles
from ashcore.engine.cache.places import Places, is_in_book
from ashcore.pages.model.shown import PublishedTask
from ashcore.review.verify.site import ManifestEntry


class KeptFileFinder:
    def __init__(self, root: Path) -> None:
        self._places = Places(root)
        self._kept = KeptFiles(self._places)
        self._tracked = git.tracked_files(root) or set()

    def read_by(self, task: PublishedTask, entry: ManifestEntry, is_edited: bool) -> list[str]:
        """Return the files from which a task seems to have read its own earlier results.

        These are files that it is known to write. If `is_edited`, they also include files outside
        git that this run read and the site's run did not.
        """
        inputs = [each for run in task.members for each in run.inputs]
        read = {each.name for each in inputs if each.kind == "file" and each.digest}
        read -= {each.name for run in task.members for each in run.wrote}
        made = self._kept.made_by(task.task)
        known = {name for name in read if name in entry.memos or self._places.path(name) in made}
        named = task.inputs.get("files", {}).keys()
        suspects = read if task.private_inputs > entry.private_inputs else read & named
        folders = {each.name for each in inputs if each.kind == "folder"}
        suspects = {name for name in suspects if posixpath.dirname(name) not in folders}
        unlisted = filter(is_in_book, suspects - entry.inputs.get("files", {}).keys())
        untracked = {name for name in unlisted if self._places.path(name) not in self._tracked}
        return sorted(known | untracked if is_edited else known)
