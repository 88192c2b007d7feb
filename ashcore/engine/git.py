"""Runs git to read the repository. Nothing here changes it, its index or the working tree."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ashcore.engine.cache.places import is_in_book
from ashcore.errors import InputError

_SUBMODULE_MODE = "160000"
# Git sets these variables when it runs a git hook. They would misdirect our own git calls.
_SET_BY_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
_SHALLOW = (
    ". It is a shallow clone: run 'git fetch --unshallow', "
    "or give actions/checkout 'fetch-depth: 0'"
)


def _git(root: Path, *arguments: str, **variables: str) -> str:
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", *arguments],
            cwd=root,
            env={k: v for k, v in os.environ.items() if k not in _SET_BY_HOOKS} | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except OSError:
        raise InputError("git is not installed") from None
    if done.returncode and done.stderr:
        raise InputError(f"git: {os.fsdecode(done.stderr).strip().removeprefix('fatal: ')}")
    return os.fsdecode(done.stdout)


def describe_checkout(root: Path, products: Iterable[str]) -> dict[str, Any] | None:
    """Return the commit and whether the tree is dirty, ignoring `products`. None without git."""
    excluded = [f":(exclude,literal){name}" for name in products if is_in_book(name)]
    paths = [":/", ":(exclude,glob)**/__pycache__/**", *excluded]
    try:
        options = "--porcelain=v2", "--branch", "--untracked-files=normal"
        lines = _git(root, "status", *options, "--", *paths).splitlines()
    except InputError:
        return None
    commit = next(line.split()[2] for line in lines if line.startswith("# branch.oid"))
    is_dirty = any(not line.startswith("#") for line in lines)
    return {"commit": None if commit == "(initial)" else commit, "dirty": is_dirty}


def commit_time(root: Path) -> int | None:
    """Return the last commit's time in seconds since 1970, or None if there is no commit."""
    try:
        return int(_git(root, "log", "-1", "--no-show-signature", "--format=%ct"))
    except InputError:
        return None


def top_of(root: Path) -> Path:
    return Path(_git(root, "rev-parse", "--show-toplevel").rstrip("\n")).resolve()


def resolve(root: Path, ref: str) -> str:
    wanted = f"{ref}^{{commit}}"
    commit = _git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", wanted).strip()
    if not commit:
        is_shallow = _git(root, "rev-parse", "--is-shallow-repository").strip() == "true"
        hint = _SHALLOW if is_shallow else ""
        raise InputError(f"'{ref}' is not a commit, branch or tag of this repository{hint}")
    return commit


def export(top: Path, commit: str, folder: Path) -> None:
    """Write a commit's files into `folder`, with those of its submodules that have been fetched."""
    trees = [top]
    for tree in trees:
        entries = (each.partition("\t") for each in _git(tree, "ls-files", "-sz").split("\0"))
        inside = (tree / path for about, _, path in entries if about.startswith(_SUBMODULE_MODE))
        trees += [each for each in inside if (each / ".git").exists()]
    stores = [_git(tree, "rev-parse", "--absolute-git-dir").rstrip("\n") for tree in trees]
    _export(dict(zip(stores, trees, strict=True)), stores[0], commit, folder)


