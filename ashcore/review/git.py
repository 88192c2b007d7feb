"""What ashcore asks of git. Nothing here changes the repository, its index or the working tree."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ashcore.errors import InputError


def _git(root: Path, *arguments: str, stdin: str = "", **variables: str) -> str:
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", *arguments],
            cwd=root,
            env=os.environ | variables,
            input=os.fsencode(stdin),
            capture_output=True,
        )
    except OSError:
        raise InputError("git is not installed") from None
    if done.returncode and done.stderr:
        raise InputError(f"git: {os.fsdecode(done.stderr).strip().removeprefix('fatal: ')}")
    return os.fsdecode(done.stdout)


def describe_checkout(root: Path, products: Iterable[str]) -> dict[str, Any] | None:
    """None outside a repository. What the build itself writes does not make the tree dirty."""
    excluded = [f":(exclude,literal){name}" for name in products if not name.startswith("..")]
    paths = [":/", ":(exclude,glob)**/__pycache__/**", *excluded]
    try:
        lines = _git(root, "status", "--porcelain=v2", "--branch", "--", *paths).splitlines()
    except InputError:
        return None
    commit = next(line.split()[2] for line in lines if line.startswith("# branch.oid"))
    return {
        "commit": None if commit == "(initial)" else commit,
        "dirty": any(not line.startswith("#") for line in lines),
    }


def top_of(root: Path) -> Path:
    return Path(_git(root, "rev-parse", "--show-toplevel").rstrip("\n")).resolve()


def export(root: Path, ref: str, folder: Path) -> tuple[str, Path]:
    """Write the whole repository as it was at `ref` under `folder`. Returns its commit and top."""
    top = top_of(root)
    wanted = f"{ref}^{{commit}}"
    commit = _git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", wanted).strip()
    if not commit:
        raise InputError(f"'{ref}' is not a commit, branch or tag of this repository")
    index, tree = str(folder / "index"), folder / "tree"
    _git(top, "read-tree", commit, GIT_INDEX_FILE=index)
    _git(top, "checkout-index", "--all", f"--prefix={tree.as_posix()}/", GIT_INDEX_FILE=index)
    return commit, tree


def ignored(root: Path, names: Iterable[str]) -> list[str]:
    found = _git(root, "check-ignore", "-z", "--stdin", stdin="\0".join(names))
    return list(filter(None, found.split("\0")))
