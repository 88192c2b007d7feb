"""The interface through which a review builds a book, without knowing the site generator."""

from pathlib import Path
from typing import Protocol

from ashcore.engine.schedule.computing import Compute
from ashcore.engine.settings import Settings
from ashcore.pages.model.shown import Substitutes
from ashcore.publish.built import BuiltBook


class Checkout(Protocol):
    root: Path
    settings: Settings

    def check_config(self) -> None: ...

    def build(
        self, compute: Compute, site: Path | None = None, substitutes: Substitutes | None = None
    ) -> BuiltBook: ...

    def for_print(self) -> "Checkout": ...

    def copy_at(self, root: Path, ref: str) -> "Checkout": ...


def is_path_of(checkout: Checkout, typed: str, file: str) -> bool:
    """Return whether a user's path leads to `file`, from here, from the book or from its docs."""
    root = checkout.root
    folders = Path(), root, root / checkout.settings.docs_folder
    return (root / file).resolve() in {(folder / typed).resolve() for folder in folders}