def _export(trees: dict[str, Path], store: str, commit: str, folder: Path) -> None:
    """Check out a commit into `folder`, using its own .gitattributes for filters such as LFS."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="ashcore-") as scratch:
        index = os.path.join(scratch, "index")
        variables = {"GIT_DIR": store, "GIT_WORK_TREE": str(folder), "GIT_INDEX_FILE": index}
        _git(folder, "read-tree", commit, **variables)
        _git(folder, "checkout-index", "--all", **variables)
        exported, today = _line_endings(folder, **variables), _line_endings(trees[store])
    # Give each exported file the working tree's line endings, so that equal files hash the same.
    for path in (each for each in exported.keys() & today if exported[each] != today[each]):
        text = (folder / path).read_bytes().replace(b"\r\n", b"\n")
        (folder / path).write_bytes(text.replace(b"\n", b"\r\n") if today[path] == "crlf" else text)
    for entry in _git(trees[store], "ls-tree", "-r", "-z", commit).split("\0"):
        about, _, path = entry.partition("\t")
        if about.startswith(_SUBMODULE_MODE):
            wanted = about.split()[2]
            if holder := next((each for each in trees if _has(trees[each], wanted)), None):
                _export(trees, holder, wanted, folder / path)


def _has(tree: Path, commit: str) -> bool:
    return bool(_git(tree, "rev-parse", "--verify", "--quiet", f"{commit}^{{commit}}"))


def _line_endings(tree: Path, **variables: str) -> dict[str, str]:
    """Return `lf` or `crlf`, as found on disk, for each file whose line endings git converts."""
    autocrlf = _git(tree, "config", "--get", "core.autocrlf", **variables).strip()
    converts = autocrlf not in ("", "false")
    listed = _git(tree, "ls-files", "--eol", "-z", **variables)
    found = re.findall(r"(?:^|\0)i/lf +w/(lf|crlf) +attr/([^\t]*)\t([^\0]+)", listed)
    return {
        path: ending
        for ending, attribute, path in found
        if attribute.startswith("text") or (converts and not attribute.strip())
    }


def ignored_paths(top: Path) -> list[str]:
    """Return the files and whole folders that git ignores."""
    options = "--others", "--ignored", "--exclude-standard", "--directory"
    found = _git(top, "ls-files", "-z", *options)
    return [str(top / name) for name in found.split("\0") if name]


def files_outside_git(folder: Path, with_untracked: bool) -> set[str]:
    """Return the absolute paths of the files that git ignores and, if asked, of untracked ones.

    If git tracks nothing in `folder`, the folder is taken to be generated, and the set is empty.
    """
    with suppress(InputError):
        if _git(folder, "ls-files", "-z"):
            only_ignored = () if with_untracked else ("--ignored", "--exclude-standard")
            names = _git(folder, "ls-files", "-z", "--others", *only_ignored)
            return {os.path.normpath(folder / name) for name in names.split("\0") if name}
    return set()


def tracked_files(root: Path) -> set[str] | None:
    """Return the absolute paths that git tracks: none if git fails, and None without git."""
    top = next((each for each in (root, *root.parents) if os.path.lexists(each / ".git")), None)
    if top is None:
        return None
    try:
        names = _git(top, "ls-files", "-z", "--recurse-submodules").split("\0")
    except InputError:
        return set()
    return {os.path.normpath(os.path.join(top, name)) for name in names if name}


def in_a_clone(root: Path) -> set[str]:
    """Return the absolute paths of the files and folders that a fresh clone would have."""
    tracked = tracked_files(root) or set()
    return tracked | {str(folder) for path in tracked for folder in Path(path).parents}


def deleted_since(root: Path, time: str) -> set[str]:
    """Return the absolute paths that commits since `time` deleted."""
    options = "--no-show-signature", "--no-renames", "--no-relative", "--diff-filter=D", "--format="
    with suppress(InputError):
        names = _git(root, "log", f"--since={time}", *options, "--name-only", "-z").split("\0")
        top = top_of(root) if any(names) else root
        return {os.path.normpath(top / name) for name in names if name}
    return set()


def is_ignored(root: Path, path: str) -> bool:
    with suppress(InputError):
        return bool(_git(root, "check-ignore", "--", path))
    return False


def uncommitted(root: Path, names: Iterable[str]) -> list[str]:
    """Return those files whose content git could not bring back. Without git there are none."""
    options = "--literal-pathspecs", "status", "--porcelain", "--ignored", "--"
    has_git = tracked_files(root) is not None
    return [
        name for name in names if has_git and _git(root, *options, os.path.realpath(root / name))
    ]
