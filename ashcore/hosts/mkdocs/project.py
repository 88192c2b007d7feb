"""Finds a book's config file, and builds the book through MkDocs for ashcore's commands."""

import copy
import logging
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException

from ashcore.build.build import BuildRequest
from ashcore.engine.outcome import Outcomes
from ashcore.engine.schedule.computing import Compute
from ashcore.engine.settings import Settings
from ashcore.engine.tasks.task import ANALYSES_FOLDER, Task
from ashcore.errors import InputError
from ashcore.hosts.mkdocs.reading import settings_of
from ashcore.pages.formats import OTHER_SUFFIXES
from ashcore.pages.model.shown import Substitutes
from ashcore.pages.model.tags import CELL_INFO
from ashcore.publish.built import BuiltBook

_CONFIG_NAMES = ("mkdocs.yml", "mkdocs.yaml", "properdocs.yml", "properdocs.yaml")
_OF_LANGUAGE = re.compile(r"(mkdocs|properdocs)[._-][a-z]{2}([_-]\w+)*\.ya?ml")


class _TasksFound(Exception):
    pass


class Project:
    _is_printing = False

    def __init__(self, config_file: Path | None = None) -> None:
        self.config_file = (config_file or _find_config()).absolute()
        self.root = self.config_file.parent.resolve()
        config = MkDocsConfig(config_file_path=str(self.config_file))
        if self.config_file.exists():
            with self._as_input_errors(), self.config_file.open("rb") as file:
                config.load_file(file)  # Skip validation, which would load the theme and plugins.
        self.settings = settings_of(config)

    def copy_at(self, root: Path, ref: str) -> "Project":
        """Return this book as found in `root`, a folder that holds its files from the git `ref`."""
        if not (root / self.config_file.name).is_file():
            raise InputError(f"there is no {self.config_file.name} at {ref}")
        return Project(root / self.config_file.name)

    def for_print(self) -> "Project":
        """Return this book with the text that `{% if printing %}` chooses."""
        printed = copy.copy(self)
        printed._is_printing = True
        return printed

    def in_every_language(self) -> list["Project"]:
        """Return the original project, then one for each config file such as mkdocs.zh.yml."""
        folder = self.config_file.parent
        found = sorted(path for path in folder.iterdir() if _OF_LANGUAGE.fullmatch(path.name))
        originals = [folder / name for name in _CONFIG_NAMES if (folder / name).is_file()]
        if self.config_file in found and originals:
            return [Project(originals[0]), self]
        return [self, *(Project(path) for path in found if path != self.config_file)]

    def check_config(self) -> None:
        with self._loaded():
            pass

    def page_tasks(self) -> list[Task]:
        """Return the task of each page that has cells, without running any."""
        docs = self.root / self.settings.docs_folder
        texts = (path.read_bytes() for path in docs.rglob("*.md") if path.is_file())
        others = (any(docs.rglob(f"*{suffix}")) for suffix in OTHER_SUFFIXES)
        has_other_formats = self.settings.dialect or any(others)
        if not (has_other_formats or any(re.search(CELL_INFO.encode(), text) for text in texts)):
            return []

        def stop(_: Path, __: Settings, tasks: Sequence[Task], /, *, run_pages: bool) -> Outcomes:
            if run_pages:
                raise _TasksFound(*tasks)
            return {}

        try:
            self.build(stop)
        except _TasksFound as found:
            return list(found.args)
        return []

    def build(
        self, compute: Compute, site: Path | None = None, substitutes: Substitutes | None = None
    ) -> BuiltBook:
        """Build the book into the folder `site`, or else into a temporary one, and return it."""
        from mkdocs.commands.build import build

        from ashcore.hosts.mkdocs.site import BUILD_KEY, REQUEST_KEY, SiteBuild

        request = BuildRequest("command", compute, substitutes or {}, self._is_printing)
        with self._loaded(site) as config:
            config.extra[REQUEST_KEY] = request
            config.plugins.on_startup(command="build", dirty=False)
            try:
                build(config)
            finally:
                # Material's blog may delete its temp folder twice.
                with suppress(FileNotFoundError):
                    config.plugins.on_shutdown()
        done: SiteBuild | None = config.extra.get(BUILD_KEY)
        if done is None:
            raise InputError(f"{self.config_file.name} does not load ashcore")
        editions = done.editions
        built = [each.built() for each in editions]
        pages = [page for each in built for page in each.pages]
        problems = dict.fromkeys(problem for each in editions for problem in each.book.problems())
        warnings = [warning for each in editions for warning in each.book.warnings()]
        return BuiltBook(pages, list(problems), dict(done.build.outcomes), built, warnings)

    @contextmanager
    def _loaded(self, site: Path | None = None) -> Iterator[MkDocsConfig]:
        """Load the config and work from the book's root, where included files are looked for."""
        scratch_folder = tempfile.TemporaryDirectory(prefix="ashcore-")
        with scratch_folder as scratch, self._as_input_errors(), chdir(self.root):
            logging.getLogger("mkdocs").setLevel(logging.ERROR)
            yield load_config(str(self.config_file), site_dir=str(site or scratch), strict=False)

    @contextmanager
    def _as_input_errors(self) -> Iterator[None]:
        try:
            yield
        except MkDocsException as error:
            raise InputError(f"{self.config_file.name}: {error.message}") from None


def _find_config() -> Path:
    here = Path.cwd()
    for folder in (here, *here.parents):
        for name in _CONFIG_NAMES:
            if (folder / name).is_file():
                return folder / name
        if (folder / ANALYSES_FOLDER).is_dir():  # A folder with analyses but no config counts too.
            return folder / _CONFIG_NAMES[0]
    raise InputError("there is no mkdocs.yml in this folder or above it; see 'ashcore new --help'")
